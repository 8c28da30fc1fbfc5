"""The terminal screen of the review queue. Users' text is only ever plain `Text`, never markup."""

from asyncio import sleep, to_thread
from collections.abc import Callable
from typing import ClassVar

from rich.text import Text
from textual import work
from textual.app import App, ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal
from textual.widgets import Input, OptionList, Static

from ractgraph.errors import RactgraphError
from ractgraph.review.cards import Option
from ractgraph.review.explanation import explain
from ractgraph.review.panels import KEYS, Panels
from ractgraph.review.queue import ReviewQueue

_STYLE = """
Screen { overflow: hidden; }
#heading, #message, #keys { height: 1; padding: 0 1; text-wrap: nowrap; text-overflow: ellipsis; }
#heading { text-style: reverse; }
#pair { height: 8fr; max-height: 14; }
#left, #right { width: 1fr; height: 100%; }
#options { height: 7fr; max-height: 13; text-wrap: nowrap; text-overflow: ellipsis; }
#why { height: 6fr; }
#left, #right, #options, #options:focus, #why {
    border: round ansi_bright_black; border-title-color: ansi_default; padding: 0 1;
}
#options > .option-list--option-highlighted {
    color: ansi_default; background: ansi_default; text-style: reverse;
}
#options { scrollbar-size-vertical: 1; }
#entry, #entry:focus { display: none; height: 1; border: none; padding: 0 1; }
.typing #entry, .typing #entry:focus { display: block; }
.typing #message, .done #pair, .done #options { display: none; }
"""
_NEEDS_A_CARD = {"accept", "reject", "no_match", "skip", "note", "find"}


