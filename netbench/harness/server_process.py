"""A run's server in a process of its own, on loopback, with the ground truth in shared memory."""

import ctypes
import gc
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from multiprocessing.connection import Connection
from typing import Any, Self

from jetfall.netbench.harness.run_config import RunConfig
from jetfall.netbench.metrics.ground_truth import GroundTruth, GroundTruthRecorder
from jetfall.server.core.core import ServerCore
from jetfall.server.reachability.relay_registration import register
from jetfall.server.udp import UdpServer, clock
from jetfall.shared.compiled.kernel import prepare_entries
from jetfall.shared.errors import BadInputError, RunFailedError
from jetfall.shared.net.handshake.noise import KeyPair
from jetfall.shared.net.invite import Endpoint, Invite, make_password, pin_of
from jetfall.shared.util.event_loop import run_loop
from jetfall.shared.util.process_lifetime import end_with_parent
from jetfall.shared.util.sockets import bind

Findings = Callable[[], dict[str, Any]]
Inspection = Callable[[ServerCore], Findings]
"""Runs where the server does, so it must be picklable. Its findings join the metrics."""

_EXIT_WAIT_S = 5.0


def inspect_nothing(core: ServerCore) -> Findings:
    return dict


class ServerProcess:
    def __init__(
        self, config: RunConfig, inspection: Inspection, key: bytes, relay: Endpoint | None
    ) -> None:
        context = multiprocessing.get_context("spawn")  # the one way that every system has
        memory = context.RawArray(ctypes.c_uint8, ctypes.sizeof(GroundTruth))
        self.truth = GroundTruth.from_buffer(memory)
        password = make_password(os.urandom)
        self._pipe, theirs = context.Pipe()
        arguments = (config, inspection, (key, password, relay), memory, theirs)
        self._process = context.Process(target=_serve, args=arguments, daemon=True)
        self._process.start()
        theirs.close()
        (host, port), self.maps = self._receive()
        self.invite = Invite((host,), port, pin_of(KeyPair(key).public), password, relay=relay)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._pipe.close()
        self._process.join(_EXIT_WAIT_S)
        self._process.kill()

    def start_ticking(self) -> None:
        self._pipe.send(None)

    def check(self) -> None:
        if self._process.exitcode:
            raise RunFailedError(f"the server process died, with status {self._process.exitcode}")

    def metrics(self) -> dict[str, Any]:
        if not self._pipe.poll(_EXIT_WAIT_S):
            raise RunFailedError("the server fell too far behind the clock to finish the run")
        return dict(self._receive())

    def _receive(self) -> Any:
        try:
            message = self._pipe.recv()
        except (EOFError, OSError) as error:
            raise RunFailedError("the server process died") from error
        if isinstance(message, BadInputError):
            raise message
        return message


def _serve(
    config: RunConfig,
    inspection: Inspection,
    access: tuple[bytes, str, Endpoint | None],
    memory: Any,
    pipe: Connection,
) -> None:
    key, password, relay = access
    end_with_parent()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent hears it, and closes the pipe
    try:
        settings = replace(config.settings(), password=password)
        bound = bind("127.0.0.1", 0)
    except BadInputError as error:
        pipe.send(error)
        return
    prepare_entries()
    core = ServerCore(settings, key, os.urandom, clock())
    config.rotate_variants(core)
    server = UdpServer(core, bound)
    if relay:
        register(server, bound, relay, key, bound.getsockname()[1])
    GroundTruthRecorder(core, GroundTruth.from_buffer(memory))
    findings = inspection(core)
    with suppress(EOFError, ConnectionError):
        pipe.send((bound.getsockname(), {stage.hash: stage.packed for stage in settings.stages}))
        pipe.recv()
        threading.Thread(target=_stop_with_parent, args=(pipe, server), daemon=True).start()
        gc.freeze()  # as `serve` does
        run_loop(server.run(config.ticks))
        pipe.send(server.summary() | findings())


def _stop_with_parent(pipe: Connection, server: UdpServer) -> None:
    with suppress(EOFError, OSError):
        pipe.recv()
    server.stop("the benchmark stopped")
