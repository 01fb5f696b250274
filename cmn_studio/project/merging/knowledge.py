"""Copies knowledge files into a project, never over a different one."""

from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from cmn_studio.errors import StudioError
from cmn_studio.logic.terms import Term
from cmn_studio.project.formats.entries import Contents
from cmn_studio.project.history import Change
from cmn_studio.project.merging.tally import Tally
from cmn_studio.syntax.notations import SUFFIXES, read_clauses


def merge_knowledge(
    change: Change,
    stored: Mapping[str, str],
    files: Sequence[Contents],
    named: Collection[Path],
    tally: Tally,
) -> None:
    """A clash of names is an error for a file that the user ``named``, and otherwise reported."""
    # Some file systems ignore case, and a project may be moved to one.
    names, texts = {name.casefold() for name in stored}, set(stored.values())
    for file in files:
        if file.knowledge is None:
            continue
        source = Path(file.source.name.removesuffix(".gz"))
        name = source.stem + (suffix if (suffix := source.suffix.lower()) in SUFFIXES else ".pl")
        clash = (
            f"{file.source}: the project already has a different knowledge file named {name}; "
            "rename this one to add it, or edit the project's"
        )
        # Whatever its name, a second copy would make each probabilistic fact count twice.
        if file.knowledge in texts or _is_among(file.knowledge, texts):
            tally.skip("knowledge already in the project", file.source.name)
        elif name.casefold() not in names:
            change.write_knowledge(name, file.knowledge)
            names.add(name.casefold())
            texts.add(file.knowledge)
            tally.added["knowledge files"] += 1
        elif file.source in named:
            raise StudioError(clash)
        else:
            tally.flag(clash)


def _is_among(text: str, others: Collection[str]) -> bool:
    """Whether another file has just the same facts, however they are quoted or ordered."""
    lines = text.count("\n") + 1
    # Parsing is slow, so only files of a like length are compared.
    alike = [other for other in others if lines / 2 <= other.count("\n") + 1 <= lines * 2]
    facts = _facts(text) if alike else None
    return bool(facts) and any(_facts(other) == facts for other in alike)


def _facts(text: str) -> set[tuple[tuple[Term, ...], ...]] | None:
    """None if the text has a rule or a fault."""
    try:
        clauses = read_clauses(text, "knowledge")
    except StudioError:
        return None
    if any(c.body is not None or c.neural or c.learnable for c in clauses):
        return None
    return {(clause.heads, clause.weights) for clause in clauses}
