"""Takes the marks out of clingo's ground rules again, and gives each rule its origin."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

import clingo
from clingo import Symbol

from cmn_studio.errors import StudioError
from cmn_studio.logic.clauses import Origin
from cmn_studio.logic.terms import Term
from cmn_studio.syntax.asp.ground_program import GroundProgram, Network, Rule
from cmn_studio.syntax.asp.marking import ALWAYS, Kind, Mark
from cmn_studio.syntax.asp.symbols import to_term


class Unmarker:
    """Fills ``program``. ``stated`` has the origins of the facts that have no mark."""

    def __init__(
        self, program: GroundProgram, marks: Mapping[str, Mark], stated: Mapping[Symbol, Origin]
    ) -> None:
        self._program, self._marks, self._stated = program, marks, dict(stated)
        self._known: dict[Symbol, Term] = {}
        self._atoms: dict[Symbol, int] = {}
        self._marked: dict[int, tuple[Kind, Origin]] = {}
        self._declared: dict[Symbol, Origin] = {}

    def read(self, atoms: clingo.SymbolicAtoms, output: Sequence[Rule]) -> None:
        program, facts = self._program, []
        for atom in atoms:
            symbol, number = atom.symbol, atom.literal
            if mark := self._marks.get(symbol.name):
                self._read_mark(mark, symbol.arguments, number, atom.is_fact)
            elif number:
                self._atoms[symbol] = number
                facts += [(symbol, number)] * atom.is_fact
        always = self._atoms.pop(clingo.Function(ALWAYS))
        program.networks = [self._network(*each) for each in self._declared.items()]
        for symbol, number in facts:
            program.facts.setdefault(number, self._stated.get(symbol))
        program.terms = {number: self._term(symbol) for symbol, number in self._atoms.items()}
        random = {atom for variable in program.variables for atom in variable}
        rules = [self._shifted(rule, random) for rule in self._unmarked(output, always)]
        program.rules = self._with_origins(rules)
        self._refuse_namesakes()
        self._refuse_derived(random)

    def _term(self, symbol: Symbol) -> Term:
        return to_term(symbol, self._known)

    def _read_mark(self, mark: Mark, args: Sequence[Symbol], number: int, is_fact: bool) -> None:
        bindings = tuple(zip(mark.variables, map(self._term, args), strict=False))
        origin = Origin(mark.origin.position, mark.origin.text, bindings)
        self._marked[number] = mark.kind, origin
        if mark.kind == "atom" and is_fact:
            self._stated.setdefault(args[-1], origin)
        elif mark.kind == "network" and is_fact:
            self._declared.setdefault(args[-1], origin)
        elif mark.kind == "network":
            message = "the body of an nn atom must follow from facts alone, and this is uncertain"
            raise StudioError(message, origin.position)

    def _network(self, declared: Symbol, origin: Origin) -> Network:
        call, values = declared.arguments[0], declared.arguments[1].arguments
        count, *inputs = call.arguments
        if count.type != clingo.SymbolType.Number or count.number < 1:
            message = f"in {call}, the first argument is the number of choices, at least 1"
            raise StudioError(message, origin.position)
        if len(set(values)) < len(values):
            raise StudioError(f"a value of {call} is listed twice", origin.position)
        rows = tuple(
            tuple(self._atoms[clingo.Function(call.name, [index, *inputs, v])] for v in values)
            for index in map(clingo.Number, range(count.number))
        )
        terms = (tuple(map(self._term, symbols)) for symbols in (inputs, values))
        return Network(call.name, next(terms), next(terms), rows, origin)

    def _unmarked(self, output: Iterable[Rule], always: int) -> Iterator[Rule]:
        """The mark of a rule with a choice or a disjunction stays, as an atom without a name."""
        bodies: defaultdict[int, list[Rule]] = defaultdict(list)
        others, facts = [], self._program.facts
        for rule in output:
            head = rule.heads[0] if len(rule.heads) == 1 else 0
            kind, origin = self._marked.get(head, (None, None))
            if kind == "other":
                yield rule._replace(body=tuple(a for a in rule.body if a != always), origin=origin)
            elif kind == "constraint":
                yield rule._replace(heads=(), origin=origin)
            elif kind:
                bodies[head].append(rule)
            elif facts.keys().isdisjoint(rule.heads):
                others.append(rule)
            elif rule.is_choice and (heads := tuple(h for h in rule.heads if h not in facts)):
                others.append(rule._replace(heads=heads))
        for rule in others:
            kind, origin = self._marked.get(rule.body[0] if rule.body else 0, (None, None))
            if kind == "atom":
                yield from (Rule(rule.heads, *way[1:-1], origin) for way in bodies[rule.body[0]])
            else:
                yield rule

    def _shifted(self, rule: Rule, random: set[int]) -> Rule:
        """For a recursive aggregate, clingo puts atoms that it only reads into a disjunction."""
        if (
            len(rule.heads) < 2
            or rule.is_choice
            or all(h in self._program.terms for h in rule.heads)
        ):
            return rule
        heads = tuple(head for head in rule.heads if head not in random)
        return rule._replace(
            heads=heads, body=(*rule.body, *(-h for h in rule.heads if h in random))
        )

    def _with_origins(self, rules: list[Rule]) -> list[Rule]:
        """A rule that clingo made has the origin of one with which it shares a nameless atom."""
        sharing: defaultdict[int, list[int]] = defaultdict(list)
        for place, rule in enumerate(rules):
            for atom in () if rule.origin else (*rule.heads, *map(abs, rule.body)):
                if atom not in self._program.terms:
                    sharing[atom].append(place)
        reached = [rule for rule in rules if rule.origin]
        for rule in reached:
            for atom in (*rule.heads, *map(abs, rule.body)):
                for place in sharing.pop(atom, ()):
                    if not rules[place].origin:
                        rules[place] = rules[place]._replace(origin=rule.origin)
                        reached.append(rules[place])
        return rules

    def _refuse_namesakes(self) -> None:
        first: dict[Term, Symbol] = {}
        for symbol in self._atoms:
            if (other := first.setdefault(self._term(symbol), symbol)) != symbol:
                origin = self._stated.get(symbol) or self._stated.get(other)
                message = f"{other} and {symbol} would be one atom in a query; rename one"
                raise StudioError(message, origin.position if origin else None)

    def _refuse_derived(self, random: set[int]) -> None:
        program = self._program
        derived = [(head, rule.origin) for rule in program.rules for head in rule.heads]
        for atom, origin in (*derived, *program.facts.items()):
            if atom in random and origin:
                symbol = next(symbol for symbol, own in self._atoms.items() if own == atom)
                raise StudioError(
                    f"{symbol} is chosen at random, and so no rule can derive it; "
                    f"to require it, write :- not {symbol}.",
                    origin.position,
                )
