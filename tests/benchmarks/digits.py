"""The digits template on all of MNIST: CMN_STUDIO_DATA=DATA python tests/benchmarks/digits.py"""

import os
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import cmn_studio as cmn


@contextmanager
def timed(title):
    wall, cpu = time.perf_counter(), time.process_time()
    yield
    print(f"{title}: {time.perf_counter() - wall:.1f} s, {time.process_time() - cpu:.1f} s of CPU")


def train(project, prefix):
    with timed("train"):
        run = project.fine_tune()
    for when, evaluation in ("before", run.before), ("after", run.after):
        own = [outcome.right for outcome in evaluation.outcomes if outcome.image.startswith(prefix)]
        print(f"  {when}: {sum(own)} of {len(own)} {prefix} sums right")
    print(f"  {run.examples} examples.", *run.notes)
    return run


def main(folder):
    mnist = Path(os.environ["CMN_STUDIO_DATA"]) / "data" / "mnist"
    with timed("new"):
        project = cmn.Project.create(folder, "digits")
    project.warm_up()
    train(project, "held_out")
    with timed("import"):
        project.import_paths([mnist])
    with timed("import again"):
        assert not project.import_paths([mnist]).added
    project.keep(train(project, "t10k"))
    with timed("evaluate the test split"):
        project.evaluate("test")
    with timed("ask every sample"):
        project.retrieve("sum(7)")
    project.store.undo()
    with timed("undo the import"):
        project.store.undo()
    project.close()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary) / "digits")
