"""All that a release reads from a folder of recordings, as plain data to compare.

To keep a release's recordings as a fixture, run this file with that release:

    python -m tests.support.readings FOLDER > FOLDER/readings.json
"""

import hashlib
import json
import sys
from collections import Counter
from pathlib import Path

import numpy as np

from jetfall.shared.recording.notes import write_notes
from jetfall.shared.recording.reader import Recording
from jetfall.shared.recording.rows import EVENTS, KINDS


def _digest(arrays):
    values = np.concatenate([np.ravel(each) for each in arrays]).astype("<f8")
    return hashlib.sha256(values.tobytes()).hexdigest()[:12]


def _number_details_as_stored(events, stored):
    """By their words, since a new weapon moves the number that `impact` is read as."""
    for row, (kind, detail) in enumerate(zip(events["kind"], events["detail"], strict=True)):
        if words := EVENTS[KINDS[kind]]:
            events["detail"][row] = stored[KINDS[kind]].index(words[detail])


def reading_of(path):
    with Recording(path) as recording:
        chunks, head = list(recording.chunks()), recording.header
        events = Counter(
            f"{KINDS[kind]} {(EVENTS[KINDS[kind]] or [''])[detail]}".strip()
            for chunk in chunks
            for kind, detail in zip(chunk.events["kind"], chunk.events["detail"], strict=True)
        )
        for chunk in chunks:
            _number_details_as_stored(chunk.events, head.event_details)
        columns = {
            f"{table}.{name}": _digest(getattr(chunk, table)[name] for chunk in chunks)
            for table, stored in head.tables.items()
            for name, *_ in stored
        }
        reading = {
            "head": [head.release, head.rules, head.started_at, head.server, head.map],
            "flaw": recording.defect,
            "stretches": recording.segments(),
            "heights": _digest([np.nan_to_num(recording.game_map.heights)]),
            "columns": columns,
            "events": events,
            "notes": [[kind.title(), fields] for kind, fields in write_notes(recording.notes)],
            "bookmarks": [(mark.tick, mark.name, mark.text) for mark in recording.bookmarks()],
        }
    return json.loads(json.dumps(reading))


if __name__ == "__main__":
    paths = sorted(Path(sys.argv[1]).glob("*.jfr"))
    print(json.dumps({path.name: reading_of(path) for path in paths}))
