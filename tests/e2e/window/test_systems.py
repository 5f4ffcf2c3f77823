"""What other systems and drivers do to a window, imitated here. See also tests/e2e/wine."""

import time

import pytest

from jetfall.shared.net.invite import Invite
from tests.e2e.window.test_join_window import Seat
from tests.e2e.window.test_window import HOST, PASSWORD, InputLog, serving
from tests.support.display import display, in_process  # noqa: F401
from tests.support.served import eventually


def the_connection_outlasts_a_held_window(seat, server):
    (session,) = server.core.session_manager.sessions.values()
    native, connection = seat.context.window.native, session.connection

    def hold():
        time.sleep(0.1)  # for what was already on its way
        before = connection.received_bytes
        eventually(lambda: connection.received_bytes > before + 300, 5)

    for name in ("dispatch_events", "flip"):
        setattr(native, name, hold)
        seat.app.frame()
        delattr(native, name)


def samples_are_resolved_only_into_their_own_format(seat):
    from pyglet import gl

    def ask(query, *arguments):
        value = gl.GLint()
        query(*arguments, value)
        return value.value

    def describe(target, binding):
        """The window's format is unknown."""
        if not ask(gl.glGetIntegerv, binding):
            return None, 0
        attached = gl.GL_COLOR_ATTACHMENT0, gl.GL_FRAMEBUFFER_ATTACHMENT_OBJECT_NAME
        store = ask(gl.glGetFramebufferAttachmentParameteriv, target, *attached)
        gl.glBindRenderbuffer(gl.GL_RENDERBUFFER, store)
        asked = gl.GL_RENDERBUFFER_INTERNAL_FORMAT, gl.GL_RENDERBUFFER_SAMPLES
        return [ask(gl.glGetRenderbufferParameteriv, gl.GL_RENDERBUFFER, each) for each in asked]

    def strict_blit(*arguments):
        source, samples = describe(gl.GL_READ_FRAMEBUFFER, gl.GL_READ_FRAMEBUFFER_BINDING)
        target, _ = describe(gl.GL_DRAW_FRAMEBUFFER, gl.GL_DRAW_FRAMEBUFFER_BINDING)
        assert not samples or source == target
        targets.append(target)
        blit(*arguments)

    targets, blit, gl.glBlitFramebuffer = [], gl.glBlitFramebuffer, strict_blit
    renderer = seat.context.renderer
    usual, renderer.quality = renderer.quality, renderer.quality._replace(samples=4)
    seat.app.frame()
    renderer.quality = usual
    assert targets == [gl.GL_RGBA8, None]
    assert (gl.glGetError(), seat.context.warning) == (0, "")


def a_refused_call_is_reported(seat):
    from pyglet import gl

    gl.glBindFramebuffer(gl.GL_FRAMEBUFFER, 12345)
    seat.until(lambda: "invalid operation" in seat.context.warning)


def play_on_a_difficult_system():
    with serving(InputLog()) as server:
        seat = Seat()
        seat.app.join(Invite((HOST,), server.port, server.pin, PASSWORD))
        seat.until(lambda: seat.is_playing)
        the_connection_outlasts_a_held_window(seat, server)
        samples_are_resolved_only_into_their_own_format(seat)
        a_refused_call_is_reported(seat)
        seat.app.close()


@pytest.mark.usefixtures("display")
def test_a_held_window_and_a_strict_driver(capfd):
    in_process(play_on_a_difficult_system)
    assert capfd.readouterr().err.count("The graphics driver failed") == 1
