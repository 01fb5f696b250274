"""The operations that the window, the command line and Python share."""
