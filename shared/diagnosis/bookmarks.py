"""The view logs in a recording."""

from jetfall.shared.diagnosis.classifier import Classifier, Diagnosis
from jetfall.shared.diagnosis.view_log import ViewLog, unpack_view
from jetfall.shared.recording.notes import BookmarkNote
from jetfall.shared.recording.reader import Recording


def view_of(recording: Recording, mark: BookmarkNote) -> ViewLog | None:
    packed = recording.packed_view(mark)
    with recording.naming_errors():
        return None if packed is None else unpack_view(packed)


def diagnose_bookmark(recording: Recording, mark: BookmarkNote) -> Diagnosis | None:
    """None if the client sent no view."""
    log = view_of(recording, mark)
    return Classifier(log).bookmark() if log else None
