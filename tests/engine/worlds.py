"""Random programs, and their meaning by plain enumeration. Shares no code with the engine."""

import itertools
from dataclasses import dataclass

import torch
from hypothesis import strategies as st

THINGS = (0, 1)
COLORS = ("r", "g", "b")
LEVELS = (("p", "q"), ("s", "t"))
PREAMBLE = """
nn(color_net, [X], V, [r, g, b]) :: pixel_color(X, V).
nn(link_net, [X]) :: pixel_link(X).
thing(0). thing(1).
color(X, V) :- thing(X), pixel_color(colors(X), V).
link(X, Y) :- thing(X), thing(Y), X \\= Y, pixel_link(links(X)).
0.2::coin(0); 0.5::coin(1).
"""


@dataclass(frozen=True)
class Rule:
    """``head(X) :- thing(X), thing(Y), body``. A literal is a tuple that starts with its kind."""

    head: str
    body: tuple
    chance: float | None

    def __str__(self):
        chance = "" if self.chance is None else f"{self.chance}::"
        body = ", ".join(map(literal_text, self.body))
        return f"{chance}{self.head}(X) :- thing(X), thing(Y), {body}."


def literal_text(literal):
    kind, *rest = literal
    if kind == "not":
        return f"\\+ {literal_text(rest[0])}"
    if kind == "or":
        return f"({literal_text(rest[0])} ; {literal_text(rest[1])})"
    if kind == "count":
        return f"count(Z, (thing(Z), {literal_text(rest[0])}), {rest[1]})"
    return "X < Y" if kind == "less" else f"{kind}({', '.join(rest)})"


def _atoms(predicates, names):
    variable = st.sampled_from(names)
    return st.one_of(
        st.tuples(st.sampled_from(("coin", *predicates)), variable),
        st.tuples(st.sampled_from(("coin", *predicates)), variable),
        st.tuples(st.just("color"), variable, st.sampled_from(COLORS)),
        st.tuples(st.just("link"), variable, variable),
    )


def _rules(level, head, chance):
    lower = [name for names in LEVELS[:level] for name in names]
    positive = _atoms([*LEVELS[level], *lower], "XY")
    literal = st.one_of(
        positive,
        positive,
        st.tuples(st.sampled_from(LEVELS[level]), st.sampled_from("XY")),
        st.tuples(st.just("not"), _atoms(lower, "XY")),
        st.tuples(st.just("or"), positive, positive),
        st.tuples(st.just("count"), _atoms(lower, "ZX"), st.integers(0, 2)),
        st.just(("less",)),
    )
    body = st.lists(literal, min_size=1, max_size=3).map(tuple)
    return st.builds(Rule, st.just(head), body, chance)


@st.composite
def programs(draw):
    rules = [
        rule
        for level, heads in enumerate(LEVELS)
        for head in heads
        for rule in draw(st.lists(_rules(level, head, st.none()), min_size=1, max_size=3))
    ]
    return rules + draw(st.lists(_rules(0, "p", st.just(0.6)), max_size=1))


def source(rules):
    return PREAMBLE + "\n".join(map(str, rules))


def enumerate_worlds(rules, colors, links):
    """P(head(thing)) for each head and thing, differentiable in one sample's inputs."""
    colors = colors / colors.sum(1, keepdim=True)
    pairs = list(itertools.product(THINGS, THINGS))
    chancy = [(rule, pair) for rule in rules if rule.chance for pair in pairs]
    tables = [*colors, *(torch.cat([1 - link, link]) for link in links)]
    tables.append(colors.new_tensor([0.2, 0.5, 0.3]))
    tables += [colors.new_tensor([1 - rule.chance, rule.chance]) for rule, _ in chancy]
    worlds = list(itertools.product(*(range(len(table)) for table in tables)))
    weights = torch.stack(
        [t[list(v)] for t, v in zip(tables, zip(*worlds, strict=True), strict=True)]
    )
    models = []
    for world in worlds:
        facts = {("color", thing, COLORS[world[thing]]) for thing in THINGS}
        facts |= {("link", thing, 1 - thing) for thing in THINGS if world[2 + thing]}
        blocked = {key for key, fires in zip(chancy, world[5:], strict=True) if not fires}
        models.append(_least_model(rules, facts | {("coin", world[4])}, blocked))
    return {
        atom: weights.prod(0) @ colors.new_tensor([atom in model for model in models])
        for atom in itertools.product(itertools.chain(*LEVELS), THINGS)
    }


def _least_model(rules, facts, blocked):
    for heads in LEVELS:
        while new := {
            (rule.head, x)
            for rule in rules
            for x, y in itertools.product(THINGS, THINGS)
            if rule.head in heads and (rule.head, x) not in facts and (rule, (x, y)) not in blocked
            if all(_holds(literal, {"X": x, "Y": y}, facts) for literal in rule.body)
        }:
            facts |= new
    return facts


def _holds(literal, values, facts):
    kind, *rest = literal
    if kind == "not":
        return not _holds(rest[0], values, facts)
    if kind == "or":
        return any(_holds(part, values, facts) for part in rest)
    if kind == "count":
        return sum(_holds(rest[0], {**values, "Z": z}, facts) for z in THINGS) == rest[1]
    if kind == "less":
        return values["X"] < values["Y"]
    return (kind, *(values.get(arg, arg) for arg in rest)) in facts
