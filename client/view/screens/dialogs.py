"""Small pages that tell or ask one thing."""

from collections.abc import Callable
from dataclasses import replace

from jetfall.client.live import KeyChangedError
from jetfall.client.view.palette import DANGER, INK, faded
from jetfall.client.view.shell import Page, Shell
from jetfall.client.view.ui.widgets import Box, fitted
from jetfall.shared.errors import BadInputError
from jetfall.shared.limits import MAX_CHAT_CHARS
from jetfall.shared.net.invite import Invite, has_invite, parse_address

_ASK_PASSWORD = "The password is wrong or missing. Type it, or paste a new invite."
_KEY_WARNING = (
    "This server's key is not the one that it had last time. Its host may have reinstalled it, "
    "or someone else may be answering at its address. Your password has not been sent."
)


def _frame(shell: Shell, heading: str, words: str) -> Box:
    """Returns the place of the rightmost button."""
    inside = shell.ui.sheet(heading, 680, 260)
    shell.ui.paragraph(words, inside)
    return Box(inside.right - 200, inside.y + inside.height - 42, 200, 42)


def notice(heading: str, words: str) -> Page:
    def page(shell: Shell) -> None:
        if shell.ui.button("OK", _frame(shell, heading, words[:1].upper() + words[1:])):
            shell.back()

    return page


def trust_new_key(error: KeyChangedError, join: Callable[[Invite], None], is_fatal: bool) -> Page:
    def page(shell: Shell) -> None:
        foot = _frame(shell, "The key has changed", _KEY_WARNING)
        if shell.ui.button("Cancel", foot) or shell.ui.key == "ESCAPE":
            if is_fatal:
                raise error
            shell.back()
        elif shell.ui.button("Trust and join", foot.column(-1)):
            join(error.invite)

    return page


class AskPassword:
    def __init__(self, invite: Invite, join: Callable[[Invite], None]) -> None:
        self._invite, self._join, self._text, self._problem = invite, join, "", ""

    def __call__(self, shell: Shell) -> None:
        ui, canvas = shell.ui, shell.canvas
        foot = _frame(shell, "Password", _ASK_PASSWORD)
        row = Box(foot.right - 616, foot.y - 78, 616, 44)
        self._text, is_entered = ui.invite_field("Password", row, self._text, "", 0.78)
        canvas.text(fitted(canvas, self._problem, 15, row.width), row.x, row.y + 60, 15, DANGER)
        if ui.button("Join", foot) or is_entered:
            self._submit()
        elif ui.button("Back", foot.column(-1)):
            shell.back()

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

    def __call__(self, shell: Shell) -> None:
        box = Box(20, shell.canvas.height - 162, 560, 34)
        shell.canvas.rect(*box, faded(INK, 0.85))
        hint = "Enter sends, Escape cancels"
        self._text, is_entered = shell.ui.field(
            self._label, box, self._text, MAX_CHAT_CHARS, hint, 0.85
        )
        if is_entered:
            shell.back()
            if self._text.strip():
                self._submit(self._text)
