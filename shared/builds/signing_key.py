"""The key of whoever makes kits. Their kits run whatever it signs."""

from pathlib import Path

from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from jetfall.shared.errors import BadInputError
from jetfall.shared.util.files import locked, save_bytes
from jetfall.shared.util.folders import home_folder


def signing_key_path(home: Path | None = None) -> Path:
    return (home or home_folder()) / "kit-key.pem"


def load_signing_key(home: Path | None = None) -> Ed25519PrivateKey:
    """Made on first use."""
    path = signing_key_path(home)
    try:
        if not path.exists():
            _create(path)
        key = serialization.load_pem_private_key(path.read_bytes(), None)
    except OSError as error:
        raise BadInputError(f"cannot read {path}: {error.strerror}") from None
    except (ValueError, TypeError, UnsupportedAlgorithm):
        key = None
    if not isinstance(key, Ed25519PrivateKey):
        raise BadInputError(f"{path} is damaged; restore it, or delete it and make new kits")
    return key


def _create(path: Path) -> None:
    pem = Ed25519PrivateKey.generate().private_bytes(
        serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    with locked(path):  # so that kits that are made at the same time agree on one key
        if not path.exists():
            save_bytes(path, pem, is_private=True)
