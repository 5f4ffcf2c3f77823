"""What one client knows of each other player.

Times are kept as ages in ticks, a byte each and column by column. With 128 clients this table is
walked 16,384 times a tick, and so it stays small enough for the processor's cache.
"""

from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.compiled.record import F32, U8, Array, Record, array
from jetfall.shared.limits import MAX_PLAYERS

MAX_COPIES = 3  # how many snapshots in a row carry one change, on a lossy link
LONG_AGO = 255  # or never


class Knowledge(Record):
    acked_age: Array[U8] = array(MAX_PLAYERS)  # of the newest sighting acknowledged
    sent_ages: Array[U8] = array(MAX_COPIES * MAX_PLAYERS)  # a column for each, the newest first
    shown: Array[U8] = array(MAX_PLAYERS)  # 1 or 0, as the client is being told
    changed_age: Array[U8] = array(MAX_PLAYERS)  # since `shown` last changed
    sensed_age: Array[U8] = array(MAX_PLAYERS)  # since a test last found it in sight or earshot
    ridge_share: Array[F32] = array(MAX_PLAYERS)  # how far along the sightline a ridge last hid it


@kernel
def let_age(knowledge: Knowledge, ticks: int) -> None:
    for seat in range(MAX_PLAYERS):
        knowledge.acked_age[seat] = min(knowledge.acked_age[seat] + ticks, LONG_AGO)
        knowledge.changed_age[seat] = min(knowledge.changed_age[seat] + ticks, LONG_AGO)
        knowledge.sensed_age[seat] = min(knowledge.sensed_age[seat] + ticks, LONG_AGO)
    for place in range(len(knowledge.sent_ages)):
        knowledge.sent_ages[place] = min(knowledge.sent_ages[place] + ticks, LONG_AGO)


@kernel
def sent_age(knowledge: Knowledge, seat: int, copy: int) -> int:
    return knowledge.sent_ages[copy * MAX_PLAYERS + seat]


@kernel
def note_sent(knowledge: Knowledge, seat: int) -> None:
    for copy in range(MAX_COPIES - 1, 0, -1):
        knowledge.sent_ages[copy * MAX_PLAYERS + seat] = sent_age(knowledge, seat, copy - 1)
    knowledge.sent_ages[seat] = 0