class ReviewScreen(App[None]):
    CSS = _STYLE
    ENABLE_COMMAND_PALETTE = False
    AUTO_FOCUS = "#options"
    BINDINGS: ClassVar[list[BindingType]] = [
        ("a", "accept"),
        ("plus", "accept(True)"),
        ("r", "reject"),
        ("n", "no_match"),
        ("s,right", "skip"),
        ("c", "note"),
        ("slash", "find"),
        ("u", "undo"),
        ("j", "move(1)"),
        ("k", "move(-1)"),
        ("escape", "cancel"),
        ("question_mark", "keys"),
        ("q", "quit"),
        Binding("ctrl+c", "quit", priority=True),
    ]

    def __init__(self, queue: ReviewQueue, printable: Callable[[object], str]) -> None:
        """`printable` makes any value one line that cannot drive the terminal."""
        super().__init__(ansi_color=True)
        self.theme = "ansi-dark"
        self.queue, self.panels = queue, Panels(printable)
        self.listed: list[Option] = []
        self.searched = False
        self.entered: Callable[[str], None] | None = None
        self.left: int | None = None  # open suggestions
        self.stale = True

    def compose(self) -> ComposeResult:
        yield Static(id="heading")
        with Horizontal(id="pair"):
            yield Static(id="left")
            yield Static(id="right")
        yield OptionList(id="options")
        yield Static(id="why")
        yield Static(id="message")
        yield Input(id="entry", select_on_focus=False, disabled=True)
        yield Static(id="keys")

    def on_mount(self) -> None:
        self._show_card()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action not in _NEEDS_A_CARD or self.queue.card is not None

    def action_accept(self, also: bool = False) -> None:
        option, card = self._chosen, self.queue.card
        instead = not also and card and card.is_alternative(option)
        done = "Rejected the suggestion, and accepted" if instead else "Accepted"
        self._do(lambda: self.queue.accept(option, also), done, option)

    def action_reject(self) -> None:
        option = self._chosen
        self._do(lambda: self.queue.reject(option), "Rejected", option)

    def action_no_match(self) -> None:
        self._do(self.queue.no_match, "No match for")

    def action_skip(self) -> None:
        self._do(self.queue.skip, "Skipped")

    def action_undo(self) -> None:
        if self.queue.recorded or self.queue.skipped:
            self._do(self.queue.undo, "Undone.", about=False)
        else:
            self._set("message", Text("Nothing to undo."))

    def action_note(self) -> None:
        option = self._chosen

        def store(text: str) -> None:
            self._do(lambda: self.queue.note(option, text), "Noted on", option)

        self._ask("A note on this pair", store, option.note or "")

    def action_find(self) -> None:
        self._ask("Parts of a table or column name", self._find)

    def action_move(self, step: int) -> None:
        options = self.query_one(OptionList)
        (options.action_cursor_down if step > 0 else options.action_cursor_up)()

    def action_cancel(self) -> None:
        if self.entered:
            self._stop_typing()
        else:
            self._show_card()

    def action_keys(self) -> None:
        self.workers.cancel_group(self, "details")
        self._set("why", self.panels.help(), "More keys")

    def on_input_submitted(self, event: Input.Submitted) -> None:
        entered = self.entered
        self._stop_typing()
        if entered:
            entered(event.value)

    def on_option_list_option_highlighted(self) -> None:
        if self.queue.card:
            self._show_option()

    def on_resize(self) -> None:
        if self.listed:
            self._list(self.listed, self._chosen.column.uid, self.searched)

    @property
    def _chosen(self) -> Option:
        return self.listed[self.query_one(OptionList).highlighted or 0]

    def _do(
        self, act: Callable[[], object], done: str, option: Option | None = None, about: bool = True
    ) -> None:
        """Runs before the next key is read, so that keys act in order and nothing waits unsaved."""
        before = self.queue.card
        uids = [before.column.uid] if before and about else []
        uids += [option.column.uid] if option else []
        try:
            act()
            message = self.panels.line(f"{done} {' ~ '.join(uids)}")
        except RactgraphError as error:
            self.bell()
            message = self.panels.line(error, "bold red")
        after, self.stale = self.queue.card, True
        same = before and after and before.asked.column.uid == after.asked.column.uid
        self._show_card(option.column.uid if option and same else None)
        self._set("message", message)

    def _find(self, text: str) -> None:
        try:
            found = self.queue.find(text)
        except RactgraphError as error:
            return self._set("message", self.panels.line(error, "bold red"))
        if found:
            self._list(found, found[0].column.uid, searched=True)
        return self._set("message", self.panels.line("" if found else f"No name holds {text}."))

    def _ask(self, prompt: str, entered: Callable[[str], None], value: str = "") -> None:
        entry = self.query_one(Input)
        self.entered = entered
        self.screen.add_class("typing")
        entry.placeholder, entry.value, entry.disabled = prompt, self.panels.printable(value), False
        entry.cursor_position = len(entry.value)
        self.screen.set_focus(entry)
        self._set("keys", self.panels.keys([("Enter", "done"), ("Esc", "cancel")]))

    def _stop_typing(self) -> None:
        self.entered = None
        self.screen.remove_class("typing")
        self.query_one(Input).disabled = True
        self.screen.set_focus(self.query_one(OptionList))
        self._set("keys", self.panels.keys(KEYS))

    def _show_card(self, keep: str | None = None) -> None:
        card = self.queue.card
        self.screen.set_class(card is None, "done")
        self._show_heading()
        if card is None:
            self.listed = []
            self._set("why", self.panels.end(self.queue), "Done")
            self._set("keys", self.panels.keys([("u", "undo"), ("q", "quit")]))
            self._load_details(None)
            return
        self._set("keys", self.panels.keys(KEYS))
        self._set("left", self.panels.column(card.column), card.column.schema)
        known = {option.column.uid for option in card.options}
        self._list(card.options, keep if keep in known else card.asked.column.uid, searched=False)
        self.screen.set_focus(self.query_one(OptionList))

    def _list(self, options: list[Option], chosen: str | None, searched: bool) -> None:
        self.listed, self.searched = options, searched
        widget = self.query_one(OptionList)
        widget.border_title = "Found (Esc goes back)" if searched else "Candidates (↑ ↓ to pick)"
        with self.prevent(OptionList.OptionHighlighted):
            widget.set_options(self.panels.options(options, self.size.width))
            widget.highlighted = [option.column.uid for option in options].index(chosen or "")
        self.call_after_refresh(widget.scroll_to_highlight)
        self._show_option()

    def _show_option(self) -> None:
        option, card = self._chosen, self.queue.card
        assert card
        self._set("right", self.panels.column(option.column), option.column.schema)
        self._set("why", self.panels.why(card, option, None), "Why")
        self._load_details(option)

    @work(exclusive=True, group="details")
    async def _load_details(self, option: Option | None) -> None:
        """These read the whole graph, so keys don't wait for them, and a quick key cancels them."""
        card = self.queue.card
        await sleep(0.05)
        try:
            if card and option:
                ends = card.column.uid, option.column.uid
                found = await to_thread(explain, self.queue.graph, *ends)
                self._set("why", self.panels.why(card, option, found[0]), "Why")
            if self.stale:
                self.left, self.stale = await to_thread(self.queue.suggestions_left), False
                self._show_heading()
        except RactgraphError as error:
            self._set("message", self.panels.line(error, "bold red"))

    def _show_heading(self) -> None:
        self._set("heading", self.panels.heading(self.queue, self.left))

    def _set(self, name: str, content: Text, title: str | None = None) -> None:
        widget = self.query_one(f"#{name}", Static)
        widget.update(content)
        if title is not None:
            widget.border_title = self.panels.line(title)
