"""The tables of docs/protocol.md. `python -m tests.support.protocol_tables` rewrites them."""

import re
from pathlib import Path

from jetfall.shared.wire import messages
from jetfall.shared.wire.fields import GROUPS, slots_of

PAGE = Path(__file__).parents[2] / "docs" / "protocol.md"


def _fields():
    rows = ["| Group | Field | Order | Steps per unit | Range |", "|---|---|---|---|---|"]
    for group, (record, fields) in GROUPS.items():
        for field in fields:
            items = len(slots_of(record, field.path))
            name = f"`{field.path}`" + (f" \N{MULTIPLICATION SIGN}{items}" if items > 1 else "")
            high = "2^40" if field.high == 2**40 else field.high
            numbers = f"{field.order} | {field.steps or 1:g} | {field.low} to {high}"
            rows.append(f"| `{group.name}` | {name} | {numbers} |")
    return rows


def _messages():
    rows = ["| From | Name | Fields |", "|---|---|---|"]
    senders = {"server": messages.FROM_SERVER, "client": messages.FROM_CLIENT}
    senders["a row in a list"] = [
        kind for name, kind in vars(messages).items() if name[-3:] == "Row"
    ]
    for sender, kinds in senders.items():
        rows += [f"| {sender} | `{kind.__name__}` | {', '.join(kind._fields)} |" for kind in kinds]
    return rows


def refreshed(page):
    for name, rows in (("fields", _fields()), ("messages", _messages())):
        table = "\n".join([f"<!-- {name} -->", *rows, f"<!-- /{name} -->"])
        page = re.sub(f"<!-- {name} -->.*<!-- /{name} -->", table, page, flags=re.DOTALL)
    return page


if __name__ == "__main__":
    PAGE.write_text(refreshed(PAGE.read_text(encoding="utf-8")), encoding="utf-8")
