"""Verdicts to report."""

import math

from tfmigrate.parity.verdict import Divergence, History, StepTimes, Verdict

HOSTILE = "<script>document.title='x'</script><img src=x>[red]$\\bad$:smile:\x1b[2J\u202e重み"


def diverged(name="dense/kernel", steps=200):
    losses = [2 * math.exp(-step / 60) + 0.1 * math.sin(step) ** 2 for step in range(steps)]
    small = [0.05 + 0.04 * math.sin(step) for step in range(steps)]
    return Verdict(
        "diverged",
        steps,
        Divergence(
            step=25,
            stage="update",
            variable=name,
            legacy_location="legacy.py:31",
            port_location="port.py:44",
            gap="the change is 5.0e-04 away, 14,700 times the tolerance",
            cause="Adam's epsilon is 1e-08 in the original, but the port's update fits 1e-07, "
            "which is the default of Keras",
            fix="pass epsilon=1e-8 to the optimizer",
            diagnosis="optimizer-epsilon",
        ),
        margin=14700.0,
        not_covered=["steps after the first 200; use --steps all"],
        legacy_faults=["batch norm's update ops never run, so its statistics stay at 0 and 1"],
        notes=["XLA was turned off for this check"],
        matches=[(name, "sequential/" + name), ("dense/bias", "sequential/dense/bias")],
        legacy_times=StepTimes(0.00123),
        port_times=StepTimes(0.0008, 2),
        history=History(
            list(range(steps)),
            losses,
            losses,
            {
                "loss": {"loss": small},
                "gradient": {name: small, "dense/bias": [None, None, *small[2:]]},
                "update": {name: small[:25] + [14700 / n for n in range(1, steps - 24)]},
            },
        ),
    )
