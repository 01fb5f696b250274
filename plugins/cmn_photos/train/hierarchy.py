"""The shipped knowledge, as far as training needs it."""

import re
from collections import Counter
from pathlib import Path

import torch
from torch import Tensor

from cmn_photos.lexicon import ADJECTIVE_PROMPTS, NOUN_PROMPTS, embed
from cmn_photos.vocabulary import Vocabulary

_BACKGROUND = {"body part", "building part", "vehicle part", "marking", "scenery", "plant"}
_BACKGROUND |= {"structure", "clothing", "fixture"}
_MANY_KINDS = 10


class Hierarchy:
    """Reads one plain fact per line. Each noun has at most one parent."""

    def __init__(self, file: Path) -> None:
        text = file.read_text(encoding="utf-8").replace("'", "")
        facts = re.findall(r"^is_a\((.+), (.+)\)\.$", text, re.MULTILINE)
        families = {kind for kind, parent in facts if parent == "attribute"}
        self.families = {kind: parent for kind, parent in facts if parent in families}
        """The family of each adjective."""
        self.parents = {k: parent for k, parent in facts if parent not in {*families, "attribute"}}
        self.nouns = sorted({*self.parents, *self.parents.values()})
        self.relations = re.findall(r"^relation\((.+)\)\.$", text, re.MULTILINE)

    def lineage(self, noun: str) -> list[str]:
        """The noun, its parent, and so on to the top."""
        return [noun, *self.lineage(self.parents[noun])] if noun in self.parents else [noun]

    def implications(self) -> Tensor:
        """``[nouns, nouns]``: 1 where the row's noun is the column's, or a kind of it."""
        lineages = map(self.lineage, self.nouns)
        return torch.tensor([[noun in above for noun in self.nouns] for above in lineages]).float()

    def background(self) -> Tensor:
        """Which nouns are parts or surroundings. Annotators often pass over these."""
        return torch.tensor([self.lineage(noun)[-1] in _BACKGROUND for noun in self.nouns])

    def categories(self) -> list[str]:
        """The tops with many kinds, by which few would call a thing, as they do by "person"."""
        tops = Counter(self.lineage(kind)[-1] for kind in self.parents)
        return [top for top, kinds in tops.items() if kinds >= _MANY_KINDS and top != "person"]

    def vocabulary(self) -> Vocabulary:
        tops = [place for place, noun in enumerate(self.nouns) if noun not in self.parents]
        adjectives = list(self.families)
        return Vocabulary(
            self.nouns,
            adjectives,
            self.relations,
            embed(self.nouns, NOUN_PROMPTS),
            embed(adjectives, ADJECTIVE_PROMPTS),
            self.implications()[:, tops],
            self.background(),
        )
