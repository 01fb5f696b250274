"""The commands that teach the model: correcting it, and fine-tuning on the corrections."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from cmn_studio.ui.actions import Command, Menu
from cmn_studio.ui.wording import digit_keys

if TYPE_CHECKING:
    from cmn_studio.ui.window import MainWindow


def correct_menu(window: MainWindow) -> Menu:
    studio, inspection, selection = window.studio, window.studio.inspection, window.studio.selection

    def value(digit: int) -> Command:
        def option() -> str | None:
            concept = selection.concept
            return digit_keys(concept).get(str(digit)) if concept else None

        def enabled() -> bool:
            return window.mode == "inspect" and option() is not None

        run = partial(studio.label, digit)
        return Command(
            f"value_{digit}", f"Value {digit}", run, (str(digit),), "", enabled, None, option
        )

    def correct() -> None:
        window.workbench.reveal("answers")
        window.workbench.answers.offer_corrections()

    def delete() -> None:
        if question := inspection.stored_question:
            studio.workspace.edit("delete_correction", question.id)

    entries = [
        Command(
            "correct",
            "Correct the Answer…",
            correct,
            ("E",),
            "pencil-outline",
            lambda: inspection.can_correct,
        ),
        None,
        Menu("Set the Region's Concept", [value(digit) for digit in range(10)]),
        Command(
            "next_concept",
            "Next Concept",
            selection.next_concept,
            ("C",),
            "",
            lambda: selection.concept,
        ),
        None,
        Command(
            "delete_correction",
            "Delete This Correction",
            delete,
            icon="trash-can-outline",
            enabled=lambda: inspection.stored_question and inspection.stored_question.is_correction,
        ),
    ]
    return Menu("&Correct", entries)


def train_menu(window: MainWindow) -> Menu:
    training = window.studio.training

    def start() -> None:
        window.set_mode("train")
        training.start()

    entries = [
        Command(
            "fine_tune", "Fine-tune", start, ("Ctrl+T",), "play-outline", lambda: training.can_start
        ),
        Command(
            "keep",
            "Keep the New Weights",
            training.keep,
            (),
            "check",
            lambda: training.is_undecided,
        ),
        Command(
            "discard",
            "Discard the New Weights",
            training.discard,
            enabled=lambda: training.is_undecided,
        ),
    ]
    return Menu("&Train", entries)
