"""The tour of the template. A test checks that its sample shows the mistake that it describes."""

from cmn_digits.samples import SUM, UNSEEN_ONE_IN
from cmn_studio.plugin import TourStop

_SAMPLE = "held_out_031"

TOUR = (
    TourStop(
        "A network reads, and rules add",
        f"digit_net has seen one font, and one digit in {UNSEEN_ONE_IN} here is in another. "
        "This held-out sample shows 4 and 6, but the likeliest sum is not 10. The tree shows "
        "which digit was misread.",
        panel="tree",
        image=_SAMPLE,
        query=SUM,
    ),
    TourStop(
        "A sum says something about its digits",
        "The expected answer, below the graph, is now 10. Its gradient reaches digit_net through "
        "every pair of digits with that sum, and the likeliest pairs get the most.",
        panel="gradients",
        image=_SAMPLE,
        query=SUM,
        expected="10",
    ),
    TourStop(
        "Learn from sums alone",
        "The training samples have their sums and no digit labels. Press Fine-tune, compare Before "
        "and After, and press Keep. For handwriting, import a folder with MNIST's four idx files "
        "and fine-tune again.",
        panel="train",
        image=_SAMPLE,
        query=SUM,
    ),
)
