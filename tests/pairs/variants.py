"""Copies of the TF2 models with one line changed, trained as if they were in the catalog."""

import shutil
from dataclasses import replace
from pathlib import Path

from tfmigrate import child
from tfmigrate.pairs.catalog import BY_NAME

KIT = child.BOOTSTRAP.parent.parent


def copy_kit(folder: Path, monkeypatch):
    """From here on, children import the models in `folder`."""
    for package in ("tfmigrate", "tf1_compat"):
        (folder / package).symlink_to(KIT / package)
    shutil.copytree(KIT / "tf2_native", folder / "tf2_native")
    monkeypatch.setattr(child, "BOOTSTRAP", folder / "tfmigrate" / "bootstrap.py")


def variant(folder: Path, name: str, label: str, old: str, new: str):
    pair = BY_NAME[name]
    source = (folder / "tf2_native" / f"{pair.module}.py").read_text()
    assert source.count(old) == 1, f"{old!r} must occur once in {pair.module}.py"
    (folder / "tf2_native" / f"{name}_{label}.py").write_text(source.replace(old, new))
    return replace(pair, name=f"{name}_{label}", module=f"{name}_{label}")
