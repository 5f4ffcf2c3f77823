"""Small pages that tell or ask one thing."""

import time
from collections.abc import Callable
from dataclasses import replace

from jetfall.client.sources.live import KeyChangedError
from jetfall.client.view.context import AppContext, Page
from jetfall.client.view.palette import DANGER, INK, MUTED, faded
from jetfall.client.view.ui.widgets import Box, capitalised, fitted
from jetfall.shared.errors import BadInputError
from jetfall.shared.limits import MAX_CHAT_CHARS, MAX_NAME_CHARS
from jetfall.shared.net.invite import Invite, has_invite, parse_address
from jetfall.shared.util.text import clean_text

_COPIED_S = 2.0
_ASK_NAME = "The other players see it. You can change it under Settings."
_ASK_PASSWORD = "The password is wrong or missing. Type it, or paste a new invite."
_KEY_WARNING = (
    "This server's key is not the one that it had last time. Its host may have reinstalled it, "
    "or someone else may be answering at its address. Your password has not been sent."
)


def _frame(context: AppContext, heading: str, text: str) -> Box:
    """Returns the place of the rightmost button."""
    return context.ui.message(heading, [(text, MUTED)], 680).foot(200)


class CopyButton:
    def __init__(self, what: str) -> None:
        self._label, self._copied_at = f"Copy {what}", -_COPIED_S

    def draw(self, context: AppContext, box: Box, text: str) -> None:
        now = time.perf_counter()
        if context.ui.button("Copied" if now - self._copied_at < _COPIED_S else self._label, box):
            context.window.clipboard.write(text)
            self._copied_at = now


def notice(heading: str, text: str) -> Page:
    """Its text can be copied, since it is often the host who must act on it."""
    text, copy = capitalised(text), CopyButton("this text")

    def page(context: AppContext) -> None:
        foot = _frame(context, heading, text)
        if context.ui.button("OK", foot):
            context.back()
        copy.draw(context, foot.column(-1), text)

    return page


def confirm(heading: str, text: str, label: str, act: Callable[[], None]) -> Page:
    """Cancel has the focus, so that a stray Enter does nothing."""

    def page(context: AppContext) -> None:
        foot = _frame(context, heading, text)
        if context.ui.button("Cancel", foot):
            context.back()
        elif context.ui.button(label, foot.column(-1)):
            act()

    return page


def trust_new_key(error: KeyChangedError, join: Callable[[Invite], None], is_fatal: bool) -> Page:
    def page(context: AppContext) -> None:
        foot = _frame(context, "The key has changed", _KEY_WARNING)
        if context.ui.button("Cancel", foot) or context.ui.key == "ESCAPE":
            if is_fatal:
                raise error
            context.back()
        elif context.ui.button("Trust and join", foot.column(-1)):
            join(error.invite)

    return page


class AskName:
    def __init__(self, then: Callable[[], None] = lambda: None) -> None:
        """`then` is called if a name is given."""
        self._then, self._text = then, ""

    def __call__(self, context: AppContext) -> None:
        ui, foot = context.ui, _frame(context, "Your name", _ASK_NAME)
        row = Box(foot.right - 616, foot.y - 72, 616, 44)
        self._text, is_entered = ui.field("Name", row, self._text, MAX_NAME_CHARS, "Type it", 0.78)
        name = clean_text(self._text, MAX_NAME_CHARS)
        if (ui.button("OK", foot) or is_entered) and name:
            context.settings.name = name
            context.back()
            self._then()
        elif ui.button("Not now", foot.column(-1)):
            context.back()


class AskPassword:
    def __init__(self, invite: Invite, join: Callable[[Invite], None]) -> None:
        self._invite, self._join, self._text, self._problem = invite, join, "", ""

    def __call__(self, context: AppContext) -> None:
        ui, canvas = context.ui, context.canvas
        foot = _frame(context, "Password", _ASK_PASSWORD)
        row = Box(foot.right - 616, foot.y - 78, 616, 44)
        self._text, is_entered = ui.invite_field("Password", row, self._text, "", 0.78)
        canvas.text(fitted(canvas, self._problem, 15, row.width), row.x, row.y + 60, 15, DANGER)
        if ui.button("Join", foot) or is_entered:
            self._submit()
        elif ui.button("Back", foot.column(-1)):
            context.back()

    def _submit(self) -> None:
        try:
            if has_invite(self._text):
                self._join(parse_address(self._text))
            else:
                self._join(replace(self._invite, password=self._text))
        except BadInputError as error:
            self._problem = str(error)


class LinePrompt:
    """One line of typing over the match: chat, or a bookmark's note."""

    def __init__(self, label: str, submit: Callable[[str], None]) -> None:
        self._label, self._submit, self._text = label, submit, ""

    def __call__(self, context: AppContext) -> None:
        box = Box(20, context.canvas.height - 162, 560, 34)
        context.canvas.rect(*box, faded(INK, 0.85))
        hint = "Enter sends, Escape cancels"
        self._text, is_entered = context.ui.field(
            self._label, box, self._text, MAX_CHAT_CHARS, hint, 0.85
        )
        if is_entered:
            context.back()
            if self._text.strip():
                self._submit(self._text)
