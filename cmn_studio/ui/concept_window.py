"""The concept graph, in a window of its own so that it has room."""

from functools import partial

from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QMainWindow, QMenu, QWidget

from cmn_studio.logic.terms import Struct, Var
from cmn_studio.studio.neighbourhood import MAX_DEPTH, Branch, Link
from cmn_studio.syntax.writer import write
from cmn_studio.ui import wording
from cmn_studio.ui.actions import Actions, Command, Menu
from cmn_studio.ui.cards import Notice
from cmn_studio.ui.graphs.concept_view import ConceptView
from cmn_studio.ui.history_commands import history_commands
from cmn_studio.ui.panels.links import LinkBar, LinkList
from cmn_studio.ui.state.concepts import Browsing
from cmn_studio.ui.state.studio import Studio
from cmn_studio.ui.widgets.concept_field import ConceptField
from cmn_studio.ui.widgets.controls import Choice, ElidedLabel, action_button, column
from cmn_studio.ui.widgets.frames import frame, header, splitter
from cmn_studio.words import plain_word

SHARE_OF_WINDOW = 0.95
_EMPTY = "The knowledge links no concepts yet. Add a link with +, or import facts such as is_a."


class ConceptWindow(QMainWindow):
    def __init__(self, studio: Studio, main: QWidget) -> None:
        super().__init__(main)
        self._studio, self._main = studio, main
        self.browsing = Browsing(studio.workspace, studio.knowledge, self)
        self.setWindowTitle("Concept Graph")
        self.resize(main.size() * SHARE_OF_WINDOW)
        self.view, self.notice = ConceptView(), Notice()
        self.adding = LinkBar(self.browsing, studio.knowledge)
        self.search = ConceptField("Find a concept (Ctrl+F)", studio.knowledge)
        self.search.setFixedWidth(240)
        self.depths = Choice("How many links to follow")
        self.depths.addItems([f"Depth {depth}" for depth in range(1, MAX_DEPTH + 1)])
        self.status = ElidedLabel()
        self.commands = commands = Actions(self, self._menus())
        self.links = LinkList(*(action_button(commands[name]) for name in ("fact", "unlink")))
        back, *tools = (action_button(commands[n]) for n in ("back", "link", "ask", "undo", "fit"))
        top = header(back, self.search, self.depths, self.status, *tools)
        graph = frame("body", column(top, self.adding, self.view))
        parts = splitter("concepts", Qt.Orientation.Horizontal, (graph, 79), (self.links, 21))
        layout = column(self.notice)
        layout.addWidget(parts, 1)
        self.setCentralWidget(frame("centre", layout))
        self._connect()

    def present(self) -> None:
        self.show()
        self.raise_()
        self.activateWindow()
        self.view.setFocus()
        self.notice.clear()
        self.browsing.refresh()

    def _connect(self) -> None:
        browsing, workspace = self.browsing, self._studio.workspace
        browsing.changed.connect(self._follow)
        self.view.concept_clicked.connect(browsing.visit)
        self.view.fold_clicked.connect(self._unfold)
        self.view.menu_requested.connect(self._show_menu)
        self.links.chosen.connect(lambda: self.view.mark(self.links.link))
        self.links.list.activated.connect(self._cross_link)
        self.depths.activated.connect(lambda index: browsing.set_depth(index + 1))
        self.search.returnPressed.connect(lambda: self._find(self.search.text()))
        self.search.offers.activated.connect(self._find)
        workspace.knowledge_changed.connect(
            lambda: browsing.refresh() if self.isVisible() else None
        )
        workspace.warned.connect(self.notice.say)
        workspace.leaving.connect(self.hide)
        for signal in (self.links.chosen, workspace.changed, workspace.edit_sent):
            signal.connect(self.commands.refresh)
        self._studio.knowledge.vocabulary_changed.connect(self.commands.refresh)

    def _follow(self) -> None:
        browsing, error = self.browsing, self.browsing.error
        if browsing.is_loading:
            self.status.say("Reading…", "muted")
        elif error:
            self.status.say(f"Out of date. {wording.located(error)}", "bad")
        else:
            self.status.say(" › ".join(browsing.trail[-5:]), "muted")
        self.view.empty_text = "" if browsing.is_loading or error else _EMPTY
        self.view.show_neighbourhood(browsing.around)
        self.view.viewport().update()
        self.links.show_neighbourhood(browsing.around)
        self.depths.setCurrentIndex(browsing.depth - 1)

    def _find(self, text: str) -> None:
        """Goes to the nearest name, or to a new concept if no name holds the text."""
        if text.strip():
            self.view.setFocus()
            self._studio.knowledge.find_concepts(text, lambda n: self.browsing.visit([*n, text][0]))

    def _unfold(self, branch: Branch) -> None:
        if branch.distance > 1:
            self.browsing.visit(branch.concept)
        else:
            self.links.unfold(branch)

    def _cross_link(self) -> None:
        around, link = self.browsing.around, self.links.link
        if around and link:
            branch = next(b for b in around.branches if link in (*b.links, *b.rest))
            self.browsing.visit(branch.far_end(link))

    def _show_menu(self, link: Link, place: QPoint) -> None:
        self.links.select(link)
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        menu.addActions([self.commands["fact"], self.commands["unlink"]])
        menu.popup(place)

    def _go_to_fact(self) -> None:
        if link := self.links.link:
            self._give_way()
            self._studio.knowledge.position_requested.emit(link.places[0])

    def _unlink(self) -> None:
        if link := self.links.link:
            self.browsing.unlink(link)

    def _ask(self) -> None:
        """In the knowledge's own spelling, which is the one that its rules match."""
        concept = self.browsing.concept

        def ask(names: list[str]) -> None:
            name = next((name for name in names if plain_word(name) == concept), concept)
            self._give_way()
            self._studio.inspect(
                None, write(Struct("name", (Var("X"), name)), spaced=True), "query"
            )

        self._studio.knowledge.find_concepts(concept, ask)

    def _give_way(self) -> None:
        self.hide()
        self._main.activateWindow()

    def _escape(self) -> None:
        self.adding.hide()
        self.view.setFocus()

    def _start_search(self) -> None:
        self.search.setFocus()
        self.search.selectAll()

    def _menus(self) -> list[Menu]:
        browsing, studio = self.browsing, self._studio

        def chosen() -> object:
            return not (browsing.is_loading or browsing.error) and self.links.link

        def depth(n: int) -> Command:
            run = partial(browsing.set_depth, n)
            return Command(
                f"depth_{n}", f"Depth {n}", run, (str(n),), checked=lambda: browsing.depth == n
            )

        concept = [
            Command("find", "Find a Concept", self._start_search, ("Ctrl+F",)),
            Command(
                "back",
                "Back",
                browsing.back,
                ("Alt+Left",),
                "arrow-left",
                lambda: browsing.trail[1:],
            ),
            Command(
                "ask",
                "Ask for It in the Image",
                self._ask,
                ("Ctrl+Return",),
                "image-search-outline",
                lambda: browsing.can_ask,
            ),
            None,
            Command("close", "Close", self.close, ("Ctrl+W",)),
        ]
        edit = [
            *history_commands(studio),
            None,
            Command("link", "Add a Link…", self.adding.open, ("Ctrl+L", "+"), "plus"),
            Command(
                "unlink", "Remove the Link", self._unlink, ("Del",), "link-variant-off", chosen
            ),
            Command("fact", "Go to the Fact", self._go_to_fact, ("F12",), "text-search", chosen),
            None,
            Command("cancel", "Cancel", self._escape, ("Esc",)),
        ]
        fit = Command("fit", "Fit to View", self.view.fit, ("F",), "fit-to-screen-outline")
        view = [fit, None, *map(depth, range(1, MAX_DEPTH + 1))]
        return [Menu("&Concept", concept), Menu("&Edit", edit), Menu("&View", view)]
