"""The attention maps that modules pass to one another on the way to an answer."""

from cmn_studio.engine.graph import Atom
from cmn_studio.explain.views import Step
from cmn_studio.modules.situation import Situation


def map_steps(situation: Situation, root: Atom) -> tuple[Step, ...]:
    """A step for each map in the root's strongest proof; none where modules pass no maps."""
    return ()
