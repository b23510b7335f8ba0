"""Variables, optimizers and ops of TF1, Keras 2 and Keras 3, described in the same terms."""

import itertools
import re
from typing import Any, Dict, Optional

import numpy as np

from tfmigrate.probes import frames

OPTIMIZERS = ("Optimizer", "BaseOptimizer", "_BaseOptimizer", "OptimizerV2")
BOOKKEEPERS = (*OPTIMIZERS, "Metric", "SeedGenerator", "Generator")
CELLS = {
    "lstm": ("LSTMCell", "BasicLSTMCell", "LSTMBlockCell"),
    "gru": ("GRUCell",),
    "rnn": ("BasicRNNCell", "SimpleRNNCell"),
}
# Our name for a setting, then the attributes in which optimizers keep it.
OPTIMIZER_SETTINGS = {
    "rate": ("_lr", "_learning_rate"),
    "beta1": ("_beta1", "beta_1"),
    "beta2": ("_beta2", "beta_2"),
    "epsilon": ("_epsilon", "epsilon"),
    "momentum": ("_momentum", "momentum"),
    "rho": ("_decay", "_rho", "rho"),
    "nesterov": ("_use_nesterov", "nesterov"),
    "centered": ("_centered", "centered"),
    "amsgrad": ("amsgrad",),
    "accumulator": ("_initial_accumulator_value", "initial_accumulator_value"),
    "weight_decay": ("_weight_decay", "weight_decay"),
    "clipnorm": ("clipnorm",),
    "clipvalue": ("clipvalue",),
    "global_clipnorm": ("global_clipnorm",),
}
RULES = {
    "sgd": ("GradientDescentOptimizer", "MomentumOptimizer", "SGD"),
    "adam": ("AdamOptimizer", "Adam"),
    "rmsprop": ("RMSPropOptimizer", "RMSprop"),
    "adagrad": ("AdagradOptimizer", "Adagrad"),
    "adadelta": ("AdadeltaOptimizer", "Adadelta"),
}
OP_SETTINGS = ("alpha", "epsilon", "ksize", "padding", "strides", "half_pixel_centers")
KINKED_OPS = re.compile(
    r"Relu6?|LeakyRelu|MaxPool.*|Max(imum)?|Min(imum)?|Abs|Sign|ClipByValue|Select(V2)?|"
    r"TopK.*|Floor|Round|Selu"
)
# A variable's maker is among this many callers.
OWNER_DEPTH = 32


def describe_creation() -> Dict[str, Any]:
    """What the stack says about the variable that is being made."""
    line = frames.user_line()
    owners = list(itertools.islice(frames.callers(), OWNER_DEPTH))
    makers = (owner for owner in owners if frames.is_a(owner, *BOOKKEEPERS, "Layer"))
    # A TF1 cell's variables are made through the cells that wrap it.
    maker = next((m for m in makers if _describe_cell(m) or not frames.is_a(m, "RNNCell")), None)
    return {
        "location": frames.format_line(line),
        "python_name": frames.assigned_name(line),
        "bookkeeping": frames.is_a(maker, *BOOKKEEPERS),
        "layer": getattr(maker, "name", None) if frames.is_a(maker, "Layer") else None,
        "cell": _describe_cell(maker),
    }


def variable_label(name: str, creation: Dict[str, Any]) -> str:
    """The name that the user would know a variable by."""
    name = re.sub(r":\d+$", "", name)
    if creation["python_name"] and re.search(r"(^|/)[Vv]ariable(_\d+)?$", name):
        return str(creation["python_name"])
    return f"{creation['layer']}/{name}" if creation["layer"] and "/" not in name else name


def running_optimizer() -> Optional[Any]:
    return next((owner for owner in frames.callers() if frames.is_a(owner, *OPTIMIZERS)), None)


def describe_optimizer(optimizer: Any) -> Dict[str, Any]:
    """Settings are numbers, or else the tensors, variables or schedules that give them."""
    rule = next((rule for rule, names in RULES.items() if frames.is_a(optimizer, *names)), None)
    attributes = {**getattr(optimizer, "_hyper", {}), **vars(optimizer)}
    attributes.setdefault("_learning_rate", attributes.get("learning_rate"))
    settings = {}
    for setting, names in OPTIMIZER_SETTINGS.items():
        values = [attributes[name] for name in names if attributes.get(name) is not None]
        if values:
            settings[setting] = values[0]
    name = type(optimizer).__name__
    return {"name": name, "rule": rule, "keras": not name.endswith("Optimizer"), **settings}


def plain(value: Any) -> Any:
    """An op's attribute or a scalar, as JSON can hold it."""
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    if isinstance(value, (list, tuple)):
        return [plain(item) for item in value]
    return float(f"{value:.7g}") if isinstance(value, (float, np.floating)) else value


def as_array(value: Any) -> np.ndarray:
    array = np.asarray(value)
    return array if array.dtype.kind in "biufc" else array.astype(np.float32)


def _describe_cell(layer: Any) -> Optional[Dict[str, Any]]:
    for kind, names in CELLS.items():
        if frames.is_a(layer, *names):
            is_tf1 = hasattr(layer, "_num_units")
            forget_bias = getattr(layer, "_forget_bias", 0.0)
            return {
                "kind": kind,
                "layout": "tf1" if is_tf1 else "keras",
                "forget_bias": float(forget_bias) if np.isscalar(forget_bias) else 0.0,  # type: ignore[arg-type]
            }
    return None
