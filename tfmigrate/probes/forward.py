"""A forward pass as a list of ops with fingerprints, from which a differing loss is explained."""

from typing import Any, Dict, List, Optional

from tfmigrate.probes import describing
from tfmigrate.recording.fingerprint import fingerprint

# Past this the rest of a forward pass is left out.
MAX_NODES = 3000


def describe_node(
    op_type: str, location: Optional[str], inputs: List[int], attributes: Dict[str, Any], value: Any
) -> Dict[str, Any]:
    """`inputs` are the positions of earlier nodes."""
    return {
        "type": op_type,
        "location": location,
        "inputs": inputs,
        "settings": {name: describing.plain(setting) for name, setting in attributes.items()},
        "value": fingerprint(value),
    }
