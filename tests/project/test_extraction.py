import gzip
import struct
from fractions import Fraction

import av
import numpy as np
import pytest

from cmn_studio.errors import StudioError
from cmn_studio.project.extraction import Extraction
from cmn_studio.project.formats import video
from cmn_studio.project.images import examine, load_image
from cmn_studio.project.importing import import_paths
from cmn_studio.project.records import Label
from tests.project.examples import boxes_of, labels_of, write_text

IMAGES = b"\0\0\x08\x03" + struct.pack(">3I", 2, 2, 3) + bytes(range(12))
LABELS = b"\0\0\x08\x01" + struct.pack(">I", 2) + bytes([7, 0])


def write_video(path, frames=25, rotation=0):
    """Ten frames a second, each brighter than the last, with a white patch at top left."""
    with av.open(str(path), "w") as container:
        stream = container.add_stream("mpeg4", rate=10)
        stream.width, stream.height = 64, 32
        stream.set_display_rotation(rotation)
        for number in range(frames):
            pixels = np.full((32, 64, 3), 5 * number, np.uint8)
            pixels[:8, :16] = 255
            frame = av.VideoFrame.from_ndarray(pixels, format="rgb24")
            frame.pts, frame.time_base = number, Fraction(1, 10)
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path


def left_behind(store):
    return [*store.cache_folder.iterdir(), *store.folder.glob("extracted")]


@pytest.mark.parametrize("calls", [[[0], [1]], [[1], [0]], [[1, 0]]])
def test_idx_images_meet_their_labels_in_any_order(store, tmp_path, calls):
    paths = [tmp_path / "t10k-images.idx3-ubyte", tmp_path / "t10k-labels-idx1-ubyte.gz"]
    paths[0].write_bytes(IMAGES)
    paths[1].write_bytes(gzip.compress(LABELS))
    for call in calls:
        import_paths(store, [paths[index] for index in call])
    first, second = store.samples()
    assert (first.name, first.split) == ("t10k-00000.pgm", "test")
    assert Label("digit", ("o0", 7)) in labels_of(store, first.name)
    assert boxes_of(store, second.name) == [("", (0, 0, 3, 2))]
    (image,) = second.inputs
    assert np.array(load_image(image.path))[..., 0].tolist() == [[6, 7, 8], [9, 10, 11]]
    assert examine(image.path) == (image.content_hash, image.size)
    image.path.write_bytes(b"damaged")
    kept = first.inputs[0].path.stat().st_ino
    assert import_paths(store, paths).added == {}
    assert (examine(image.path)[0], first.inputs[0].path.stat().st_ino) == (
        image.content_hash,
        kept,
    )


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (gzip.compress(IMAGES)[:-12], "cut short"),
        (gzip.compress(IMAGES[:-1]), "not as long as its header says"),
        (gzip.compress(IMAGES[:4] + b"\xff" * 12), "may hold"),
        (gzip.compress(b"text"), "no idx file"),
        (IMAGES, "Not a gzipped file"),
    ],
    ids=["gzip", "pixels", "huge", "other", "plain"],
)
def test_a_faulty_idx_file_is_named(store, tmp_path, content, message):
    (path := tmp_path / "train-images-idx3-ubyte.gz").write_bytes(content)
    with pytest.raises(StudioError, match=rf"ubyte\.gz: .*{message}"):
        import_paths(store, [path])


@pytest.mark.parametrize("name", ["clip.mp4", "clip.MKV", "clip.avi"])
def test_frames_keep_their_order_and_time(store, tmp_path, name):
    import_paths(store, [path := write_video(tmp_path / name)])
    samples = store.samples()
    for sample, second in zip(samples, range(3), strict=True):
        assert Label("frame", (name, 10 * second, second)) in labels_of(store, sample.name)
        grey = load_image(sample.inputs[0].path).getpixel((40, 20))[0]
        assert grey == pytest.approx(50 * second, abs=4)
    assert import_paths(store, [path]).added == {}
    assert import_paths(store, [path], fps=2).added["images"] == 2
    assert import_paths(store, [path], fps=100).added["images"] == 20
    for step in (store.undo, store.undo, store.undo, store.redo):
        step()
    assert store.samples() == samples
    assert all(sample.inputs[0].path.is_file() for sample in samples)


def test_a_video_filmed_on_its_side_is_upright(store, tmp_path):
    import_paths(store, [write_video(tmp_path / "a.mp4", frames=1, rotation=-90)])
    (image,) = store.samples()[0].inputs
    picture = load_image(image.path)
    assert picture.size == image.size == (32, 64)
    assert picture.point(lambda value: value > 127).getbbox() == (24, 0, 32, 16)


def test_damaged_videos_and_playlists_are_skipped(store, tmp_path):
    whole = write_video(tmp_path / "whole.mp4")
    playlist = write_text(tmp_path / "list.mp4", "ffconcat version 1.0\nfile whole.mp4\n")
    (cut := tmp_path / "cut.mp4").write_bytes(whole.read_bytes()[:200])
    report = import_paths(store, [playlist, cut])
    assert all(name in " ".join(report.skipped) for name in ("list.mp4", "cut.mp4"))
    assert (store.samples(), left_behind(store)) == ([], [])


def test_too_many_frames_are_refused(store, tmp_path, monkeypatch):
    monkeypatch.setattr(video, "MOST_FRAMES", 10)
    report = import_paths(store, [write_video(tmp_path / "a.mp4")], fps=10)
    assert "more than 10 frames" in report.skipped[0]
    assert store.samples() == []
    with pytest.raises(StudioError, match="above 0"):
        import_paths(store, [tmp_path / "a.mp4"], fps=0)


def test_a_failed_import_leaves_no_image_behind(store, tmp_path, monkeypatch):
    path, keep = write_video(tmp_path / "a.mp4"), Extraction.keep
    with pytest.raises(StudioError, match="not valid JSON"):
        import_paths(store, [path, write_text(tmp_path / "b.json", "{")])

    def keep_and_fail(self, images):
        keep(self, images)
        raise StudioError("the disk is full")

    monkeypatch.setattr(Extraction, "keep", keep_and_fail)
    with pytest.raises(StudioError, match="full"):
        import_paths(store, [path])
    assert (store.samples(), left_behind(store)) == ([], [])
