"""A policy's weights as arrays, and as a versioned JSON file."""

from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from typing import Annotated, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, Field, ValidationError

from jetfall.bots.agent.spaces import AIMED_HEADS, CHOICES, MOVEMENT_HEADS, SENSE_NAMES, Head
from jetfall.bots.policy.spaces import (
    ADJUSTER_WIDTHS,
    BLOCK,
    LAYERS,
    MAX_HIDDEN,
    MAX_INPUTS,
    Observation,
    Output,
    Policy,
    PolicyKind,
)
from jetfall.bots.wingman.actions import JUMP_NAMES, MOVE_NAMES
from jetfall.bots.wingman.observations import OBSERVATION_NAMES
from jetfall.shared.errors import BadInputError
from jetfall.shared.util.files import check_version, errors_naming
from jetfall.shared.util.text import clean_text

POLICY_VERSION = 2
MAX_FILE_BYTES = 1_000_000  # a policy takes about a third of this
MAX_WEIGHT = 1e4  # so that no sum overflows
_MAX_MESSAGE_CHARS = 400
_BYTE_ORDER_MARK = b"\xef\xbb\xbf"


class PolicySpaces(NamedTuple):
    """The names of all that a kind of policy may observe, and of its outputs, in order."""

    senses: Sequence[str]
    heads: Sequence[str]


def _choice_names(heads: int) -> list[str]:
    return [f"{head.name.lower()}_{name}" for head in list(Head)[:heads] for name in CHOICES[head]]


SPACES = {
    PolicyKind.ADJUSTER: PolicySpaces(
        [each.name.lower() for each in Observation], [each.name.lower() for each in Output]
    ),
    PolicyKind.PILOT: PolicySpaces(SENSE_NAMES, _choice_names(MOVEMENT_HEADS)),
    PolicyKind.DUELLIST: PolicySpaces(SENSE_NAMES, _choice_names(AIMED_HEADS)),
    PolicyKind.FORMATION: PolicySpaces(OBSERVATION_NAMES, (*MOVE_NAMES, *JUMP_NAMES)),
}
_KINDS = {kind.name.lower(): kind for kind in PolicyKind}

Float32Array = NDArray[np.float32]
Number = Annotated[float, Field(ge=-MAX_WEIGHT, le=MAX_WEIGHT, strict=True)]
Numbers = Annotated[list[Number], Field(max_length=MAX_INPUTS * MAX_HIDDEN, fail_fast=True)]
Names = Annotated[list[str], Field(fail_fast=True)]


class FileHeader(BaseModel):
    format: str
    version: Annotated[int, Field(ge=1, strict=True)]


class _LayerFile(BaseModel):
    weights: Numbers
    biases: Numbers


class _PolicyFile(FileHeader):
    made_by: str = ""
    kind: str = "adjuster"  # the only kind in version 1
    senses: Names
    heads: Names
    layers: Annotated[list[_LayerFile], Field(fail_fast=True)]


Versioned = TypeVar("Versioned", bound=FileHeader)


def new_policy(kind: PolicyKind, inputs: Sequence[int], hidden: Sequence[int]) -> Policy:
    """All its weights are zero. `inputs` indexes the observations of its kind."""
    policy = Policy(kind=kind)
    view = policy.as_numpy()
    view["widths"] = len(inputs), *hidden, len(SPACES[kind].heads)
    view["inputs"][: len(inputs)] = inputs
    return policy


def blank_adjuster() -> Policy:
    return new_policy(PolicyKind.ADJUSTER, range(len(Observation)), ADJUSTER_WIDTHS[1:-1])


