"""Times the real window on the demo: python tests/benchmarks/window.py

Uses a temporary home, and no display unless QT_QPA_PLATFORM names one.
"""

import math
import os
import random
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path

from cmn_studio.ui import places

ROUNDS = 60
STARTS = 3
HITS = 100_000
IMAGES = 15_000

START = """
import sys, time
from cmn_studio.ui import app

def watch(*arguments):
    from PySide6.QtCore import QTimer
    window = open_window(*arguments)
    inspection = window.studio.inspection
    def drawn():
        window.repaint()
        print(time.time())
    def answered():
        if inspection.explanation:
            inspection.explained.disconnect(answered)
            print(time.time())
            window.close_soon()
    QTimer.singleShot(0, drawn)
    inspection.explained.connect(answered)
    return window

open_window, app.open_window = app.open_window, watch
sys.exit(app.run(None, "cpu"))
"""

START_ON_A_FOLDER = """
import sys, time
from pathlib import Path
from cmn_studio.ui import app, places

def watch(*arguments):
    window = open_window(*arguments)
    def shown():
        if window.studio.picture.picture:
            window.studio.picture.changed.disconnect(shown)
            window.repaint()
            print(time.time())
            window.close_soon()
    window.studio.picture.changed.connect(shown)
    return window

open_window, app.open_window = app.open_window, watch
places.data_folder = lambda: Path(sys.argv[1]).parent / "cold"
sys.exit(app.run(Path(sys.argv[1]), "cpu"))
"""


def show(what, seconds, target):
    figure = f"{seconds * 1000:.0f} ms" if seconds < 1 else f"{seconds:.1f} s"
    print(f"{what:<58}{figure:>8}   target {target}", flush=True)


def percentile_95(times):
    return sorted(times)[int(0.95 * (len(times) - 1))]


def time_start(script=START, *arguments):
    started = time.time()
    ran = subprocess.run(
        [sys.executable, "-c", script, *arguments], stdout=subprocess.PIPE, check=True
    )
    return [float(moment) - started for moment in ran.stdout.split()]


@contextmanager
def longest_stall(what):
    from PySide6.QtCore import Qt, QTimer

    beats = [time.perf_counter()]
    timer = QTimer(interval=1, timerType=Qt.TimerType.PreciseTimer)
    timer.timeout.connect(lambda: beats.append(time.perf_counter()))
    timer.start()
    yield
    timer.stop()
    show(f"Longest stall {what}", max(map(float.__sub__, beats[1:], beats)), "50 ms")


def time_to_answer(user, actions):
    """From each action until its answer, tree and attention are painted."""
    from PySide6.QtWidgets import QApplication

    from tests.ui.window.driver import pause, wait_until

    times = []
    for action in islice(cycle(actions), ROUNDS):
        started = time.perf_counter()
        action()
        wait_until(lambda: user.inspection.fresh and not user.studio.picture.is_loading)
        for _ in range(2):  # One turn lays the tree out, and the next paints it.
            QApplication.processEvents()
        times.append(time.perf_counter() - started)
        pause(0.05)
    return percentile_95(times)


def time_inspecting(user):
    from tests.ui.window.driver import wait_until

    text, queries = user.bench.query.text, user.workspace.overview.queries.values()
    with longest_stall("while the images and questions are checked"):
        wait_until(lambda: user.studio.verdicts.evaluation and not user.studio.perception.pending)
    with longest_stall("while inspecting"):
        edits = [lambda query=query: text.replace_text(query) for query in queries]
        show("Edit a query to its answer, 95th percentile", time_to_answer(user, edits), "100 ms")
        user.click(user.bench.image.view)
        user.inspection.set_image("scene_001.jpg")
        cached = time_to_answer(user, [lambda: user.press("D")])
        show("Next image to its answer, 95th percentile", cached, "100 ms")


