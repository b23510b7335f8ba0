"""Score `check` on the mutation suite: `python benchmarks/mutations.py [NAME...]`."""

import argparse
import os
import sys
from pathlib import Path

# The suite lives in tests/, which is not installed.
sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from tests.mutations.cases import all_cases, seeded_cases
from tests.mutations.scoring import Result, score

# The least share of the faults, in percent.
TARGETS = {"caught": 100, "right_stage": 90, "right_cause": 70}


def row(result: Result) -> str:
    case = result.case
    if not case.is_fault:
        mark = "FALSE ALARM" if result.false_alarm else "ok"
    elif not result.caught:
        mark = "MISSED"
    else:
        mark = "stage" if not result.right_stage else "ok" if result.right_cause else "cause"
    found = " ".join(filter(None, [result.outcome, result.stage, result.cause]))
    line = f"{mark:12}{case.name:42}{found}"
    if mark == "ok":
        return line
    expected = f"{case.stage} {case.cause}" if case.is_fault else "equivalent"
    return f"{line}, expected {expected}\n{'':12}{result.detail}".rstrip()


def print_totals(results: list[Result]) -> bool:
    """Return whether the targets are met."""
    faults = sum(result.case.is_fault for result in results)
    alarms = sum(result.false_alarm for result in results)
    met = alarms == 0
    print()
    for name, target in TARGETS.items():
        count = sum(getattr(result, name) for result in results)
        print(f"{name.replace('_', ' '):14}{count} of {faults} faults (target {target}%)")
        met &= 100 * count >= target * faults
    print(f"{'false alarms':14}{alarms} of {len(results) - faults} right ports (target 0)")
    return met


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="parts of names, such as lstm/, xla or cnn/seed")
    parser.add_argument("--legacy-python", help="an interpreter with TensorFlow 1.15")
    parser.add_argument("--jobs", type=int, default=min(os.cpu_count() or 1, 4))
    options = parser.parse_args()
    cases = [
        case
        for case in all_cases() + seeded_cases()
        if not options.names or any(name in case.name for name in options.names)
    ]
    if not cases:
        parser.error("no case has such a name")
    results = []
    for result in score(cases, options.legacy_python, options.jobs):
        print(row(result), flush=True)
        results.append(result)
    return 0 if print_totals(results) else 1


if __name__ == "__main__":
    sys.exit(main())
