"""Results as files: a single run, or several under `runs`."""

import json
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, FiniteFloat, ValidationError

from jetfall.shared.errors import BadInputError
from jetfall.shared.util.files import check_version, errors_naming, save_bytes

FORMAT = 1
MAX_RESULT_BYTES = 64 << 20
MAX_RUNS = 256
_NOT_METRICS = ("seed", "format")
_Points = Annotated[list[FiniteFloat | None], Field(max_length=10_000)]


class _Link(BaseModel):
    model_config = ConfigDict(extra="allow")
    label: str


class _RunConfig(BaseModel):
    clients: int
    duration_s: FiniteFloat
    seed: int
    network: str
    link: _Link


class Incident(BaseModel):
    """A rubber-band or a refused hit."""

    kind: str
    client: str
    tick: int
    what: str
    cause: str
    evidence: str
    timeline: list[str]

    @property
    def heading(self) -> str:
        cause = "no cause found" if self.cause == "none" else self.cause.replace("_", " ")
        return f"{self.client}, tick {self.tick}, {self.what}: {cause} ({self.evidence})"


class RunResult(BaseModel):
    """What a report needs. The metrics are the extra fields, so that later ones show too."""

    model_config = ConfigDict(extra="allow")
    trial: _RunConfig
    label: str = ""
    series: dict[str, _Points] = {}
    tails: dict[str, list[tuple[Annotated[float, Field(ge=0, lt=1)], FiniteFloat]]] = {}
    memory_mb: _Points = []
    rubberband_causes: dict[str, int] = {}
    refused_hit_causes: dict[str, int] = {}
    incidents: Annotated[list[Incident], Field(max_length=1000)] = []

    @property
    def client_s(self) -> float:
        return max(1.0, self.trial.clients * self.trial.duration_s)

    @property
    def title(self) -> str:
        return self.label or f"{self.trial.clients} clients, {self.trial.link.label}"

    @property
    def metrics(self) -> dict[str, float | None]:
        return {
            key: value
            for key, value in (self.model_extra or {}).items()
            if (value is None or type(value) in (int, float)) and key not in _NOT_METRICS
        }


class Result(BaseModel):
    name: str
    command: str
    failures: list[str]
    checks: list[str] | None = None  # those that options asked for; the first release stored none
    not_compared: list[str] = []
    runs: Annotated[list[RunResult], Field(min_length=1, max_length=MAX_RUNS)]


def as_result(data: dict[str, Any], name: str) -> Result:
    return Result.model_validate({"runs": [data], **data, "name": name})


def save_result(path: Path, data: dict[str, Any]) -> None:
    save_bytes(path, json.dumps(data, allow_nan=False).encode())


def load_result(path: Path) -> Result:
    try:
        with path.open("rb") as file:
            data = json.loads(file.read(MAX_RESULT_BYTES))
        with errors_naming(path):
            check_version(data["format"], FORMAT)
        return as_result(data, path.stem)
    except OSError as error:
        raise BadInputError(f"cannot read {path}: {error.strerror}") from error
    except (ValidationError, ValueError, TypeError, KeyError, RecursionError) as error:
        raise BadInputError(f"{path} is not a result that netbench wrote with --out") from error
