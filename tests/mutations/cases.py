"""Cases of the mutation suite: a TF1 program, and its port with a few edits to the text.

programs/NAME_tf1.py and NAME_tf2.py train alike. edits/NAME.py lists the edits of the port.
"""

import importlib
import shutil
from dataclasses import dataclass, replace
from pathlib import Path

from tests.mutations.causes import CAUSES
from tfmigrate.parity.verdict import STAGES

PROGRAMS = Path(__file__).with_name("programs")


@dataclass(frozen=True)
class Case:
    label: str
    edits: tuple[str, ...] = ()
    """An old text, its replacement, the next old text, and so on."""
    stage: str | None = None
    cause: str | None = None
    arguments: tuple[str, ...] = ()
    free_run: bool = True
    """False where free_run.py cannot judge the edit: it alters the draws, or hardly the output."""
    program: str = ""

    @property
    def name(self):
        return f"{self.program}/{self.label}"

    @property
    def is_fault(self):
        return self.stage is not None

    @property
    def legacy(self):
        return PROGRAMS / f"{self.program}_tf1.py"

    def port_text(self):
        text = (PROGRAMS / f"{self.program}_tf2.py").read_text(encoding="utf-8")
        for old, new in zip(self.edits[::2], self.edits[1::2], strict=True):
            if old not in text:
                raise ValueError(f"{self.name}: the port has no {old!r}")
            text = text.replace(old, new)
        return text

    def write_port(self, folder):
        shutil.copy(PROGRAMS / "toy_data.py", folder)
        path = folder / "port.py"
        path.write_text(self.port_text(), encoding="utf-8")
        return path


def fault(label, stage, cause, *edits, **options):
    if stage not in STAGES or cause not in CAUSES:
        raise ValueError(f"{label}: unknown stage {stage} or cause {cause}")
    return Case(label, edits, stage, cause, **options)


def harmless(label, *edits, **options):
    return Case(label, edits, **options)


def all_cases():
    """For each program, its correct port under every set of arguments, and then its edits."""
    cases = []
    for path in sorted(PROGRAMS.glob("*_tf1.py")):
        program = path.name.removesuffix("_tf1.py")
        edits = importlib.import_module(f"tests.mutations.edits.{program}").EDITS
        correct = [
            Case("-".join(["correct", *arguments]), arguments=arguments)
            for arguments in dict.fromkeys(case.arguments for case in edits)
        ]
        cases += [replace(case, program=program) for case in correct + edits]
    return cases


def seeded_cases(seeds=20, steps=200):
    """The correct ReLU CNN, whose kinks make gradients noisy, from many starts."""
    return [
        Case(f"seed-{seed}", arguments=(str(seed), str(steps)), program="cnn")
        for seed in range(1, seeds + 1)
    ]