def time_training(user):
    from tests.ui.window.driver import correct_training_images, wait_until

    training = user.studio.training
    correct_training_images(user, 20)
    with longest_stall("while opening Train and fine-tuning"):
        user.press("Ctrl+2")
        wait_until(lambda: training.can_start)
        started = time.perf_counter()
        user.press("Ctrl+T")
        wait_until(lambda: training.task is None)
        show(
            "Fine-tuning on 20 corrections, with the comparison",
            time.perf_counter() - started,
            "15 s",
        )
    print(
        f"Held-out errors: {training.run.before.errors} before, {training.run.after.errors} after"
    )


def time_importing(user, folder):
    from cmn_studio.plugin import resource

    user.press("Ctrl+1")
    user.open(folder, "clevr")
    with longest_stall("while importing"):
        user.workspace.import_paths([resource("demo", "train")])
        user.settle()


def time_gallery(user):
    """Feeds the gallery made-up hits, since the window is what is timed."""
    from cmn_studio.progress import Progress
    from cmn_studio.studio.views import Hit
    from tests.ui.window.driver import pause, wait_until

    retrieval, names = user.studio.retrieval, cycle(user.workspace.catalogue.names)
    user.find("shape(_X, cube)")
    shares = [random.random() for _ in range(HITS)]
    hits = [Hit(next(names), "yes", p, math.log(p), True, p, p) for p in shares]
    with longest_stall(f"while {HITS:,} hits arrive and are scrolled"):
        for start in range(0, HITS, 500):
            retrieval.receive(Progress("", start, HITS, tuple(hits[start : start + 500])))
        wait_until(lambda: not retrieval.is_running)
        for key in ("End", *["PgUp"] * 20, "Home"):
            user.press(key)
            pause(0.03)


def time_large_folder(user, home):
    from cmn_studio.plugin import resource
    from tests.ui.window.driver import wait_until

    (folder := home / "many").mkdir()
    content = resource("demo", "train", "scene_001.jpg").read_bytes()
    for number in range(IMAGES):
        own = content[:2000] if number == IMAGES // 2 else content + str(number).encode()
        (folder / f"{number:05}.jpg").write_bytes(own)
    (cold,) = time_start(START_ON_A_FOLDER, folder)
    show(f"Start on {IMAGES:,} images to the first one", cold, "2 s")
    user.press("Ctrl+1")
    picture, workspace, started = user.studio.picture, user.workspace, time.perf_counter()
    with longest_stall(f"while importing {IMAGES:,} images"):
        user.window.open_project(replace(places.of_path(folder), template="clevr"))
        wait_until(lambda: workspace.title == "many" and picture.picture)
        show(f"Open {IMAGES:,} images to the first one", time.perf_counter() - started, "2 s")
        wait_until(lambda: workspace.row_of, 300)
        show("The same, to the whole list", time.perf_counter() - started, "none")
        user.settle()
    print("Flagged:", *workspace.last_import.skipped)


def main(home):
    os.environ.update(XDG_DATA_HOME=home, XDG_CONFIG_HOME=home)
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    os.environ["QT_LOGGING_RULES"] = "default.warning=false"  # Offscreen Qt lists what it lacks.
    show("First start to the first answer, making the demo", time_start()[1], "5 s")
    drawn, answered = zip(*(time_start() for _ in range(STARTS)), strict=True)
    show(f"Start to a drawn window, worst of {STARTS}", max(drawn), "1.5 s")
    show(f"Start to the first answer, worst of {STARTS}", max(answered), "5 s")

    from PySide6.QtWidgets import QApplication

    from cmn_studio.studio.worker import Worker
    from cmn_studio.ui.app import open_window
    from tests.ui.window.driver import Driver

    application = QApplication([])
    user = Driver(open_window(Worker("cpu"), None))
    user.window.resize(1280, 720)
    try:
        user.settle()
        time_inspecting(user)
        time_training(user)
        time_importing(user, Path(home).resolve() / "imported")
        time_gallery(user)
        time_large_folder(user, Path(home).resolve())
    finally:
        user.window.close()
        application.quit()


if __name__ == "__main__":
    sys.path.insert(0, str(Path(__file__).resolve().parents[2]))
    with tempfile.TemporaryDirectory() as temporary:
        main(temporary)
