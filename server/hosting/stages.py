"""Loads each map once for all the matches that play it, and keeps it while any does."""

import inspect
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Generic, TypeVar
from weakref import WeakValueDictionary

import numpy as np
from numpy.typing import NDArray

from jetfall.bots.nav.bake import NavData
from jetfall.server.core.stage import Stage, load_stage
from jetfall.server.hosting.worker import call_in_worker
from jetfall.server.map_rotation import check_maps
from jetfall.shared.compiled.import_digest import digest_with_imports
from jetfall.shared.compiled.record import Record
from jetfall.shared.errors import BadInputError
from jetfall.shared.maps.catalog import BUILT_IN

AnyRecord = TypeVar("AnyRecord", bound=Record)
Result = TypeVar("Result")

_PAGE_BYTES = 4096


class StageCache:
    """Call it from the loop's thread. One thread of its own does the loading."""

    def __init__(self) -> None:
        # Loading holds the GIL for long enough to delay a crowd of matches. A worker process
        # does not, but takes a second and its own copy of the libraries.
        self.uses_worker = False
        self._thread = ThreadPoolExecutor(1, "maps")
        self._by_hash: WeakValueDictionary[str, Stage] = WeakValueDictionary()
        self._by_spec: WeakValueDictionary[str, Stage] = WeakValueDictionary()
        self._loading: dict[str, Future[Stage]] = {}
        self._files: dict[str, Future[Stage]] | None = None
        self._sources = _sources_digest()

    def load(self, spec: str) -> Future[Stage]:
        """Others may wait for the same future, so do not cancel it."""
        if stage := self._by_spec.get(spec):
            return _finished(stage)
        if not (coming := self._loading.get(spec) or (self._files or {}).get(spec)):
            coming = self._loading[spec] = self._thread.submit(self._load, spec)
            coming.add_done_callback(lambda _: self._loading.pop(spec))
        if self._files is not None:
            self._files[spec] = coming
        return coming

    def check(self, specs: Sequence[str]) -> Future[None]:
        unsure = [spec for spec in specs if spec not in BUILT_IN]
        if not unsure:  # it need not wait behind another match's map
            return _finished(None)
        if self.uses_worker:
            return self._thread.submit(call_in_worker, check_maps, unsure)
        return self._thread.submit(check_maps, unsure)

    @contextmanager
    def reading_files_once(self) -> Iterator[None]:
        """At other times a map's file is read again for each request, as it may have changed."""
        self._files = {}
        try:
            yield
        finally:
            self._files = None

    def close(self) -> None:
        self._thread.shutdown(wait=False, cancel_futures=True)

    def _load(self, spec: str) -> Stage:
        if self.uses_worker:
            stage = call_in_worker(_load_to_send, spec, self._sources).unpack()
        else:
            stage = load_stage(spec)
        stage = self._by_hash.setdefault(stage.hash, stage)
        if spec in BUILT_IN or spec.startswith("random:"):
            self._by_spec[spec] = stage
        return stage


def _finished(result: Result) -> Future[Result]:
    future: Future[Result] = Future()
    future.set_result(result)
    return future


class _SparseRecord(Generic[AnyRecord]):
    """Only the pages in use. A stage's records are sized for the largest map, and mostly zeros."""

    def __init__(self, record: AnyRecord) -> None:
        pages, rest = _pages_of(record)
        self._kind, self._used = type(record), pages.any(axis=1)
        self._pages, self._rest = pages[self._used], rest.copy()

    def unpack(self) -> AnyRecord:
        pages, rest = _pages_of(record := self._kind())
        pages[self._used], rest[:] = self._pages, self._rest
        return record


class _SentStage:
    def __init__(self, stage: Stage) -> None:
        self._arena, self._fields = _SparseRecord(stage.arena), _SparseRecord(stage.nav.flow_fields)
        self._map, self._lanes = stage.game_map, stage.nav.lanes
        self._packed, self._hash = stage.packed, stage.hash

    def unpack(self) -> Stage:
        nav = NavData(self._arena.unpack(), self._fields.unpack(), self._lanes)
        return Stage(self._map, nav.arena, nav, self._packed, self._hash)


def _pages_of(record: Record) -> tuple[NDArray[np.uint8], NDArray[np.uint8]]:
    data = np.frombuffer(memoryview(record), np.uint8)
    whole = len(data) - len(data) % _PAGE_BYTES
    return data[:whole].reshape(-1, _PAGE_BYTES), data[whole:]


def _load_to_send(spec: str, sources: str) -> _SentStage:
    if sources != _sources_digest():  # its records might not be those that the server reads
        raise BadInputError("Jetfall's files have changed; restart the server to load a new map")
    return _SentStage(load_stage(spec))


def _sources_digest() -> str:
    return digest_with_imports(Path(inspect.getfile(Stage)))
