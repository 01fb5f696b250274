"""The graph behind the canvas and its translation to and from text. Nothing here uses Qt."""
