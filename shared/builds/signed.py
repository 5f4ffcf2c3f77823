"""A signed build: a manifest, the Ed25519 signature of its bytes, and the zip that it describes.

Old kits read this format, so fields may be added to the manifest, and none may change.
"""

import hashlib
import hmac
import io
import json
import time
import zipfile
from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields
from pathlib import Path
from typing import Self

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey

from jetfall.shared.builds.bytecode import module_name, pack_bytecode
from jetfall.shared.builds.bytecode_importer import BYTECODE_FILE
from jetfall.shared.builds.syntax import canonical_form
from jetfall.shared.builds.version import ROOT, digest_of, read_files, version_of
from jetfall.shared.errors import BadInputError, RunFailedError
from jetfall.shared.util.files import check_version

FORMAT_VERSION = 1
UPDATE_SERVICE = "update/1"  # named in a connect request, in place of the game's version
ASK_FOR_ARCHIVE = "archive"
MAX_ARCHIVE_BYTES = 8_000_000  # within one reliable message
_SIGNED_AS = b"Jetfall build\0"
_CLIENT_FOLDERS = ("cli/", "client/", "shared/")
_FILE_NAMES = ("manifest.json", "manifest.sig", "build.zip")


class UpdateError(RunFailedError):
    """An update was refused or failed, and nothing was changed. The text is for the player."""


@dataclass(frozen=True)
class Manifest:
    version: str
    changed_at_ns: int  # when a file of the build was last changed, which orders builds
    libraries: list[str]  # the requirements that a kit must have been made with
    client_digest: str  # of what a player runs, apart from comments
    archive_bytes: int
    archive_sha256: str

    @classmethod
    def parse(cls, packed: bytes) -> Self:
        stored = json.loads(packed)
        check_version(stored["format"], FORMAT_VERSION)
        return cls(**{field.name: stored[field.name] for field in fields(cls)})


@dataclass(frozen=True)
class SignedBuild:
    packed_manifest: bytes
    signature: bytes
    archive: bytes

    @property
    def manifest(self) -> Manifest:
        return Manifest.parse(self.packed_manifest)

    @classmethod
    def read(cls, folder: Path) -> Self:
        return cls(*((folder / name).read_bytes() for name in _FILE_NAMES))

    def unpack(self, folder: Path) -> None:
        """Python can import the game from `folder`, and `read` finds this build there."""
        with zipfile.ZipFile(io.BytesIO(self.archive)) as archive:
            archive.extractall(folder)
            names = (name for name in archive.namelist() if name.endswith(".py"))
            bytecode = pack_bytecode((module_name(n), n, archive.read(n)) for n in names)
        (folder / BYTECODE_FILE).write_bytes(bytecode)
        parts = (self.packed_manifest, self.signature, self.archive)
        for name, data in zip(_FILE_NAMES, parts, strict=True):
            (folder / name).write_bytes(data)


def read_manifest(folder: Path) -> Manifest:
    return Manifest.parse((folder / _FILE_NAMES[0]).read_bytes())


def sign_build(key: Ed25519PrivateKey, libraries: list[str], root: Path = ROOT) -> SignedBuild:
    files = read_files(root)
    version = version_of(files)
    archive = _archive(files, version)
    if len(archive) > MAX_ARCHIVE_BYTES:
        raise BadInputError(
            f"this build packs to {len(archive):,} bytes, and the limit is {MAX_ARCHIVE_BYTES:,}"
        )
    newest = max((root / name).stat().st_mtime_ns for name in files)
    manifest = Manifest(
        version=version,
        changed_at_ns=min(newest, time.time_ns()),  # a wrong date must not outrank later builds
        libraries=libraries,
        client_digest=_client_digest(files),
        archive_bytes=len(archive),
        archive_sha256=hashlib.sha256(archive).hexdigest(),
    )
    packed = json.dumps({"format": FORMAT_VERSION, **asdict(manifest)}, indent=1).encode()
    return SignedBuild(packed, key.sign(_SIGNED_AS + packed), archive)


def verify_manifest(maker_key: bytes, packed: bytes, signature: bytes) -> Manifest:
    """Nothing is parsed before the signature has passed."""
    try:
        Ed25519PublicKey.from_public_bytes(maker_key).verify(signature, _SIGNED_AS + packed)
        return Manifest.parse(packed)
    except InvalidSignature:
        raise UpdateError(
            "The server's build is not signed by whoever made your kit, so it was refused. "
            "If you trust this host, ask for a kit of theirs."
        ) from None
    except BadInputError:
        raise UpdateError("This kit is too old to be updated. Ask for a new kit.") from None


def verify_archive(manifest: Manifest, archive: bytes) -> None:
    if hashlib.sha256(archive).hexdigest() != manifest.archive_sha256:
        raise UpdateError("The update arrived cut off or damaged, so it was refused.")


def proof_of_kit(maker_key: bytes, server_key: bytes) -> bytes:
    """Only kits hold the maker's public key, so even an open server gives its code to no others."""
    return hmac.digest(maker_key, server_key, "sha256")


def _archive(files: Mapping[str, bytes], version: str) -> bytes:
    """Laid out as pip would install it."""
    entries = {f"jetfall/{name}": data for name, data in sorted(files.items())}
    metadata = f"Metadata-Version: 2.1\nName: jetfall\nVersion: {version}\n"
    entries[f"jetfall-{version}.dist-info/METADATA"] = metadata.encode()
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, data in entries.items():
            archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)
    return packed.getvalue()


def _client_digest(files: Mapping[str, bytes]) -> str:
    forms = {name: data for name, data in files.items() if name.startswith(_CLIENT_FOLDERS)}
    for name, data in forms.items():
        try:
            forms[name] = canonical_form(data).encode() if name.endswith(".py") else data
        except SyntaxError as error:
            raise BadInputError(f"{name}, line {error.lineno}: {error.msg}") from None
    return digest_of(forms)
