"""What a player types or pastes to join: `HOST[:PORT]`, or an invite.

An invite is `jetfall://HOST+HOST:PORT/PIN/PASSWORD`. It is safe unquoted in every shell, because
any other character is written as `_` and two hex digits for each of its UTF-8 bytes. A host that
ends in `_port` and a number has a port of its own, and one that ends in `_relay` and its port is a
relay.
"""

import base64
import hashlib
import ipaddress
import re
from dataclasses import dataclass, field, replace

from jetfall.shared.errors import BadInputError
from jetfall.shared.net.address import DEFAULT_PORT, Entropy
from jetfall.shared.util.text import clean_text

SCHEME = "jetfall://"
PIN_BYTES = 16
PASSWORD_CHARACTERS = 12
MAX_HOSTS = 16
MAX_ADDRESS_CHARACTERS = 4096
MAX_PORT = 65535
_MAX_ECHO_CHARACTERS = 80
_NO_PIN = "-"
# 32 characters, without i, l, o and u, which are misread.
_PASSWORD_ALPHABET = "0123456789abcdefghjkmnpqrstvwxyz"
_MADE_PASSWORD = re.compile(rf"(?:\s?[{_PASSWORD_ALPHABET}]){{{PASSWORD_CHARACTERS}}}(?![\w-])")
_WRAPPING = " \n\"'`<>\u2018\u2019\u201c\u201d\u00ab\u00bb"
_COMMAND = re.compile(r"^(?:\$ )?(?:jetfall|\./run) +join +", re.IGNORECASE)
_PASSWORD_OPTION = re.compile(r"""\s--password[ =] *(?:"([^"]*)"|'([^']*)'|([^\s`]+))""")
# With a shell's continuation mark before it, or the quotation marks of mail after it.
_LINE_BREAK = re.compile(r"(?: ?\\)?\n[> ]*")
_SCHEME = re.compile(SCHEME, re.IGNORECASE)
_UP_TO_PIN = re.compile(r"([\w.:+%-]+):([^/:]+)/([a-zA-Z2-7]{26}|-)")
_MAX_BREAKS_IN_PIN = 2  # with more, the words after a cut pin would be taken for its end
_WORD = re.compile(r"[a-zA-Z0-9_-]*")
_READS_AS_WORD = re.compile(r"(?=.*[aey])[a-z]{2,}")
_NEXT_LINE = re.compile(r"\n(?!--|- )[a-zA-Z0-9_-]")
_RUNS_ON = re.compile(r"[!#$%&*+./:;=?@\\^~]+[a-zA-Z0-9]|[\xc0-\u024f]")
_ESCAPED = re.compile(r"(?:[a-zA-Z0-9-]|_[0-9a-f]{2})*")
_DAMAGED = "the invite is cut short or damaged; copy the whole line again"
_UNCLEAR = "it is unclear where the invite ends; paste it alone, on one line"
_HOST_NAME = re.compile(r"(?!-)[\w-]{1,63}(?:\.[\w-]{1,63})*\.?")
_MARKED_HOST = re.compile(r"(.+)_(port|relay)([0-9]+)")
_PIN = re.compile(r"[a-zA-Z2-7]{26}")

Endpoint = tuple[str, int]  # a host's name or address, and a port


@dataclass(frozen=True)
class Invite:
    hosts: tuple[str, ...]
    port: int
    key_pin: bytes | None = None
    password: str = field(default="", repr=False)
    mapped: Endpoint | None = None  # a router's outside address, if its port is not `port`
    relay: Endpoint | None = None


def pin_of(public_key: bytes) -> bytes:
    """A short fingerprint of a server's public key."""
    return hashlib.sha256(public_key).digest()[:PIN_BYTES]


def make_password(entropy: Entropy) -> str:
    """60 random bits that are easy to read out."""
    alphabet = _PASSWORD_ALPHABET
    return "".join(alphabet[byte % len(alphabet)] for byte in entropy(PASSWORD_CHARACTERS))


def format_pin(pin: bytes) -> str:
    return base64.b32encode(pin).decode().rstrip("=").lower()


def parse_pin(text: str) -> bytes:
    if not _PIN.fullmatch(text):  # not repeated in the error: it may be an invite, with a password
        raise BadInputError("a pin is the 26 letters and digits that follow the port in an invite")
    return base64.b32decode(text + "======", casefold=True)


def format_invite(invite: Invite) -> str:
    routes = [
        f"{_escape(route[0], keep='.:')}_{mark}{route[1]}"
        for mark, route in (("port", invite.mapped), ("relay", invite.relay))
        if route
    ]
    plain = [_escape(host, keep=".:") for host in invite.hosts[: MAX_HOSTS - len(routes)]]
    hosts, pin = "+".join(plain + routes), format_pin(invite.key_pin or b"") or _NO_PIN
    password = f"/{_escape(invite.password)}" if invite.password else ""
    return f"{SCHEME}{hosts}:{invite.port}/{pin}{password}"


def has_invite(text: str) -> bool:
    """Whether the text holds the start of one, sound or not."""
    return bool(_SCHEME.search("".join(_tidied(text).split())))


def parse_address(text: str) -> Invite:
    """Finds an invite in any text. A bare address stands alone, or in a `join` command.

    Raises `BadInputError` if there is neither, or if the text can be read in two ways.
    """
    if len(text) > MAX_ADDRESS_CHARACTERS:
        raise BadInputError(f"an address has at most {MAX_ADDRESS_CHARACTERS} characters")
    text = _tidied(text)
    invite = _find_invite(text) if has_invite(text) else _parse_bare_address(text)
    if option := _PASSWORD_OPTION.search(text):
        return replace(invite, password="".join(option.groups(default="")))
    return invite


