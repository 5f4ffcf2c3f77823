"""Text from peers stays text."""

import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from jetfall.shared.util.text import clean_text


@pytest.mark.parametrize(
    "text",
    ["Zoë <b>", "玩家", "שלום", "नमस्ते", "\u0645\u06cc\u200c\u0631\u0648\u0645", "👩\u200d🚀"],
)
def test_any_script_stays(text):
    assert clean_text(text, 20) == text


@pytest.mark.parametrize(
    ("text", "cleaned"),
    [
        ("\x1b[31mred\x1b[0m", "red"),
        ("\x1b]0;title\x07a\x9b2J", "a"),
        ("a\r\nb\u2028c\0\x7f", "a b c"),
        ("a\u202eb\u2066c\u200b\ud800", "abc"),
        ("a" + "\u0301" * 99, "a" + "\u0301" * 8),
        ("  " + "x" * 999, "x" * 20),
    ],
    ids=["colour", "title", "controls", "bidi", "stacked marks", "long"],
)
def test_whatever_steers_a_display_goes(text, cleaned):
    assert clean_text(text, 20) == cleaned


@settings(derandomize=True, database=None)
@given(st.text(st.characters(exclude_categories=[])), st.integers(0, 30))
def test_clean_text_is_short_safe_and_stable(text, limit):
    cleaned = clean_text(text, limit)
    assert len(cleaned) <= limit
    assert not {"Cc", "Cs", "Zl", "Zp"} & set(map(unicodedata.category, cleaned))
    assert clean_text(cleaned, limit) == cleaned
