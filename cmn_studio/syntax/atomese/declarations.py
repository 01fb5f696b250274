"""The variables of a query or a rule, and their types."""

from collections.abc import Iterator

from cmn_studio.logic.bookkeeping import NODE
from cmn_studio.logic.terms import Struct, Term, Var, join
from cmn_studio.syntax.atomese import naming
from cmn_studio.syntax.atomese.arguments import Arguments, equal
from cmn_studio.syntax.atomese.atoms import NAMED, NODES, SPELLINGS, Atom, unknown_type

Types = tuple[str, ...]
"""Those that a variable may have; any, if there are none."""

_PAIRS = "Inheritance", "Member", "Subset", "Similarity", "Equivalence", "Implication"
_TESTS = {"Concept": "atom", "Number": "number", "Real": "number"}
_SCOPES = "Exists", "Count", "ExactlyOne"


def declared(declaration: Atom) -> dict[str, Types]:
    if declaration.type == "Variable":
        return {str(declaration.name): ()}
    if declaration.type == "TypedVariable" and declaration.children[0].type == "Variable":
        variable, kind = declaration.children
        return {str(variable.name): tuple(_types(kind))}
    if declaration.type not in ("VariableList", "VariableSet"):
        raise declaration.fault(
            f"variables are declared here, but this is a {declaration.full_type}"
        )
    return {name: kinds for part in declaration.children for name, kinds in declared(part).items()}


def declared_inside(pattern: Atom) -> dict[str, Types]:
    scopes = (atom for atom in pattern.walk() if atom.type in _SCOPES)
    return {name: kinds for scope in scopes for name, kinds in declared(scope.children[0]).items()}


def free_names(atom: Atom) -> list[str]:
    """In the order written, without those that an Exists or a Count keeps to itself."""
    if atom.type == "Variable":
        return [str(atom.name)]
    each = [free_names(child) for child in atom.children]
    if atom.type in ("Exists", "Count"):
        each[:2] = [[name for name in each[1] if name not in each[0]]]
    return list(dict.fromkeys(name for names in each for name in names))


def _types(atom: Atom) -> Iterator[str]:
    if atom.type == "TypeChoice":
        for choice in atom.children:
            yield from _types(choice)
    elif atom.type not in ("Type", "TypeInh"):
        raise atom.fault(f"a {atom.full_type} as a variable's type is not supported")
    elif (kind := SPELLINGS.get(str(atom.name))) is None:
        raise atom.fault(unknown_type(str(atom.name)))
    elif atom.type == "TypeInh" and kind == "Node":
        yield from ("Concept", "Number", *sorted(NAMED))
    elif kind in NODES or kind in (*_PAIRS, "List"):
        yield kind
    else:
        raise atom.fault(f"a variable of the type {atom.name} is not supported")


def type_test(variable: Var, kinds: Types, arguments: Arguments) -> Term:
    def test(kind: str) -> Term:
        if kind in _TESTS:
            return Struct(_TESTS[kind], (variable,))
        if kind == "List":
            return Struct("is_list", (variable,))
        if kind in _PAIRS:
            return equal(variable, _any_link(kind, arguments))
        return (
            equal(variable, naming.typed_node(kind, arguments.fresh())) if kind in NAMED else "fail"
        )

    return join(map(test, kinds), ";")


def stored_atoms(variable: Var, kinds: Types, arguments: Arguments) -> Term:
    """The goal that lists what a variable can be, where no clause says."""
    links = [_any_link(kind, arguments) for kind in kinds if kind in _PAIRS]
    each: list[Term] = [Struct(",", (link, equal(variable, link))) for link in links]
    nodes = [Struct(NODE[0], (variable,))] if not links or len(links) < len(kinds) else []
    return join([*nodes, *each], ";")


def _any_link(kind: str, arguments: Arguments) -> Term:
    return Struct(naming.LINK_NAMES[kind], (arguments.fresh(), arguments.fresh()))
