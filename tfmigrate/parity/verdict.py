"""The answer to "do these two train the same?", for pairs, checks and conversions alike."""

from __future__ import annotations

from dataclasses import asdict, dataclass, field
from typing import Any, Literal

Outcome = Literal["equivalent", "diverged", "inconclusive"]
Stage = Literal["variables", "init", "data", "loss", "gradient", "update", "state", "output"]

# The order in which blame is given within one step.
STAGES: tuple[Stage, ...] = (
    "variables",
    "init",
    "data",
    "loss",
    "gradient",
    "update",
    "state",
    "output",
)
EXIT_CODES: dict[Outcome, int] = {"equivalent": 0, "diverged": 1, "inconclusive": 3}
CAUSE_UNKNOWN = "cause unknown"


@dataclass
class Divergence:
    """The first place at which the two sides differ. Steps count from 0."""

    step: int
    stage: Stage
    variable: str | None = None
    legacy_location: str | None = None
    port_location: str | None = None
    gap: str = ""
    cause: str = CAUSE_UNKNOWN
    fix: str | None = None
    diagnosis: str | None = None
    """A stable name for the cause, such as "optimizer-epsilon"."""


@dataclass
class StepTimes:
    """One side's median step, without the cost of watching, and how often its step was traced."""

    seconds: float | None = None
    traces: int = 0


@dataclass
class History:
    """Per-step figures for the plots. Long runs are thinned, keeping the worst errors."""

    steps: list[int] = field(default_factory=list)
    legacy_losses: list[float | None] = field(default_factory=list)
    port_losses: list[float | None] = field(default_factory=list)
    errors: dict[str, dict[str, list[float | None]]] = field(default_factory=dict)
    """Stage, then variable, then error as a share of its tolerance: above 1 is out."""


@dataclass
class Verdict:
    verdict: Outcome
    steps: int
    divergence: Divergence | None = None
    reason: str | None = None
    """Why an inconclusive comparison could not decide, and what to do about it."""
    margin: float | None = None
    """The largest error as a share of its tolerance."""
    not_covered: list[str] = field(default_factory=list)
    legacy_faults: list[str] = field(default_factory=list)
    """What is wrong with the original itself, such as update ops that never run."""
    notes: list[str] = field(default_factory=list)
    matches: list[tuple[str, str]] = field(default_factory=list)
    """Pairs of legacy and port variables."""
    legacy_times: StepTimes = field(default_factory=StepTimes)
    port_times: StepTimes = field(default_factory=StepTimes)
    history: History = field(default_factory=History)

    @property
    def exit_code(self) -> int:
        return EXIT_CODES[self.verdict]

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_dict(cls, fields: dict[str, Any]) -> Verdict:
        divergence = fields["divergence"]
        nested = {
            "divergence": divergence and Divergence(**divergence),
            "matches": [tuple(match) for match in fields["matches"]],
            "legacy_times": StepTimes(**fields["legacy_times"]),
            "port_times": StepTimes(**fields["port_times"]),
            "history": History(**fields["history"]),
        }
        return cls(**{**fields, **nested})
