"""JSON that every parser accepts."""

import json
import math
from typing import Any


def to_json(fields: dict[str, Any]) -> str:
    """NaN and infinities, which JSON lacks, become null."""
    return json.dumps(_finite(fields), indent=2, allow_nan=False) + "\n"


def _finite(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _finite(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_finite(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
