"""Reads and writes a folder of weights."""

import hashlib
from pathlib import Path

from safetensors.torch import load_file, save_file
from torch import nn

from cmn_photos.backbone import PhotoBackbone
from cmn_photos.download import REVISION
from cmn_photos.geometry import geometry_modules
from cmn_photos.heads import AttrNet, NameNet, ObjectNet
from cmn_photos.pairs import RelNet, SimilarNet
from cmn_photos.vocabulary import Vocabulary, read_vocabulary

VOCABULARY_FILE = "vocabulary.safetensors"
HEADS_FILE = "heads.safetensors"
# Part of the cache key: raise it when the code, rather than the weights, changes the features.
_FEATURES_VERSION = 3


class Heads(nn.Module):
    """The modules that have weights."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        super().__init__()
        groups = vocabulary.groups.shape[1]
        self.object_net = ObjectNet()
        self.name_net = NameNet(vocabulary.noun_lexicon())
        self.attr_net = AttrNet(vocabulary.adjective_lexicon())
        self.rel_net = RelNet(vocabulary.relations, groups)
        self.similar_net = SimilarNet(groups)


def read_backbone(folder: Path) -> PhotoBackbone:
    file = folder / VOCABULARY_FILE
    digest = hashlib.sha256(file.read_bytes()).hexdigest()[:16]
    return PhotoBackbone(read_vocabulary(file), f"owlvit-{REVISION}-{_FEATURES_VERSION}-{digest}")


def read_modules(folder: Path) -> dict[str, nn.Module]:
    heads = Heads(read_vocabulary(folder / VOCABULARY_FILE))
    heads.load_state_dict(load_file(folder / HEADS_FILE))
    return dict(heads.named_children()) | geometry_modules()


def write_heads(heads: Heads, folder: Path) -> None:
    save_file(heads.state_dict(), folder / HEADS_FILE)
