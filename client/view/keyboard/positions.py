"""The keys whose meaning depends on the layout or on Num Lock, by hardware code.

Each is named after what it types on a US keyboard. Any other key goes by its function, so a
Caps Lock that the player has made into Escape is Escape.
"""

_ROWS = (
    # The first key's PC scan code, the keys' names, and their macOS key codes.
    (0x02, "_1 _2 _3 _4 _5 _6 _7 _8 _9 _0 MINUS EQUAL", "12 13 14 15 17 16 1a 1c 19 1d 1b 18"),
    (0x10, "Q W E R T Y U I O P BRACKETLEFT BRACKETRIGHT", "0c 0d 0e 0f 11 10 20 22 1f 23 21 1e"),
    (0x1E, "A S D F G H J K L SEMICOLON APOSTROPHE GRAVE", "00 01 02 03 05 04 26 28 25 29 27 32"),
    (0x2B, "BACKSLASH Z X C V B N M COMMA PERIOD SLASH", "2a 06 07 08 09 0b 2d 2e 2b 2f 2c"),
    (0x47, "NUM_7 NUM_8 NUM_9 NUM_SUBTRACT NUM_4 NUM_5 NUM_6", "59 5b 5c 4e 56 57 58"),
    (0x4E, "NUM_ADD NUM_1 NUM_2 NUM_3 NUM_0 NUM_DECIMAL", "45 53 54 55 52 41"),
    (0x56, "LESS", "0a"),  # the extra key of ISO keyboards
)
_X11_OFFSET = 8

_SCAN_CODES = {
    code: name for first, names, _ in _ROWS for code, name in enumerate(names.split(), first)
}
# RO and YEN are the extra keys of Brazilian and Japanese keyboards.
WINDOWS = _SCAN_CODES | {0x73: "RO", 0x7D: "YEN"}
X11 = {code + _X11_OFFSET: name for code, name in _SCAN_CODES.items()} | {97: "RO", 132: "YEN"}
MACOS = {
    int(code, 16): name
    for _, names, codes in _ROWS
    for name, code in zip(names.split(), codes.split(), strict=True)
} | {0x5E: "RO", 0x5D: "YEN"}
