"""One real window and one real worker serve every test, since loading torch takes seconds."""

import shutil

import pytest

from cmn_studio.studio.project import Project
from cmn_studio.studio.worker import Worker
from cmn_studio.ui import places
from cmn_studio.ui.app import open_window
from tests.ui.window.driver import Driver, wait_until

WEATHER = "0.3::rain.\n0.5::sprinkler.\nwet :- rain.\nwet :- sprinkler.\n"


@pytest.fixture(autouse=True)
def _small_model_for_folders(monkeypatch):
    monkeypatch.setattr(places, "IMAGE_FOLDER_TEMPLATE", "clevr")


@pytest.fixture(scope="session")
def pristine_demo(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pristine") / "demo"
    Project.create(folder, "demo").close()
    return folder


@pytest.fixture(scope="session")
def shared_window(qapp, tmp_path_factory):
    first = places.Destination(tmp_path_factory.mktemp("first") / "blank", "blank")
    with pytest.MonkeyPatch.context() as patch:  # The worker can never load the photos' model.
        patch.setenv("CMN_STUDIO_OWLVIT", str(tmp_path_factory.mktemp("no_model")))
        window = open_window(Worker("cpu"), first)
    window.resize(1280, 720)
    wait_until(lambda: window.studio.workspace.folder)
    yield window
    window.close_soon()
    wait_until(window.isHidden)


@pytest.fixture
def user(shared_window, qtbot):
    """Asks for ``qtbot`` so that an exception in a slot fails the test."""
    shared_window.studio.inspection.set_reasoning(facts="modules", semantics="auto")
    for panel in ("questions", "tree", "query"):
        shared_window.workbench.reveal(panel)
    shared_window.workbench.image.view.setFocus()
    return Driver(shared_window)


@pytest.fixture
def demo(user, pristine_demo, tmp_path):
    user.open(shutil.copytree(pristine_demo, tmp_path / "demo"))
    user.click(user.bench.image.view)
    return user


@pytest.fixture
def weather(user, tmp_path):
    """A project with knowledge and no images."""
    folder = tmp_path / "weather"
    Project.create(folder, "blank").close()
    (folder / "knowledge" / "weather.pl").write_text(WEATHER)
    user.open(folder)
    return user
