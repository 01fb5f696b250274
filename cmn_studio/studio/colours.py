"""Viridis (van der Walt and Smith, CC0): equal steps in value look equally large."""

Rgb = tuple[int, ...]

STOPS = (
    "#440154",
    "#472d7b",
    "#3b528b",
    "#2c728e",
    "#21918c",
    "#28ae80",
    "#5ec962",
    "#addc30",
    "#fde725",
)
NEUTRAL = "#26282c"
FULL_STRENGTH = 0.5


def viridis(value: float) -> Rgb:
    """The scale is fixed at 0 to 1, so that a colour means the same in every picture."""
    place = min(max(value, 0.0), 1.0) * (len(STOPS) - 1)
    index = min(int(place), len(STOPS) - 2)
    return _mix(_rgb(STOPS[index]), _rgb(STOPS[index + 1]), place - index)


def strength(value: float) -> float:
    """How much of its colour a value shows. At 0 none, or every ignored object would be purple."""
    return min(max(value, 0.0) / FULL_STRENGTH, 1.0) ** 2


def faded(value: float) -> Rgb:
    """For tags and the legend, which have no object to fade into."""
    return _mix(_rgb(NEUTRAL), viridis(value), strength(value))


def ink_on(colour: Rgb) -> str:
    """Black or white, whichever reads better."""
    red, green, blue = colour
    return "#101215" if 0.299 * red + 0.587 * green + 0.114 * blue > 127.5 else "#ffffff"


def _rgb(code: str) -> Rgb:
    return tuple(bytes.fromhex(code[1:]))


def _mix(low: Rgb, high: Rgb, share: float) -> Rgb:
    return tuple(round(a + (b - a) * share) for a, b in zip(low, high, strict=True))
