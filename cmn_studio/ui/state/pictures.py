"""Decodes images away from the GUI thread."""

from collections import OrderedDict, deque
from collections.abc import Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass

from PIL.Image import Resampling
from PySide6.QtCore import QObject, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QImage, QPixmap

from cmn_studio.errors import StudioError
from cmn_studio.project.images import load_image
from cmn_studio.project.records import Box
from cmn_studio.project.sheets import sheet
from cmn_studio.studio.worker_views import Source
from cmn_studio.ui.state.inspection import Inspection
from cmn_studio.ui.state.workspace import Workspace

PICTURE_SIDE = 2400
THUMBNAIL_SIDE = 128
SMALL_SIDE, CRISP_SIDE = 300, 1500
CROP_SIDE = 128
CROP_MARGIN = 0.08
KEPT_PIXELS = 25_000_000
WAITING_THUMBNAILS = 64


@dataclass(frozen=True)
class Picture:
    """``size`` is the upright original's, in whose pixels boxes are; ``image`` is scaled."""

    image: QImage
    size: QSize

    def crop(self, box: Box) -> QPixmap:
        scale = self.image.width() / self.size.width()
        left, top, right, bottom = (edge * scale for edge in box)
        margin = CROP_MARGIN * max(right - left, bottom - top)
        area = QRectF(left, top, right - left, bottom - top).adjusted(
            -margin, -margin, margin, margin
        )
        part = self.image.copy(area.toAlignedRect() & self.image.rect())
        if max(part.width(), part.height()) > CROP_SIDE:
            part = part.scaled(
                CROP_SIDE,
                CROP_SIDE,
                Qt.AspectRatioMode.KeepAspectRatio,
                Qt.TransformationMode.SmoothTransformation,
            )
        return QPixmap.fromImage(part)


def decode(path: Source, side: int) -> Picture | StudioError:
    try:
        image = load_image(path) if isinstance(path, str) else sheet(list(map(load_image, path)))
    except StudioError as error:
        return error
    size = QSize(*image.size)
    if max(image.size) <= SMALL_SIDE and (times := min(side, CRISP_SIDE) // max(image.size)) > 1:
        # Smooth scaling alone would blur a digit of 28 pixels.
        image = image.resize((image.width * times, image.height * times), Resampling.NEAREST)
    image.thumbnail((side, side))
    pixels = image.tobytes()
    wrapped = QImage(pixels, *image.size, 3 * image.width, QImage.Format.Format_RGB888)
    return Picture(wrapped.convertToFormat(QImage.Format.Format_RGB32), size)


class _Decoder(QObject):
    decoded = Signal(object, object)

    def __init__(self, side: int, backlog: int, parent: QObject) -> None:
        super().__init__(parent)
        self._side, self._backlog = side, backlog
        self._pool = ThreadPoolExecutor(1, thread_name_prefix="decoder")
        self._waiting: deque[tuple[Source, Future[None]]] = deque()

    def request(self, path: Source) -> None:
        """Beyond the backlog the oldest request lapses: its row has scrolled out of view."""
        self._waiting = deque(entry for entry in self._waiting if not entry[1].done())
        if all(path != waiting for waiting, _ in self._waiting):
            self._waiting.append((path, self._pool.submit(self._decode, path)))
        if len(self._waiting) > self._backlog:
            self._waiting.popleft()[1].cancel()

    def close(self) -> None:
        self._pool.shutdown(cancel_futures=True)

    def _decode(self, path: Source) -> None:
        self.decoded.emit(path, decode(path, self._side))


class Thumbnails(QObject):
    arrived = Signal()

    def __init__(self, workspace: Workspace, side: int = THUMBNAIL_SIDE) -> None:
        super().__init__(workspace)
        self._capacity = KEPT_PIXELS // side**2
        self._cache: OrderedDict[Source, tuple[QPixmap, QSize]] = OrderedDict()
        self._decoder = _Decoder(side, WAITING_THUMBNAILS, self)
        self._decoder.decoded.connect(self._store)
        workspace.samples_changed.connect(self._cache.clear)

    def get(self, path: Source) -> QPixmap | None:
        """None until it has been decoded, and a null pixmap if it cannot be."""
        if path not in self._cache:
            self._decoder.request(path)
            return None
        self._cache.move_to_end(path)
        return self._cache[path][0]

    def original_size(self, path: Source) -> QSize:
        """Of an image that ``get`` has just given."""
        return self._cache[path][1]

    def close(self) -> None:
        self._decoder.close()

    def _store(self, path: Source, result: Picture | StudioError) -> None:
        picture = result if isinstance(result, Picture) else Picture(QImage(), QSize())
        self._cache[path] = QPixmap.fromImage(picture.image), picture.size
        if len(self._cache) > self._capacity:
            self._cache.popitem(last=False)
        self.arrived.emit()


class CurrentPicture(QObject):
    """The inspected image and the crops of its regions."""

    changed = Signal()
    crops_changed = Signal()

    def __init__(self, workspace: Workspace, inspection: Inspection) -> None:
        super().__init__(workspace)
        self._workspace, self._inspection = workspace, inspection
        self.picture: Picture | None = None
        self.problem = ""
        self.crops: Mapping[str, QPixmap] = {}
        self._path: Source | None = None
        self._decoder = _Decoder(PICTURE_SIDE, 1, self)
        self._decoder.decoded.connect(self._accept)
        inspection.image_changed.connect(self._load)
        workspace.samples_changed.connect(self._load)
        workspace.preview_changed.connect(self._load)
        inspection.regions_changed.connect(self._cut)

    @property
    def is_loading(self) -> bool:
        return self._path is not None and self.picture is None and not self.problem

    def close(self) -> None:
        self._decoder.close()

    def _load(self) -> None:
        row = self._workspace.row_of.get(self._inspection.image or "")
        path = None if row is None else self._workspace.catalogue.paths[row]
        if row is None and self._workspace.preview:
            path = str(self._workspace.preview)
        if path and path == self._path and self.picture:
            return
        self._path, self.picture, self.problem = path, None, ""
        if path:
            self._decoder.request(path)
        elif row is not None:
            self.problem = "only this image's annotations are here; import its file to see it"
        self.changed.emit()

    def _accept(self, path: Source, result: Picture | StudioError) -> None:
        if path == self._path:
            if isinstance(result, Picture):
                self.picture = result
            else:
                self.problem = result.message
            self.changed.emit()
            self._cut()

    def _cut(self) -> None:
        picture, regions = self.picture, self._inspection.regions
        crops = {region.name: picture.crop(region.box) for region in regions} if picture else {}
        self.crops = {name: crop for name, crop in crops.items() if not crop.isNull()}
        self.crops_changed.emit()
