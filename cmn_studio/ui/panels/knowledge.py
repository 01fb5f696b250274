"""The editor of the knowledge files."""

import re
from functools import cached_property

from PySide6.QtGui import QTextCursor

from cmn_studio.errors import Position
from cmn_studio.ui import dialogs, wording
from cmn_studio.ui.actions import Actions
from cmn_studio.ui.concept_window import ConceptWindow
from cmn_studio.ui.state.knowledge import file_name
from cmn_studio.ui.state.studio import Studio
from cmn_studio.ui.widgets.completer import Completer
from cmn_studio.ui.widgets.controls import (
    Choice,
    ElidedLabel,
    action_button,
    button,
    column,
    icon_button,
    row,
)
from cmn_studio.ui.widgets.find_bar import FindBar
from cmn_studio.ui.widgets.frames import Content, Page, footer, frame
from cmn_studio.ui.widgets.pager import Pager
from cmn_studio.ui.widgets.source_edit import SourceEdit


class KnowledgePanel(Page):
    def __init__(self, studio: Studio, actions: Actions) -> None:
        super().__init__("Knowledge")
        self._studio = studio
        self._knowledge = knowledge = studio.knowledge
        self._name = ""
        self._carets: dict[str, int] = {}
        self._loading = False
        self.files = Choice("Knowledge file")
        self.files.make_flexible(18)
        self.editor = SourceEdit("Knowledge editor")
        self.editor.setPlaceholderText("Write facts and rules, such as  0.3::rain.  wet :- rain.")
        self.editor.keys |= {
            "F12": self.go_to_definition,
            "F8": self.go_to_problem,
            "Ctrl+J": self.ask_for_line,
        }
        self.completer = Completer(self.editor, knowledge)
        self.finder = FindBar(self.editor)
        self.pager = Pager(self.editor, self.finder)
        self.graph_button = icon_button("graph-outline", "Concept Graph", self.show_concepts)
        find = icon_button("magnify", "Find and Replace (Ctrl+F)", self.finder.open)
        self.set_tools(self.files, action_button(actions["new_file"]), find, self.graph_button)
        self.content = Content(self.editor)
        self.keep_mine = button("Keep mine", lambda: knowledge.keep_mine(self._name))
        self.take_theirs = button("Take theirs", lambda: knowledge.take_theirs(self._name))
        clash = ElidedLabel("Another program changed this file while you were editing it.")
        self.conflict = frame(
            "notice", row(clash, self.keep_mine, self.take_theirs, margins=(8, 4, 6, 4))
        )
        self.status = ElidedLabel()
        self._jump = icon_button("arrow-right-bottom", "Next problem (F8)", self.go_to_problem)
        self.setLayout(
            column(
                self.conflict,
                self.pager,
                self.finder,
                self.content,
                footer(self.status, self._jump),
            )
        )
        self._connect(studio)
        self._follow_files()

    @cached_property
    def concepts(self) -> ConceptWindow:
        return ConceptWindow(self._studio, self.window())

    def show_concepts(self) -> None:
        self.concepts.present()

    def go_to_definition(self) -> None:
        before, after = self.editor.around_caret()
        name = re.split(r"\W", before)[-1] + re.split(r"\W", after)[0]
        places = (p.position for p in self._knowledge.vocabulary if p.name == name and p.position)
        if place := next(places, None):
            self._go_to(place)
        else:
            self._studio.workspace.informed.emit("The caret is on no predicate of the knowledge")

    def go_to_problem(self) -> None:
        """The next one after the caret, through all files and round again."""
        places = [problem.position for problem in self._knowledge.problems if problem.position]
        here = (self._name, self.editor.line)
        if places:
            self._go_to(min(places, key=lambda p: ((file_name(p), p.line) <= here, p)))

    def ask_for_line(self) -> None:
        def go(typed: str) -> None:
            if (number := typed.strip().replace(",", "")).isdecimal():
                self._go_to(Position(self._name, int(number), 1))
            else:
                self._studio.workspace.informed.emit(f"{typed} is not a line number")

        dialogs.ask_text(self.window(), "Go to Line", "Line number", go, str(self.editor.line))

    def _connect(self, studio: Studio) -> None:
        knowledge = self._knowledge
        self.files.textActivated.connect(self._open)
        self.editor.textChanged.connect(self._edit)
        self.pager.turned.connect(self._show_problems)
        studio.workspace.opened.connect(self._enter_project)
        knowledge.files_changed.connect(self._follow_files)
        knowledge.drafts_changed.connect(self._show_conflict)
        knowledge.problems_changed.connect(self._show_problems)
        knowledge.position_requested.connect(self._go_to)

    def _enter_project(self) -> None:
        self._open("")
        self._carets.clear()

    def _follow_files(self) -> None:
        names = self._knowledge.names
        if self._name in names and self.pager.path != self._knowledge.long_file(self._name):
            self._open(self._name)
        elif self._name in names and self.pager.path:
            self.pager.go_to(self.editor.line)
        elif self._name in names:
            self._loading = True
            self.editor.replace_text(self._knowledge.text(self._name))
            self._loading = False
        else:
            conflicted = filter(self._knowledge.is_conflicted, names)
            self._open(next(conflicted, names[0] if names else ""))
        self.files.set_items(names, self._name)
        self.content.set_hint("" if names else "No knowledge yet. Press + to add a file of rules.")

    def _open(self, name: str) -> None:
        self._carets[self._name] = self.editor.textCursor().position()
        self._name, self._loading = name, True
        self.editor.file_name = name
        self.pager.set_path(self._knowledge.long_file(name))
        self.editor.load("" if self.pager.path else self._knowledge.text(name))
        self.pager.go_to(1)
        self._loading = False
        cursor = QTextCursor(self.editor.document())
        cursor.setPosition(
            min(self._carets.get(name, 0), self.editor.document().characterCount() - 1)
        )
        self.editor.setTextCursor(cursor)
        self.files.setCurrentText(name)
        self._show_conflict()
        self._show_problems()

    def _edit(self) -> None:
        if self._name and not (self._loading or self.pager.path):
            self._knowledge.edit(self._name, self.editor.text())

    def _show_conflict(self) -> None:
        self.conflict.setVisible(self._knowledge.is_conflicted(self._name))

    def _show_problems(self) -> None:
        problems = self._knowledge.problems
        own = [p for p in problems if p.position and file_name(p.position) == self._name]
        self.editor.show_faults(own)
        self._jump.setVisible(any(problem.position for problem in problems))
        if self.pager.path and not self._knowledge.is_checked:  # Other files take a moment only.
            self.status.say("Checking…", "muted")
            return
        if not problems:
            saving = "" if self.pager.path else " Edits are saved as you type."
            self.status.say(f"No problems.{saving}", "muted")
            return
        count = f"{len(problems)} problems. " if len(problems) > 1 else ""
        self.status.say(count + wording.located((own or problems)[0]), "bad")

    def _go_to(self, position: Position) -> None:
        if (name := file_name(position)) in self._knowledge.names:
            if name != self._name:
                self._open(name)
            if self.pager.path:
                self.pager.go_to(position.line, position.column)
            else:
                self.editor.go_to(position)
            self.editor.setFocus()