def layers_of(policy: Policy) -> list[tuple[Float32Array, Float32Array]]:
    """Views of each layer's weights, inputs by outputs, and of its biases."""
    rest, layers = policy.as_numpy()["weights"], []
    for inputs, outputs in pairwise(policy.widths):
        size = (1 + inputs) * -(-outputs // BLOCK) * BLOCK
        rows, rest = rest[:size].reshape(1 + inputs, -1)[:, :outputs], rest[size:]
        layers.append((rows[1:], rows[0]))
    return layers


def untrained_policy(seed: int = 0) -> Policy:
    policy, rng = blank_adjuster(), np.random.default_rng(seed)
    for weights, _ in layers_of(policy):
        weights[:] = rng.normal(0.0, np.sqrt(2.0 / len(weights)), weights.shape)
    return policy


def policy_text(policy: Policy, made_by: str) -> str:
    kind = PolicyKind(policy.kind)
    layers = [
        _LayerFile(weights=_shortest(weights), biases=_shortest(biases))
        for weights, biases in layers_of(policy)
    ]
    return _PolicyFile(
        format="jetfall net",
        version=POLICY_VERSION,
        made_by=made_by,
        kind=kind.name.lower(),
        senses=[SPACES[kind].senses[index] for index in list(policy.inputs)[: policy.widths[0]]],
        heads=list(SPACES[kind].heads),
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
    """Observations and outputs go by name, so a file still plays when the game gains a weapon."""
    found = read_versioned(path, _PolicyFile, "jetfall net", POLICY_VERSION)
    if found.kind not in _KINDS:
        raise file_error(path, f"its kind must be {', '.join(_KINDS)}, not {found.kind!r:.40}")
    kind = _KINDS[found.kind]
    if kind == PolicyKind.ADJUSTER:
        _check_names(path, "sense", found.senses, SPACES[kind].senses)
        _check_names(path, "head", found.heads, SPACES[kind].heads)
    inputs = _indexes(path, "sense", found.senses, SPACES[kind].senses)
    outputs = _indexes(path, "head", found.heads, SPACES[kind].heads)
    policy = new_policy(kind, inputs, _hidden_widths(path, found))
    layers = layers_of(policy)
    layers[-1][1][:] = -MAX_WEIGHT  # a choice that the file does not name is never made
    for (weights, biases), layer in zip(layers, found.layers, strict=True):
        units = outputs if layer is found.layers[-1] else list(range(len(biases)))
        weights[:, units] = np.reshape(layer.weights, (len(weights), len(units)))
        biases[units] = layer.biases
    return policy


def _indexes(path: Path, what: str, found: list[str], known: Sequence[str]) -> list[int]:
    if not 0 < len(set(found)) == len(found) <= MAX_INPUTS:
        raise file_error(path, f"it must name 1 to {MAX_INPUTS} {what}s, and each only once")
    if unknown := [name for name in found if name not in known]:
        raise file_error(path, f"this release has no {what} {unknown[0]!r:.40}; train it again")
    return [known.index(name) for name in found]


def _hidden_widths(path: Path, found: _PolicyFile) -> list[int]:
    hidden = [len(layer.biases) for layer in found.layers[:-1]]
    widths = [len(found.senses), *hidden, len(found.heads)]
    sizes = [(len(layer.weights), len(layer.biases)) for layer in found.layers]
    fits = len(sizes) == LAYERS and all(0 < width <= MAX_HIDDEN for width in hidden)
    if not fits or sizes != [(inputs * outputs, outputs) for inputs, outputs in pairwise(widths)]:
        shape = f"{widths[0]} inputs, twice 1 to {MAX_HIDDEN} hidden units, {widths[-1]} outputs"
        raise file_error(path, f"its layers must have {shape}")
    return hidden


def _check_names(path: Path, kind: str, found: list[str], wanted: Sequence[str]) -> None:
    for number, (has, needs) in enumerate(zip(found, wanted, strict=False), 1):
        if has != needs:
            raise file_error(
                path, f"its {kind} {number} is {has!r:.40}, not {needs!r}; train it again"
            )
    if len(found) != len(wanted):
        raise file_error(path, f"it has {len(found)} {kind}s, not {len(wanted)}; train it again")
