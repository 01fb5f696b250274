"""The clauses of a pattern that are computed: comparisons and grounded predicates."""

from cmn_studio.logic import arithmetic, goals
from cmn_studio.logic.terms import Struct, Term, Var, compound, variables
from cmn_studio.syntax.atomese.arguments import MAX_MODULE_INPUTS, PROBLOG, Arguments, equal
from cmn_studio.syntax.atomese.atoms import ARITHMETIC, COMPARISONS, Atom
from cmn_studio.syntax.atomese.ordering import Part, Variables


def _variables(atom: Atom, arguments: Arguments) -> Variables:
    return frozenset(arguments.variable(part) for part in atom.walk() if part.type == "Variable")


def _test(atom: Atom, found: list[Term], arguments: Arguments) -> Part:
    used = _variables(atom, arguments)
    return Part(lambda _: found, used, used, [used])


def comparison(atom: Atom, arguments: Arguments) -> Part:
    before: list[Term] = []
    sides = tuple(arguments.operand(side, before) for side in atom.children)
    return _test(atom, [*before, Struct(COMPARISONS[atom.type], sides, atom.position)], arguments)


def is_arithmetic(atom: Atom) -> bool:
    if atom.type == "ExecutionOutput":
        name = str(atom.children[0].name)
        return name[:3] == PROBLOG and (name[3:], len(atom.arguments)) in arithmetic.FUNCTIONS
    return atom.type in ARITHMETIC


def equality(atom: Atom, arguments: Arguments) -> Part:
    """It gives a value to a variable that is a whole side, but solves no equation."""
    left, right = atom.children
    used, ways = _variables(atom, arguments), [_variables(s, arguments) for s in atom.children]
    if atom.type == "Equal" and (is_arithmetic(left) or is_arithmetic(right)):
        return _numeric_equality(atom, arguments)
    before: list[Term] = []
    if atom.type == "Equal":
        sides = [arguments.value(side, before) for side in atom.children]
    else:
        sides = list(arguments.matches(atom.children, atom)[0].terms)
    found = [*before, equal(*sides)]
    needs = used & set(variables(*before))
    return Part(lambda _: found, used, used, [way | needs for way in ways])


def _numeric_equality(atom: Atom, arguments: Arguments) -> Part:
    before: list[Term] = []
    sides = [arguments.operand(side, before) for side in atom.children]
    target, source = sides if atom.children[0].type == "Variable" else sides[::-1]
    used, needs = _variables(atom, arguments), frozenset(variables(source, *before))
    if any(isinstance(part.name, float) for part in atom.walk()):
        # Only "is" rounds, so that 0.1 + 0.2 is 0.3.
        rounded: list[Term] = [arguments.fresh(), arguments.fresh()]
        test = [Struct("is", pair, atom.position) for pair in zip(rounded, sides, strict=True)]
    else:
        rounded, test = sides, []
    test.append(Struct("=:=", tuple(rounded), atom.position))

    def found(bound: Variables) -> list[Term]:
        if target in used and target not in bound:
            return [*before, *arguments.assignment(target, source, atom)]
        return [*before, *test]

    return Part(found, used, used, [used & needs if type(target) is Var else used])


def call(atom: Atom, arguments: Arguments) -> Part:
    before: list[Term] = []
    callee, used = arguments.callee(atom), _variables(atom, arguments)
    is_problog = str(atom.children[0].name).startswith(PROBLOG)
    read = arguments.expression if is_problog else arguments.value
    args = [read(argument, before) for argument in callee.arguments]
    if callee.module is None:
        goal = (
            Struct(callee.name, tuple(args), atom.position) if args else compound(callee.name, ())
        )
        gives = used & {*goals.free_variables(goal, negated=False), *variables(*before)}
        needs = used & {*variables(*before), *arguments.modules}
        return Part(lambda _: [*before, goal], gives, used, [needs])
    if not 1 <= len(args) <= MAX_MODULE_INPUTS:
        raise atom.fault(f"a module takes 1 to {MAX_MODULE_INPUTS} arguments, not {len(args)}")
    goal = Struct("evaluate", (arguments.module(callee.module), *args), atom.position)
    return _test(atom, [*before, goal], arguments)
