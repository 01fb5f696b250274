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
        "The expected answer, below the graph, is now cyan. Its gradient flows through "
        "the rules and facts down to the modules that could make it likelier, and here it leads "
        "to color_net.",
        panel="gradients",
        image=_HELD_OUT_IMAGE,
        query=LEFTMOST_COLOR,
        expected="cyan",
    ),
    TourStop(
        "Correct it",
        "Held-out images never train, so correct training images like this one. Each box names "
        "the color that the model sees. Click the purple cylinder, then purple under Region. Fix "
        "the cyan sphere too, and press D for more images until the status bar counts 10 to 20 "
        "corrections.",
        panel="image",
        image=_TRAINING_IMAGE,
        query=LEFTMOST_COLOR,
        expected="purple",
    ),
    TourStop(
        "Fine-tune and compare",
        "Press Fine-tune; the run takes seconds. Compare Before and After on the held-out "
        "questions, and press Keep if After is better. Then press Inspect: the leftmost object "
        "should now be cyan.",
        panel="train",
        image=_HELD_OUT_IMAGE,
        query=LEFTMOST_COLOR,
    ),
)
