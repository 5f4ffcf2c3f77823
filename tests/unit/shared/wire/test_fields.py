from jetfall.shared.sim.state import Pawn
from jetfall.shared.wire.fields import GROUPS, slots_of
from jetfall.shared.wire.records import LocalState
from tests.support.protocol_tables import PAGE, refreshed


def test_every_part_of_a_pawn_is_on_the_wire():
    """A field that was predicted but not sent would make prediction drift."""
    paths = [
        field.path for record, fields in GROUPS.values() if record is LocalState for field in fields
    ]
    paths += ["pawn.body.position", "pawn.body.velocity"]
    sent = {slot for path in paths for slot in slots_of(LocalState, path)}
    assert len(slots_of(LocalState, "pawn")) == Pawn.dtype.itemsize // 8
    assert set(slots_of(LocalState, "pawn")) <= sent


def test_the_protocol_page_has_the_present_tables():
    page = PAGE.read_text(encoding="utf-8")
    assert page == refreshed(page), "run: python -m tests.support.protocol_tables"
