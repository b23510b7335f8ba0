"""Port TensorFlow 1 programs to native TensorFlow 2, and prove that they train the same."""

import importlib
from typing import TYPE_CHECKING, Any

from tfmigrate.errors import CannotRun

if TYPE_CHECKING:
    from tfmigrate.checkpoints.loading import load_tf1_checkpoint
    from tfmigrate.testing import assert_parity

__all__ = ["CannotRun", "assert_parity", "load_tf1_checkpoint"]

# Imported on first use: this package is also loaded by Python 3.6, and by `tfmigrate --help`.
_MODULES = {
    "assert_parity": "tfmigrate.testing",
    "load_tf1_checkpoint": "tfmigrate.checkpoints.loading",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(_MODULES[name]), name)
