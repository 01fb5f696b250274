"""Numbers as the graphs and reports print them."""

import math


def probability_text(probability: float) -> str:
    """Never rounds a possibility to 0, or a doubt to 1."""
    if probability in (0, 1):
        return f"{probability:.0f}"
    return ">0.99" if probability > 0.99 else size_text(probability)


def size_text(number: float) -> str:
    size = abs(number)
    if size == 0 or not math.isfinite(size) or 100 <= size < 10_000:
        return f"{number:.0f}"
    if 0.001 <= size < 100:
        return f"{number:.{3 if size < 0.01 else 2 if size < 10 else 1}f}"
    digit, exponent = f"{number:.0e}".split("e")
    return f"{digit}e{int(exponent)}"


def gradient_text(gradient: float) -> str:
    """With an arrow for the way in which training would move the value."""
    if gradient == 0 or math.isnan(gradient):
        return size_text(abs(gradient))  # Never "-0".
    return f"▲ −{size_text(-gradient)}" if gradient < 0 else f"▼ +{size_text(gradient)}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} more {noun}{'' if count == 1 else 's'}"