def parse_endpoint(text: str, default_port: int) -> Endpoint:
    """`HOST` or `HOST:PORT`, with an IPv6 host in brackets if there is a port."""
    text = text.strip(_WRAPPING)
    if bracketed := re.fullmatch(r"\[(.*)\](?::(.*))?", text):
        host, port = bracketed.groups()
    elif text.count(":") == 1:
        host, port = text.split(":")
    else:
        host, port = text, None
    return _check_host(host), default_port if port is None else _check_port(port)


def _tidied(text: str) -> str:
    lines = (clean_text(line, MAX_ADDRESS_CHARACTERS) for line in text.splitlines())
    return _LINE_BREAK.sub("\n", "\n".join(lines))


def _parse_bare_address(text: str) -> Invite:
    text = _COMMAND.sub("", text.strip(_WRAPPING))
    host, port = parse_endpoint(re.split(r"\s--", text)[0], DEFAULT_PORT)
    return Invite((host,), port)


def _find_invite(text: str) -> Invite:
    """Mail and terminals break lines anywhere. Up to the pin, the form shows what belongs."""
    places = [place for place, character in enumerate(text) if not character.isspace()]
    unbroken, found = "".join(text.split()), set()
    for scheme in _SCHEME.finditer(unbroken):
        if match := _UP_TO_PIN.match(unbroken, scheme.end()):
            start, end = places[scheme.start()], places[match.end() - 1] + 1
            if len(text[places[match.start(3)] : end].split()) > _MAX_BREAKS_IN_PIN + 1:
                raise BadInputError(_DAMAGED)
            password = _password_in(text[end:], is_emphasised=text[:start].endswith("_"))
            found.add(_checked(match[1], match[2], match[3], password))
    if len(found) > 1:
        raise BadInputError(f"the text holds {len(found)} different invites; paste only one")
    if not found:
        raise BadInputError(_DAMAGED)
    return found.pop()


def _password_in(rest: str, is_emphasised: bool) -> str:
    """`rest` is all that follows the pin. Only a password that we made has a known length."""
    slash = re.match(r"\n?/\n?| ?/(?= ?[a-z0-9])", rest)
    if not slash:
        if re.match("[a-zA-Z0-9]", rest):
            raise BadInputError(_DAMAGED)
        return ""
    rest = rest[slash.end() :]
    made = _MADE_PASSWORD.match(rest)
    if made and made[0].count(" ") <= 1 and not _RUNS_ON.match(rest, made.end()):
        pieces = made[0].split()
        if len(pieces) > 1 and _READS_AS_WORD.fullmatch(pieces[-1]):
            raise BadInputError(_UNCLEAR)  # or a chosen password and a word, by chance as long
        return "".join(pieces)
    word: str = _WORD.findall(rest)[0]
    if _NEXT_LINE.match(rest, len(word)) or _RUNS_ON.match(rest, len(word)):
        raise BadInputError(_UNCLEAR)
    word = word.rstrip("_") if is_emphasised else word
    if not _ESCAPED.fullmatch(word) or (not word and rest.strip()):
        raise BadInputError(_DAMAGED)
    return word


def _checked(hosts: str, port: str, pin: str, password: str) -> Invite:
    if hosts.count("+") >= MAX_HOSTS:
        raise BadInputError(f"an invite names at most {MAX_HOSTS} hosts")
    plain: list[str] = []
    marked: dict[str, Endpoint] = {}
    for entry in hosts.split("+"):
        route = _MARKED_HOST.fullmatch(entry)
        if route is None:
            plain.append(_check_host(_unescape(entry)))
        elif route[2] in marked:
            raise BadInputError(_DAMAGED)
        else:
            marked[route[2]] = _check_host(_unescape(route[1])), _check_port(route[3])
    if not plain or ("relay" in marked and pin == _NO_PIN):  # a relay knows a server by its pin
        raise BadInputError(_DAMAGED)
    login = None if pin == _NO_PIN else parse_pin(pin), _unescape(password)
    return Invite(tuple(plain), _check_port(port), *login, marked.get("port"), marked.get("relay"))


def _check_host(host: str) -> str:
    try:
        if ":" in host or re.fullmatch(r"[0-9.]+", host):
            ipaddress.ip_address(host)
            is_valid = host.isascii() and host.isprintable()
        else:
            is_valid = bool(_HOST_NAME.fullmatch(host) and host.encode("idna"))
    except ValueError:
        is_valid = False
    if not is_valid:
        # What follows a slash may be the password of a mangled invite.
        shown = clean_text(host.partition("/")[0], _MAX_ECHO_CHARACTERS)
        raise BadInputError(f"'{shown}' is not an address; give HOST, HOST:PORT or an invite")
    return host


def _check_port(text: str) -> int:
    if not re.fullmatch(r"[0-9]{1,5}", text) or not 0 < int(text) <= MAX_PORT:
        shown = clean_text(text.partition("/")[0], _MAX_ECHO_CHARACTERS)
        raise BadInputError(f"the port must be a number from 1 to {MAX_PORT}, not '{shown}'")
    return int(text)


def _escape(text: str, keep: str = "") -> str:
    unsafe = f"[^a-zA-Z0-9{keep}-]".encode()
    encoded = text.encode(errors="surrogatepass")
    return re.sub(unsafe, lambda match: b"_%02x" % ord(match[0]), encoded).decode()


def _unescape(text: str) -> str:
    encoded = re.sub(rb"_([0-9a-f]{2})", lambda match: bytes([int(match[1], 16)]), text.encode())
    try:
        return encoded.decode(errors="surrogatepass")
    except UnicodeDecodeError as error:
        raise BadInputError(_DAMAGED) from error
