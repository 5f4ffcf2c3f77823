"""What a player types or pastes to join: `HOST[:PORT]`, or an invite.

An invite is `jetfall://HOST+HOST:PORT/PIN/PASSWORD`. It is safe unquoted in every shell, because
any other character is written as `_` and two hex digits for each of its UTF-8 bytes.
"""

import base64
import hashlib
import ipaddress
import re
from dataclasses import dataclass, field

from jetfall.shared.errors import BadInputError
from jetfall.shared.net.address import DEFAULT_PORT, Entropy
from jetfall.shared.text import clean_text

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
_WRAPPING = " \"'`<>\u2018\u2019\u201c\u201d\u00ab\u00bb"
_COMMAND = re.compile(r"^(?:\$ )?(?:jetfall|\./run) +join +", re.IGNORECASE)
_INVITE = re.compile(r"([^/]+):([^/:]+)/([a-zA-Z2-7]{26}|-)(?:/((?:[a-zA-Z0-9-]|_[0-9a-f]{2})*))?")
_HOST_NAME = re.compile(r"(?!-)[\w-]{1,63}(?:\.[\w-]{1,63})*\.?")


@dataclass(frozen=True)
class Invite:
    hosts: tuple[str, ...]
    port: int
    key_pin: bytes | None = None
    password: str = field(default="", repr=False)


def pin_of(public_key: bytes) -> bytes:
    """A short fingerprint of a server's public key."""
    return hashlib.sha256(public_key).digest()[:PIN_BYTES]


def make_password(entropy: Entropy) -> str:
    """60 random bits that are easy to read out."""
    alphabet = _PASSWORD_ALPHABET
    return "".join(alphabet[byte % len(alphabet)] for byte in entropy(PASSWORD_CHARACTERS))


def format_invite(invite: Invite) -> str:
    hosts = "+".join(_escape(host, keep=".:") for host in invite.hosts[:MAX_HOSTS])
    pin = base64.b32encode(invite.key_pin or b"").decode().rstrip("=").lower() or _NO_PIN
    password = f"/{_escape(invite.password)}" if invite.password else ""
    return f"{SCHEME}{hosts}:{invite.port}/{pin}{password}"


def parse_address(text: str) -> Invite:
    """Raises `BadInputError` for anything that is no address or invite."""
    if len(text) > MAX_ADDRESS_CHARACTERS:
        raise BadInputError(f"an address has at most {MAX_ADDRESS_CHARACTERS} characters")
    text = clean_text(text, MAX_ADDRESS_CHARACTERS).strip(_WRAPPING)
    text = _COMMAND.sub("", text).strip(_WRAPPING)
    if text.lower().startswith(SCHEME):
        # Mail and terminals break long lines, and sentences end in a full stop.
        return _parse_invite("".join(text[len(SCHEME) :].split()).rstrip(".,!" + _WRAPPING))
    if bracketed := re.fullmatch(r"\[(.*)\](?::(.*))?", text):
        host, port = bracketed.groups()
    elif text.count(":") == 1:
        host, port = text.split(":")
    else:
        host, port = text, None
    return Invite((_check_host(host),), DEFAULT_PORT if port is None else _check_port(port))


def _parse_invite(text: str) -> Invite:
    match = _INVITE.fullmatch(text)
    if match is None:
        raise BadInputError("the invite is cut short or damaged; copy the whole line again")
    hosts, port, pin, password = match.groups(default="")
    if hosts.count("+") >= MAX_HOSTS:
        raise BadInputError(f"an invite names at most {MAX_HOSTS} hosts")
    return Invite(
        tuple(_check_host(_unescape(host)) for host in hosts.split("+")),
        _check_port(port),
        None if pin == _NO_PIN else base64.b32decode(pin + "======", casefold=True),
        _unescape(password),
    )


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
        raise BadInputError("the invite is damaged; copy the whole line again") from error
