"""An observer of the port: which lines of a conversion's draft were run or traced."""

import sys
from typing import Any, Dict, List, Optional, Set

# In the name of the folder that holds the draft.
DRAFT_MARK = "tfmigrate-draft-"

_lines: Dict[str, Set[int]] = {}


def install() -> None:
    sys.settrace(_on_call)


def result() -> Dict[str, List[int]]:
    return {name: sorted(lines) for name, lines in _lines.items()}


def _on_call(frame: Any, _event: str, _argument: Any) -> Optional[Any]:
    return _on_line if DRAFT_MARK in frame.f_code.co_filename else None


def _on_line(frame: Any, _event: str, _argument: Any) -> Any:
    _lines.setdefault(frame.f_code.co_filename, set()).add(frame.f_lineno)
    return _on_line
