"""A policy's weights as arrays, and as a versioned JSON file."""

from itertools import pairwise
from pathlib import Path
from typing import Annotated, TypeVar

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, Field, ValidationError

from jetfall.bots.policy.spaces import HIDDEN, LAYERS, Observation, Output, Policy
from jetfall.shared.errors import BadInputError
from jetfall.shared.util.files import check_version, errors_naming
from jetfall.shared.util.text import clean_text

POLICY_VERSION = 1
MAX_FILE_BYTES = 1_000_000  # a policy takes about a tenth of this
MAX_WEIGHT = 1e4  # so that no sum overflows
_MAX_MESSAGE_CHARS = 400
_BYTE_ORDER_MARK = b"\xef\xbb\xbf"
_OBSERVATION_NAMES = [observation.name.lower() for observation in Observation]
_OUTPUT_NAMES = [output.name.lower() for output in Output]

Float32Array = NDArray[np.float32]
Number = Annotated[float, Field(ge=-MAX_WEIGHT, le=MAX_WEIGHT, strict=True)]
Numbers = Annotated[list[Number], Field(max_length=HIDDEN * HIDDEN, fail_fast=True)]
Names = Annotated[list[str], Field(fail_fast=True)]


class FileHeader(BaseModel):
    format: str
    version: Annotated[int, Field(ge=1, strict=True)]


class _LayerFile(BaseModel):
    weights: Numbers
    biases: Numbers


class _PolicyFile(FileHeader):
    made_by: str = ""
    senses: Names
    heads: Names
    layers: Annotated[list[_LayerFile], Field(fail_fast=True)]


Versioned = TypeVar("Versioned", bound=FileHeader)


def layers_of(policy: Policy) -> list[tuple[Float32Array, Float32Array]]:
    """Views of each layer's weights, inputs by outputs, and of its biases."""
    return [
        (layer["weights"].reshape(HIDDEN, HIDDEN)[:inputs, :outputs], layer["biases"][:outputs])
        for layer, (inputs, outputs) in zip(
            policy.as_numpy()["layers"], pairwise(LAYERS), strict=True
        )
    ]


def untrained_policy(seed: int = 0) -> Policy:
    policy, rng = Policy(), np.random.default_rng(seed)
    for weights, _ in layers_of(policy):
        weights[:] = rng.normal(0.0, np.sqrt(2.0 / len(weights)), weights.shape)
    return policy


def policy_text(policy: Policy, made_by: str) -> str:
    layers = [
        _LayerFile(weights=_shortest(weights), biases=_shortest(biases))
        for weights, biases in layers_of(policy)
    ]
    return _PolicyFile(
        format="jetfall net",
        version=POLICY_VERSION,
        made_by=made_by,
        senses=_OBSERVATION_NAMES,
        heads=_OUTPUT_NAMES,
        layers=layers,
    ).model_dump_json()


def _shortest(values: Float32Array) -> list[float]:
    """With the fewest digits that give the same single-precision numbers."""
    return [float(str(value)) for value in values.flat]


def file_error(path: Path, cause: str) -> BadInputError:
    return BadInputError(clean_text(f"{path!s:.200}: {cause}", _MAX_MESSAGE_CHARS))


def read_versioned(path: Path, model: type[Versioned], kind: str, version: int) -> Versioned:
    """Read a small JSON file that says what kind it is, and of which version."""
    try:
        with path.open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1).removeprefix(_BYTE_ORDER_MARK)
    except (OSError, ValueError) as error:
        raise file_error(path, f"cannot read it: {getattr(error, 'strerror', error)}") from None
    if len(data) > MAX_FILE_BYTES - len(_BYTE_ORDER_MARK):
        raise file_error(path, f"a {kind} is under {MAX_FILE_BYTES:,} bytes")
    try:
        header = FileHeader.model_validate_json(data)
        if header.format != kind:
            raise file_error(path, f"it is not a {kind}")
        with errors_naming(path):
            check_version(header.version, version)
        return model.model_validate_json(data)
    except ValidationError as error:
        first = error.errors()[0]
        where = ".".join(map(str, first["loc"])) or "its text"
        raise file_error(path, f"it is not a sound {kind}: {where}: {first['msg']}") from None


def load_policy(path: Path) -> Policy:
    found, policy = read_versioned(path, _PolicyFile, "jetfall net", POLICY_VERSION), Policy()
    _check_names(path, "sense", found.senses, _OBSERVATION_NAMES)
    _check_names(path, "head", found.heads, _OUTPUT_NAMES)
    sizes = [(len(layer.weights), len(layer.biases)) for layer in found.layers]
    if sizes != [(weights.size, biases.size) for weights, biases in layers_of(policy)]:
        raise file_error(path, f"its layers must have {', '.join(map(str, LAYERS))} units")
    for (weights, biases), layer in zip(layers_of(policy), found.layers, strict=True):
        weights[:], biases[:] = np.reshape(layer.weights, weights.shape), layer.biases
    return policy


def _check_names(path: Path, kind: str, found: list[str], wanted: list[str]) -> None:
    for number, (has, needs) in enumerate(zip(found, wanted, strict=False), 1):
        if has != needs:
            raise file_error(
                path, f"its {kind} {number} is {has!r:.40}, not {needs!r}; train it again"
            )
    if len(found) != len(wanted):
        raise file_error(path, f"it has {len(found)} {kind}s, not {len(wanted)}; train it again")
