"""A value that a program takes out of TensorFlow, in the form in which it is compared."""

from typing import Any, Dict, Optional

import numpy as np

from tfmigrate.recording.fingerprint import is_numeric, sample


def describe_output(value: Any, name: Optional[str] = None) -> Optional[Dict[str, Any]]:
    if not is_numeric(value) or not np.size(value):
        return None
    return {"name": name, "shape": list(np.shape(value)), "sample": sample(value)}
