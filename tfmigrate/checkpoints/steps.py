"""How many steps TF1's optimizer had taken."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from tfmigrate.checkpoints.contents import Contents
from tfmigrate.checkpoints.meta import Meta
from tfmigrate.checkpoints.reading import Reader
from tfmigrate.errors import CannotRun
from tfmigrate.parity.layouts import role_of
from tfmigrate.probes.frames import is_a

# Below this a float32 power of beta is about to be flushed to zero.
SMALLEST_POWER = 1e-36
# Half a step, and the rounding of so many float32 multiplications.
STEP_TOLERANCE, RELATIVE_TOLERANCE = 0.5, 1e-3


@dataclass(frozen=True)
class Step:
    count: int | None
    """None if the checkpoint does not tell, and the optimizer does not depend on it."""
    sources: tuple[str, ...] = ()


def schedule_of(optimizer: Any) -> Any:
    rate = optimizer._learning_rate
    return rate if is_a(rate, "LearningRateSchedule") else None


def step_of(
    optimizer: Any, trained: set[str], contents: Contents, reader: Reader, meta: Meta
) -> Step:
    counted = _global_step(contents, reader, meta)
    needs_count = schedule_of(optimizer) is not None
    if not is_a(optimizer, "Adam"):
        if counted.count is None and needs_count:
            raise CannotRun(_ask(f"the schedule needs the step, but {_no_counter(contents)}"))
        return counted
    powers = [name for name in contents.beta_powers if "beta2_power" in role_of(name)]
    if len(powers) > 1:
        powers = sorted(meta.beta2_powers(trained) & set(powers)) or powers
    if len({reader.read(name).item() for name in powers}) != 1:
        found = ", ".join(powers) or "none"
        raise CannotRun(_ask(f"Adam needs one beta2_power, and the checkpoint has {found}"))
    first = "beta1_power".join(powers[0].rsplit("beta2_power", 1))
    sources = tuple(name for name in (first, powers[0]) if name in contents.tensors)
    count = _adam_count(optimizer, sources, reader)
    if count is None:
        # Both corrections have been 1 for long, as they will be from this step on.
        least = math.ceil(_steps_to(SMALLEST_POWER, optimizer.beta_2)) if optimizer.beta_2 else 0
        if counted.count is not None and counted.count >= least * (1 - RELATIVE_TOLERANCE):
            return counted
        if needs_count:
            raise CannotRun(_ask("the schedule needs the step, and beta2_power has reached zero"))
        return Step(least, sources)
    if counted.count == count:
        return Step(count, sources + counted.sources)
    if counted.count is not None and needs_count:
        raise CannotRun(
            _ask(
                f"Adam took {count} steps but {counted.sources[0]} is {counted.count}, and Keras "
                "has one counter for Adam and the schedule"
            )
        )
    return Step(count, sources)


def _adam_count(optimizer: Any, sources: tuple[str, ...], reader: Reader) -> int | None:
    """After t updates TF1 holds beta^(t+1). Each beta is a check on the other."""
    counts = {}
    for name in sources:
        beta = optimizer.beta_1 if "beta1_power" in role_of(name) else optimizer.beta_2
        power = reader.read(name).item()
        if power > SMALLEST_POWER:
            counts[name] = _steps_to(power, beta) - 1 if 0 < beta < 1 else -1.0
    if not counts:
        return None
    least, most = min(counts.values()), max(counts.values())
    if least < -STEP_TOLERANCE or most - least > STEP_TOLERANCE + RELATIVE_TOLERANCE * most:
        raise CannotRun(
            f"{' and '.join(sources)} are not powers of beta_1={optimizer.beta_1} and "
            f"beta_2={optimizer.beta_2} at one step: give Adam the betas that TF1 used"
        )
    return round(next(iter(counts.values())))


def _steps_to(power: float, beta: float) -> float:
    """TF1 multiplies by beta as a float32."""
    return math.log(power) / math.log(np.float32(beta))


def _global_step(contents: Contents, reader: Reader, meta: Meta) -> Step:
    names = [name for name in contents.counters if role_of(name) == "global_step"]
    if len(contents.counters) > len(names) or len(names) > 1:
        names = sorted(meta.step_counters & set(contents.counters)) or names
    counts = {int(reader.read(name)) for name in names}
    return Step(counts.pop(), tuple(names)) if len(counts) == 1 else Step(None)


def _no_counter(contents: Contents) -> str:
    if contents.counters:
        return f"nothing says which counter it is: {', '.join(contents.counters)}"
    return "the checkpoint has no global_step"


def _ask(problem: str) -> str:
    return f"{problem}. Pass step=N, the number of updates so far"
