"""What a verdict says, in the words shared by the terminal and the page."""

import math

from tfmigrate.parity.verdict import StepTimes, Verdict

STAGE_PHRASES = {
    "variables": "the variables differ",
    "init": "the initial values differ",
    "data": "the batch differs",
    "loss": "the loss differs",
    "gradient": "a gradient differs",
    "update": "an update differs",
    "state": "state that is not trained differs",
    "output": "an output differs",
}


def printable(text: str) -> str:
    """Spell out control characters, so that a name cannot steer a terminal or reorder a line."""
    return "".join(
        character if character.isprintable() or character == "\n" else ascii(character)[1:-1]
        for character in text
    )


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def headline(verdict: Verdict) -> str:
    """What follows the verdict's one word."""
    if verdict.divergence:
        return f"at step {verdict.divergence.step}: {STAGE_PHRASES[verdict.divergence.stage]}"
    preposition = "over" if verdict.verdict == "equivalent" else "after"
    return f"{preposition} {count(verdict.steps, 'step')}"


def findings(verdict: Verdict, legacy: str, port: str) -> list[tuple[str, str]]:
    """Labelled facts, without those that the verdict does not have."""
    found = verdict.divergence
    facts = [
        ("stage", found and found.stage),
        ("variable", found and found.variable),
        ("legacy", (found and found.legacy_location) or legacy),
        ("port", (found and found.port_location) or port),
        ("gap", found and found.gap),
        ("cause", found and found.cause),
        ("fix", found and found.fix),
        ("reason", verdict.reason),
        ("compared", _compared(verdict)),
        ("step time", _step_times(verdict)),
    ]
    return [(label, printable(text)) for label, text in facts if text]


def remarks(verdict: Verdict) -> dict[str, list[str]]:
    groups = {
        "in original": verdict.legacy_faults,
        "not covered": verdict.not_covered,
        "notes": verdict.notes,
    }
    return {label: list(map(printable, texts)) for label, texts in groups.items() if texts}


def _compared(verdict: Verdict) -> str:
    text = count(verdict.steps, "step")
    if verdict.matches:
        text += f", {count(len(verdict.matches), 'variable')}"
    margin = verdict.margin
    if margin is None or not math.isfinite(margin):
        return text
    size = f"{100 * margin:.3g}% of" if margin <= 1 else f"{float(f'{margin:.3g}'):,g} times"
    return f"{text}; largest error {size} its tolerance"


def _step_times(verdict: Verdict) -> str:
    sides = {"legacy": verdict.legacy_times, "port": verdict.port_times}
    return ", ".join(f"{side} {text}" for side, times in sides.items() if (text := _time(times)))


def _time(times: StepTimes) -> str:
    parts = []
    if times.seconds is not None:
        seconds = times.seconds
        parts.append(f"{seconds:,.1f} s" if seconds >= 0.9995 else f"{1000 * seconds:.3g} ms")
    if times.traces:
        parts.append(f"({count(times.traces, 'trace')})")
    return " ".join(parts)
