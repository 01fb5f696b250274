import os
from pathlib import Path

import pytest

from cmn_studio.project.importing import import_paths
from cmn_studio.project.store import Store
from tests.project.examples import scene, write_scenes


@pytest.fixture
def store(tmp_path):
    with Store.create(tmp_path / "project", "blank") as store:
        yield store


@pytest.fixture
def sample_id(store, tmp_path):
    """Of a.png, which has a red cube, o0, left of a blue sphere, o1."""
    import_paths(store, [write_scenes(tmp_path / "scenes.json", scene("a.png"))])
    return store.sample("a.png").id


@pytest.fixture
def real_data():
    if not (folder := os.environ.get("CMN_STUDIO_DATA")):
        pytest.skip("CMN_STUDIO_DATA is not set")
    return Path(folder) / "data"
