"""Joins the answer-set files of a program with its other clauses."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import PurePath

from cmn_studio.collector import paused_collector
from cmn_studio.errors import Position, StudioError
from cmn_studio.logic.clauses import Clause
from cmn_studio.logic.terms import Indicator, compound, fresh_variable, indicator, is_ground
from cmn_studio.logic.vocabulary import REGION
from cmn_studio.syntax.asp.ground_program import MARK, Linked, Unlinked
from cmn_studio.syntax.asp.grounding import Job
from cmn_studio.syntax.asp.process import grounded
from cmn_studio.syntax.asp.reading import NN
from cmn_studio.syntax.asp.symbols import to_symbol
from cmn_studio.syntax.asp.translation import NEVER, Translation


def linked(files: Sequence[Unlinked], others: list[Clause]) -> list[Clause]:
    mentions = {key: at for file in reversed(files) for key, at in file.mentions.items()}
    mentions.pop(NN, None)
    visible = list(_visible(others, mentions, {file.file.name for file in files}))
    given = [clause for clause in visible if clause.weights]
    facts = tuple(clause.heads[0] for clause in visible if not clause.weights)
    with paused_collector():
        ground = grounded(Job(tuple(f.file for f in files), facts, tuple(c.heads for c in given)))
        translation = Translation(ground)
    defined = {indicator(head) for c in (*visible, *translation.clauses) for head in c.heads}
    if REGION in mentions and REGION not in defined:
        message = "one grounding serves every image, so region/1 is unknown here; name the inputs"
        raise StudioError(message, mentions[REGION])
    part = Linked(
        (MARK,),
        ground=ground,
        random=(*translation.neural, *given),
        predicates=frozenset({*mentions, *map(indicator, ground.terms.values())}),
        notes=tuple(_underived(mentions, defined.union(*(file.concludes for file in files)))),
    )
    empty = [never(key, at) for key, at in mentions.items() if key not in defined]
    return [*others, *translation.clauses, *empty, part]


def never(predicate: Indicator, position: Position | None = None) -> Clause:
    """Makes a predicate known that has no true atom."""
    head = compound(predicate[0], [fresh_variable() for _ in range(predicate[1])])
    return Clause((head,), NEVER, position=position)


def _underived(mentions: Mapping[Indicator, Position], known: set[Indicator]) -> Iterator[str]:
    for (name, arity), at in mentions.items():
        if (name, arity) not in known:
            place = f"{PurePath(at.file).name}:{at.line}"
            yield f"{name}/{arity} in {place} is in no rule's head, so it is always false"


def _visible(
    clauses: Sequence[Clause], mentions: Mapping[Indicator, Position], own: set[str]
) -> Iterator[Clause]:
    """The clauses about what the files mention, and the files' own probabilistic rules."""
    for clause in clauses:
        key = next((key for key in map(indicator, clause.heads) if key in mentions), None)
        if key and not (clause.is_fact and all(map(is_ground, (*clause.heads, *clause.weights)))):
            where = PurePath(clause.position.file).name if clause.position else "another file"
            raise StudioError(
                f"{key[0]}/{key[1]} has a rule in {where}, and an answer-set program sees only "
                "the ground facts of other notations; write that rule here, or rename one",
                mentions[key],
            )
        if key or (clause.position and clause.position.file in own):
            _check_symbols(clause)
            yield clause


def _check_symbols(clause: Clause) -> None:
    try:
        for head in clause.heads:
            to_symbol(head)
    except StudioError as error:
        raise StudioError(error.message, clause.position) from None
