"""Numbers as the graphs print them."""

import math


def probability_text(probability: float) -> str:
    """Never rounds a possibility to 0, or a doubt to 1."""
    if probability in (0, 1):
        return f"{probability:.0f}"
    if probability > 0.99:
        return ">0.99"
    return (
        f"{probability:.2f}" if probability >= 0.01 else f"{probability:.0e}".replace("e-0", "e-")
    )


def size_text(number: float) -> str:
    if number == 0 or not math.isfinite(number):
        return f"{number:.0f}"
    if 0.01 <= abs(number) < 1000:
        return f"{number:.2f}" if abs(number) < 10 else f"{number:.0f}"
    return f"{number:.0e}".replace("e-0", "e-").replace("e+0", "e").replace("e+", "e")


def gradient_text(gradient: float) -> str:
    """With an arrow for the way in which training would move the value."""
    if gradient == 0 or math.isnan(gradient):
        return size_text(gradient)
    return f"▲ −{size_text(-gradient)}" if gradient < 0 else f"▼ +{size_text(gradient)}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} more {noun}{'' if count == 1 else 's'}"
