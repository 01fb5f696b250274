"""Lists the stable models of the parts of a program that the random atoms do not settle.

By the splitting theorem, parts that share only settled atoms have independent models. So each
is enumerated alone, for each way in which the settled atoms that it reads can turn out.
"""

import time
from collections import defaultdict
from collections.abc import Iterable, Mapping

import clingo

from cmn_studio.errors import Position
from cmn_studio.syntax.asp.ground_program import Case, GroundProgram, Rule
from cmn_studio.syntax.asp.solver import Loader, finished, new_solver

MAX_MODELS = 10_000
MAX_CELLS = 1_000_000
"""Models times the atoms that tell them apart, over all parts."""
SECONDS = 5


class _TooMany(Exception):
    pass


def enumerate_models(program: GroundProgram, start: Position) -> None:
    """Sets ``guessed``, and ``components`` or else ``refusal``."""
    enumeration = _Enumeration(program)
    for atoms, rules in enumeration.parts():
        try:
            program.components.append(enumeration.cases(atoms, rules))
        except _TooMany as limit:
            own = (r.origin for r in rules if r.origin and program.guessed.intersection(r.heads))
            message = (
                f"a probability needs the stable models that this rule leaves open, and {limit}; "
                "the most probable stable model can still be found"
            )
            program.components = []
            program.refusal = message, next((origin.position for origin in own), start)
            return


def _reached(starts: Iterable[int], edges: Mapping[int, Iterable[int]]) -> set[int]:
    seen = set(starts)
    for atom in (queue := list(seen)):
        fresh = [other for other in edges.get(atom, ()) if other not in seen]
        seen.update(fresh)
        queue += fresh
    return seen


def _cycles(needs: Mapping[int, set[int]]) -> dict[int, int]:
    """Numbers the strongly connected components of the atoms that may lie on a cycle."""
    # clingo numbers an atom after those that it needs, except in a recursion.
    backward = [atom for atom, needed in needs.items() if needed and max(needed) >= atom]
    if not backward:
        return {}
    import networkx as nx

    edges = [(atom, other) for atom in _reached(backward, needs) for other in needs.get(atom, ())]
    graph: nx.DiGraph[int] = nx.DiGraph(edges)
    return {a: n for n, group in enumerate(nx.strongly_connected_components(graph)) for a in group}


class _Enumeration:
    def __init__(self, program: GroundProgram) -> None:
        self._program, self._cells = program, MAX_CELLS
        self._rules: defaultdict[int, list[Rule]] = defaultdict(list)
        self._needs: defaultdict[int, set[int]] = defaultdict(set)
        for rule in program.rules:
            for head in rule.heads:
                self._rules[head].append(rule)
                self._needs[head].update(map(abs, rule.body))
        self._variables = program.variables
        self._choosers: defaultdict[int, list[int]] = defaultdict(list)
        for number, variable in enumerate(self._variables):
            for atom in variable:
                self._choosers[atom].append(number)
        self._neural = len(self._variables) - len(program.given)
        program.guessed = self._guessed()
        self._deadline = time.process_time() + SECONDS

    def parts(self) -> Iterable[tuple[set[int], list[Rule]]]:
        """The unsettled atoms that can decide whether there is a model, and their rules."""
        program, users = self._program, defaultdict(list)
        for atom, needed in self._needs.items():
            for other in needed:
                users[other].append(atom)
        unsettled = _reached(program.guessed, users)
        tested = [abs(each) for rule in program.rules if not rule.heads for each in rule.body]
        deciding = _reached([*program.guessed, *tested], self._needs) & unsettled
        touching: defaultdict[int, list[Rule]] = defaultdict(list)
        linked: defaultdict[int, set[int]] = defaultdict(set)
        for rule in program.rules:
            own = [atom for atom in (*rule.heads, *map(abs, rule.body)) if atom in deciding]
            if own and (not rule.heads or deciding.intersection(rule.heads)):
                touching[own[0]].append(rule)
                for atom in own:
                    linked[atom].add(own[0])
                    linked[own[0]].add(atom)
        for first in sorted(program.guessed):
            if first in deciding:
                deciding -= (atoms := _reached([first], linked))
                yield atoms, [rule for atom in sorted(atoms) for rule in touching[atom]]

    def cases(self, atoms: set[int], rules: list[Rule]) -> list[Case]:
        read = {abs(each) for rule in rules for each in rule.body} - atoms
        inputs, guessed = sorted(read), sorted(atoms & self._program.guessed)
        control = new_solver("--models=0", "--project=project")
        with control.backend() as backend:
            loader = Loader(backend)
            for rule in rules:
                loader.add(rule)
            self._add_settled(loader, _reached(inputs, self._needs))
            backend.add_project(watched := loader.literals([*inputs, *guessed]))
        found: defaultdict[tuple[int, ...], list[tuple[int, ...]]] = defaultdict(list)
        for truths in self._models(control, watched):
            condition = tuple(a if holds else -a for a, holds in zip(inputs, truths, strict=False))
            pairs = zip(guessed, truths[len(inputs) :], strict=True)
            found[condition].append(tuple(atom for atom, holds in pairs if holds))
        return [Case(condition, sorted(models)) for condition, models in sorted(found.items())]

    def _guessed(self) -> set[int]:
        """The heads of choices and disjunctions, and of rules that negate within a cycle."""
        rules = self._program.rules
        free = {head for r in rules if r.is_choice or len(r.heads) > 1 for head in r.heads}
        negating = [(r.heads, -each) for r in rules for each in r.body if each < 0 and r.heads]
        cycle = _cycles(self._needs) if negating else {}
        looped = (
            h for heads, atom in negating for h in heads if cycle.get(h, -1) == cycle.get(atom)
        )
        return free.union(looped)

    def _add_settled(self, loader: Loader, atoms: set[int]) -> None:
        for atom in atoms:
            for rule in [Rule((atom,), ())] if atom in self._program.facts else self._rules[atom]:
                loader.add(rule)
        for number in {number for atom in atoms for number in self._choosers[atom]}:
            variable = self._variables[number]
            loader.add_variable(variable, len(variable) + (number >= self._neural))

    def _models(self, control: clingo.Control, watched: list[int]) -> list[list[bool]]:
        most = min(MAX_MODELS, self._cells // len(watched))
        models: list[list[bool]] = []

        def keep(model: clingo.Model) -> bool:
            models.append([model.is_true(literal) for literal in watched])
            return len(models) <= most

        with control.solve(on_model=keep, async_=True) as handle:
            while not finished(handle, 0.02):
                if time.process_time() > self._deadline:
                    break
        if len(models) > most:
            raise _TooMany(f"there are more than {most:,}")
        if time.process_time() > self._deadline:
            raise _TooMany(f"listing them takes more than {SECONDS} s")
        self._cells -= len(models) * len(watched)
        return models
