"""The most probable stable model, as plain data that can cross to another process."""

from dataclasses import dataclass

NO_ANSWER_SETS = "there is no answer-set program: stable models need an .lp file"


@dataclass(frozen=True)
class Overruled:
    """A module's choice to which the model gives another value than the module's favourite."""

    favourite: str
    favourite_probability: float
    chosen: str
    chosen_probability: float
    module: str
    regions: tuple[str, ...]


@dataclass(frozen=True)
class StableModel:
    """Without a ``log_probability`` no model was found, and the rest is empty."""

    atoms: tuple[str, ...]
    """Those that the program's ``#show`` statements name, or else all, in order."""
    overruled: tuple[Overruled, ...]
    log_probability: float | None
    probability: float
    proved: bool
    """Whether the search ended in time: no model is likelier, or there is none."""
    counted: bool
    """If not, ``probability`` is that of all models that share this one's neural assignment."""
    notes: tuple[str, ...] = ()
    """About the program's text."""

    @property
    def found(self) -> bool:
        return self.log_probability is not None

    @property
    def caveats(self) -> list[str]:
        """What a reader must be told beside it."""
        if not self.found:
            late = "No stable model was found within the time limit."
            return [
                "No stable model has a probability above 0." if self.proved else late,
                *self.notes,
            ]
        unproved = "The time limit ended the search, so a likelier model may exist."
        uncounted = (
            "There are too many stable models to count, so this ranks neural assignments, "
            "and the probability is an upper bound."
        )
        return [unproved] * (not self.proved) + [uncounted] * (not self.counted) + [*self.notes]
