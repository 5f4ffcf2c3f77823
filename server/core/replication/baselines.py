"""One client's baselines: the update of each player that it has acknowledged, and who is shown.

Times are kept as ages in ticks, a byte each and column by column. With 128 clients this table is
walked 16,384 times a tick, and so it stays small enough for the processor's cache.
"""

from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.compiled.record import U8, Array, Record, array
from jetfall.shared.limits import MAX_PLAYERS

MAX_COPIES = 3  # how many snapshots in a row carry one change, on a lossy link
MAX_AGE = 255  # or never


class Baselines(Record):
    acked_age: Array[U8] = array(MAX_PLAYERS)  # of the newest player update acknowledged
    sent_ages: Array[U8] = array(MAX_COPIES * MAX_PLAYERS)  # a column for each, the newest first
    shown: Array[U8] = array(MAX_PLAYERS)  # 1 or 0, as the client is being told
    changed_age: Array[U8] = array(MAX_PLAYERS)  # since `shown` last changed
    visible_age: Array[U8] = array(MAX_PLAYERS)  # since a test last found it in sight or earshot


@kernel
def advance_ages(baselines: Baselines, ticks: int) -> None:
    for seat in range(MAX_PLAYERS):
        baselines.acked_age[seat] = min(baselines.acked_age[seat] + ticks, MAX_AGE)
        baselines.changed_age[seat] = min(baselines.changed_age[seat] + ticks, MAX_AGE)
        baselines.visible_age[seat] = min(baselines.visible_age[seat] + ticks, MAX_AGE)
    for place in range(len(baselines.sent_ages)):
        baselines.sent_ages[place] = min(baselines.sent_ages[place] + ticks, MAX_AGE)


@kernel
def sent_age(baselines: Baselines, seat: int, copy: int) -> int:
    return baselines.sent_ages[copy * MAX_PLAYERS + seat]


@kernel
def record_sent(baselines: Baselines, seat: int) -> None:
    for copy in range(MAX_COPIES - 1, 0, -1):
        baselines.sent_ages[copy * MAX_PLAYERS + seat] = sent_age(baselines, seat, copy - 1)
    baselines.sent_ages[seat] = 0
