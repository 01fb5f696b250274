"""Graphs that explain an answer: the inference tree and the gradient flow."""

from cmn_studio.ui.graphs.gradient_view import GradientView
from cmn_studio.ui.graphs.tree_view import TreeView

__all__ = ["GradientView", "TreeView"]
