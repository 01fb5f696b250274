"""The query as a graph of nodes, in step with its text."""

from cmn_studio.ui.canvas.view import QueryCanvas

__all__ = ["QueryCanvas"]
