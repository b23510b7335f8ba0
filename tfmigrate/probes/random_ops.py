"""TensorFlow's low-level random ops, by the kind of draw that they make."""

import functools
import inspect
from typing import Any, Callable, Dict, List, Optional

import numpy as np

from tfmigrate.probes import private
from tfmigrate.probes.patching import wrap
from tfmigrate.recording.fingerprint import fingerprint

# Op type, then the kind of draw, the generated module and the function in it.
STATEFUL = {
    "RandomUniform": ("uniform", "random_ops", "random_uniform"),
    "RandomStandardNormal": ("normal", "random_ops", "random_standard_normal"),
    "TruncatedNormal": ("truncated_normal", "random_ops", "truncated_normal"),
    "RandomUniformInt": ("integer", "random_ops", "random_uniform_int"),
    "RandomShuffle": ("shuffle", "random_ops", "random_shuffle"),
    "Multinomial": ("categorical", "random_ops", "multinomial"),
    "LogUniformCandidateSampler": (
        "log_uniform_candidates",
        "candidate_sampling_ops",
        "log_uniform_candidate_sampler",
    ),
    "UniformCandidateSampler": (
        "uniform_candidates",
        "candidate_sampling_ops",
        "uniform_candidate_sampler",
    ),
}
STATELESS = (
    ("uniform", "stateless_random_ops_v2", "stateless_random_uniform_v2"),
    ("normal", "stateless_random_ops_v2", "stateless_random_normal_v2"),
    ("truncated_normal", "stateless_random_ops_v2", "stateless_truncated_normal_v2"),
    ("integer", "stateless_random_ops_v2", "stateless_random_uniform_int_v2"),
    ("shuffle", "stateless_random_ops_v2", "stateless_shuffle"),
    ("categorical", "stateless_random_ops", "stateless_multinomial"),
)
UNREPLAYABLE = (
    "RandomGamma",
    "RandomPoisson",
    "RandomPoissonV2",
    "ParameterizedTruncatedNormal",
    "FixedUnigramCandidateSampler",
    "LearnedUnigramCandidateSampler",
    "SampleDistortedBoundingBoxV2",
)
# A replayed draw would hide a difference in these, so they are compared on their own.
ARGUMENTS = ("minval", "maxval", "logits", "value", "true_classes", "range_max", "unique")


def hook(wrapper: Callable[..., Any], stateless: bool) -> None:
    """Send every random op through `wrapper(kind, original, *args, **kwargs)`."""
    for kind, module, function in (*STATEFUL.values(), *(STATELESS if stateless else ())):
        wrap(private.module("ops.gen_" + module), function, functools.partial(wrapper, kind))


def arguments_of(function: Callable[..., Any], args: Any, kwargs: Any) -> Dict[str, Any]:
    given = {**dict(zip(_parameter_names(function), args)), **kwargs}
    return {name: given[name] for name in ARGUMENTS if name in given}


def outputs_of(result: Any) -> List[Any]:
    return list(result) if isinstance(result, tuple) else [result]


def replace_outputs(result: Any, outputs: List[Any]) -> Any:
    return type(result)(*outputs) if isinstance(result, tuple) else outputs[0]


def describe_draw(
    kind: str, location: Optional[str], outputs: List[Any], arguments: Dict[str, Any]
) -> Dict[str, Any]:
    return {
        "kind": kind,
        "location": location,
        "shape": list(np.shape(outputs[0])),
        "values": [np.array(output) for output in outputs],
        "arguments": {name: fingerprint(value) for name, value in arguments.items()},
    }


def is_input_pipeline(graph: Any) -> bool:
    """Whether `graph` is a function that tf.data maps over its elements."""
    while getattr(graph, "building_function", False):
        if "Dataset_" in str(getattr(graph, "name", "")) or not hasattr(graph, "outer_graph"):
            return True
        graph = graph.outer_graph
    return False


@functools.lru_cache(maxsize=None)
def _parameter_names(function: Callable[..., Any]) -> List[str]:
    return list(inspect.signature(function).parameters)
