"""The terms and predicates that atoms are."""

import re
from collections.abc import Sequence

from cmn_studio.errors import Position
from cmn_studio.logic.bookkeeping import STORED
from cmn_studio.logic.terms import Indicator, Struct, Term, indicator, make_list, standard_order
from cmn_studio.syntax.atomese.atoms import (
    NAMED,
    NODES,
    PATTERNS_ONLY,
    TYPES,
    UNORDERED,
    Atom,
)
from cmn_studio.syntax.operators import INFIX

SYMMETRIC = "Similarity", "Equivalence"

_WORD_START = re.compile(r"(?<=.)(?=[A-Z])")
_NODE_NAMES = {kind: _WORD_START.sub("_", kind).lower() for kind in NAMED}
LINK_NAMES = {kind: _WORD_START.sub("_", kind).lower() + "_link" for kind in TYPES - NODES} | {
    "Inheritance": "is_a",
    "Member": "member_of",
    "Subset": "subset_of",
    "Similarity": "similarity",
    "Equivalence": "equivalent",
    "Implication": "implies",
}
_ASIDE = "predicate "
_TAKEN = {
    *((name, 2) for name in (*INFIX, ".", "evidence")),
    *((name, 1) for name in ("\\+", "not", ":-", "?-", "query", "evidence", "atom", "number")),
    *((name, 0) for name in ("true", "fail", "false")),
    ("count", 3),
    ("unique", 2),
}


def is_taken(key: Indicator) -> bool:
    """Whether the engine needs that name, so that a Predicate must go by another."""
    return key in _TAKEN or key[0].startswith(("$", _ASIDE))


def applied(predicate: str, args: Sequence[Term], position: Position | None = None) -> Term:
    name = _ASIDE + predicate if is_taken((predicate, len(args))) else predicate
    return Struct(name, tuple(args), position) if args else name


def predicate_name(key: Indicator) -> str:
    return key[0].removeprefix(_ASIDE)


def typed_node(kind: str, name: Term) -> Term:
    return Struct(_NODE_NAMES[kind], (name,))


def node_term(node: Atom) -> Term:
    """A concept is its name, and a number its value. Others are as ``predicate(left)``."""
    return typed_node(node.type, node.name) if node.type in NAMED else node.name


def node_goal(node: Atom) -> Struct:
    """The fact that has a node's truth value."""
    if isinstance(term := node_term(node), Struct):
        return Struct(term.name, term.args, node.position)
    return Struct("concept" if node.type == "Concept" else "number_node", (term,), node.position)


def bare(term: Term) -> Term:
    """A node's name without its type."""
    is_node = type(term) is Struct and len(term.args) == 1 and term.name in _NODE_NAMES.values()
    return term.args[0] if is_node and isinstance(term, Struct) else term


def _by_name(term: Term) -> Term:
    name = bare(term)
    is_grounded = indicator(term) == ("grounded_predicate", 1) and isinstance(name, str)
    return str(name).removeprefix("py:").strip() if is_grounded else name


def link_goal(link: Atom, children: Sequence[Term]) -> Term:
    """The fact that says that a link other than an Evaluation is stored."""
    if link.type in PATTERNS_ONLY:
        raise link.fault(f"{link.full_type} is not supported inside a stored atom")
    if link.type == "Implication":
        children = [_by_name(child) for child in children]
    name = LINK_NAMES[link.type]
    return Struct(name, tuple(children), link.position) if children else name


def link_term(link: Atom, children: Sequence[Term]) -> Term:
    """As an argument."""
    return make_list(children) if link.type == "List" else link_goal(link, children)


def in_stored_order(link: Atom, children: Sequence[Term]) -> Sequence[Term]:
    return sorted(children, key=standard_order) if link.type in UNORDERED else children


def as_stored(goal: Term) -> Term:
    name = STORED + indicator(goal)[0]
    return Struct(name, goal.args) if isinstance(goal, Struct) else name
