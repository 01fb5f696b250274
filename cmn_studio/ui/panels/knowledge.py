"""The editor of the knowledge files."""

from PySide6.QtGui import QTextCursor

from cmn_studio.errors import Position
from cmn_studio.ui import wording
from cmn_studio.ui.actions import Actions
from cmn_studio.ui.state.knowledge import file_name
from cmn_studio.ui.state.studio import Studio
from cmn_studio.ui.widgets.code_edit import SourceEdit
from cmn_studio.ui.widgets.controls import (
    Choice,
    ElidedLabel,
    action_button,
    button,
    column,
    icon_button,
    row,
)
from cmn_studio.ui.widgets.frames import Content, Page, footer, frame


class KnowledgePanel(Page):
    def __init__(self, studio: Studio, actions: Actions) -> None:
        super().__init__("Knowledge")
        self._knowledge = knowledge = studio.knowledge
        self._name = ""
        self._carets: dict[str, int] = {}
        self._loading = False
        self.files = Choice("Knowledge file")
        self.files.make_flexible(18)
        self.set_tools(self.files, action_button(actions["new_file"]))
        self.editor = SourceEdit("Knowledge editor")
        self.editor.setPlaceholderText("Write facts and rules, such as  0.3::rain.  wet :- rain.")
        self.content = Content(self.editor)
        self.keep_mine = button("Keep mine", lambda: knowledge.keep_mine(self._name))
        self.take_theirs = button("Take theirs", lambda: knowledge.take_theirs(self._name))
        clash = ElidedLabel("Another program changed this file while you were editing it.")
        self.conflict = frame(
            "notice", row(clash, self.keep_mine, self.take_theirs, margins=(8, 4, 6, 4))
        )
        self.status = ElidedLabel()
        self._jump = icon_button("arrow-right-bottom", "Go to the problem", self._go_to_problem)
        self.setLayout(column(self.conflict, self.content, footer(self.status, self._jump)))
        self._connect(studio)
        self._follow_files()

    def _connect(self, studio: Studio) -> None:
        knowledge = self._knowledge
        self.files.textActivated.connect(self._open)
        self.editor.textChanged.connect(self._edit)
        studio.workspace.opened.connect(lambda: self._open(""))
        knowledge.files_changed.connect(self._follow_files)
        knowledge.drafts_changed.connect(self._show_conflict)
        knowledge.problems_changed.connect(self._show_problems)
        knowledge.position_requested.connect(self._go_to)

    def _follow_files(self) -> None:
        names = self._knowledge.names
        if self._name in names:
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
        self.editor.setPlainText(self._knowledge.text(name))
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
        if self._name and not self._loading:
            self._knowledge.edit(self._name, self.editor.text())

    def _show_conflict(self) -> None:
        self.conflict.setVisible(self._knowledge.is_conflicted(self._name))

    def _show_problems(self) -> None:
        problems = self._knowledge.problems
        own = [p for p in problems if p.position and file_name(p.position) == self._name]
        self.editor.show_faults(own)
        self._jump.setVisible(any(problem.position for problem in problems))
        if not problems:
            self.status.say("No problems. Edits are saved as you type.", "muted")
            return
        count = f"{len(problems)} problems. " if len(problems) > 1 else ""
        self.status.say(count + wording.located((own or problems)[0]), "bad")

    def _go_to_problem(self) -> None:
        problems = [*self.editor.faults.values(), *self._knowledge.problems]
        self._go_to(next(problem.position for problem in problems if problem.position))

    def _go_to(self, position: Position) -> None:
        if (name := file_name(position)) in self._knowledge.names:
            if name != self._name:
                self._open(name)
            self.editor.go_to(position)
            self.editor.setFocus()
