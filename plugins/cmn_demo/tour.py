"""The tour of the demo. Tests check that its images show the mistakes that it describes."""

from cmn_studio.plugin import TourStop

OBJECTS_SEEN = 24
UNSEEN_COLORS = ("cyan", "purple")
LEFTMOST_COLOR = "leftmost(_A), color(_A, Color)"

_HELD_OUT_IMAGE = "held_out_05.jpg"
_TRAINING_IMAGE = "scene_004.jpg"

TOUR = (
    TourStop(
        "One module is under-trained",
        f"We trained color_net on just {OBJECTS_SEEN} objects, none of them "
        f"{' or '.join(UNSEEN_COLORS)}. The other modules are fully trained. See what that does: "
        "the leftmost object in this held-out image is cyan, but the answer is another color.",
        panel="answers",
        image=_HELD_OUT_IMAGE,
        query=LEFTMOST_COLOR,
    ),
    TourStop(
        "See why",
        "The inference tree shows each rule and fact behind the answer. The rules pick the "
        "right object as leftmost. The mistake is the color fact at the bottom.",
        panel="tree",
        image=_HELD_OUT_IMAGE,
        query=LEFTMOST_COLOR,
    ),
    TourStop(
        "Follow the gradient",
        "The gradient flows from the answer, through the rules, down to the modules. It shows "
        "which of them could change the answer, and here it leads to color_net.",
        panel="gradients",
        image=_HELD_OUT_IMAGE,
        query=LEFTMOST_COLOR,
    ),
    TourStop(
        "Correct it",
        "Held-out images never train, so corrections go on training images like this one. Pick "
        "the purple cylinder and set its color, or press Correct and answer purple. Then fix the "
        "cyan sphere, and go on through the next images until you have 10 to 20 corrections.",
        panel="image",
        image=_TRAINING_IMAGE,
        query=LEFTMOST_COLOR,
    ),
    TourStop(
        "Fine-tune and compare",
        "Start a run in the Train panel; it takes seconds. Compare the held-out accuracy before "
        "and after, keep the result if it is better, and look at this answer again.",
        panel="train",
        image=_HELD_OUT_IMAGE,
        query=LEFTMOST_COLOR,
    ),
)
