"""Collects the view log that follows a bookmark, and checks it as a recording's reader will."""

from dataclasses import dataclass, field
from weakref import WeakKeyDictionary

from jetfall.server.core.core import ServerCore
from jetfall.server.core.sessions.session import Session
from jetfall.shared.diagnosis.view_log import MAX_VIEW_BYTES, VIEW_RATE, unpack_view
from jetfall.shared.errors import BadInputError
from jetfall.shared.wire.messages import ViewPart

# An honest client keeps to `VIEW_RATE` by its own clock, and a stall can bunch its messages.
_RATE = VIEW_RATE._replace(burst=VIEW_RATE.burst + 1)
_MAX_AWAITED = 16


@dataclass
class _Upload:
    awaited: dict[int, int] = field(default_factory=dict)  # bookmarks' ticks, as sent and as kept
    data: bytearray = field(default_factory=bytearray)


class ViewReceiver:
    def __init__(self, core: ServerCore) -> None:
        self._game, self._session_manager = core.game, core.session_manager
        self._uploads: WeakKeyDictionary[Session, _Upload] = WeakKeyDictionary()
        core.session_manager.handlers[ViewPart] = self._on_part

    def expect(self, session: Session, sent_tick: int, kept_tick: int) -> None:
        """A view log is kept only for a bookmark that was."""
        awaited = self._uploads.setdefault(session, _Upload()).awaited
        awaited.setdefault(sent_tick, kept_tick)
        if len(awaited) > _MAX_AWAITED:
            del awaited[next(iter(awaited))]

    def _on_part(self, session: Session, part: ViewPart, now: float) -> None:
        upload = self._uploads.setdefault(session, _Upload())
        upload.data += part.data
        if len(upload.data) > MAX_VIEW_BYTES:
            self._session_manager.kick(session, "a bookmark's view was over the limit of its size")
        elif part.is_last:
            packed, upload.data = bytes(upload.data), bytearray()
            if part.tick in upload.awaited and session.limiter("view", _RATE).take(now):
                self._publish(session, upload.awaited.pop(part.tick), packed)

    def _publish(self, session: Session, tick: int, packed: bytes) -> None:
        try:
            unpack_view(packed)
        except BadInputError:
            session.send_notice("that bookmark was kept, but its view could not be read")
            return
        for observer in self._game.observers:
            observer.on_view(session.name, tick, packed)
