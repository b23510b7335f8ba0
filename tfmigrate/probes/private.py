"""Every part of TensorFlow's inside that the probes rely on. A missing one is an error."""

import functools
import importlib
from typing import Any, Callable

from tfmigrate.errors import CannotRun
from tfmigrate.probes.patching import wrap

# Name, then module under tensorflow.python and the path inside it.
PARTS = {
    "add_op_callback": "framework.op_callbacks:add_op_callback",
    "remove_op_callback": "framework.op_callbacks:remove_op_callback",
    "apply_gradients": "training.optimizer:Optimizer.apply_gradients",
    "auto_control_exit": "framework.auto_control_deps:AutomaticControlDependencies.__exit__",
    "constant_value": "framework.tensor_util:constant_value",
    "dataset": "data.ops.dataset_ops:DatasetV2",
    "dataset_shuffle": "data.ops.dataset_ops:DatasetV2.shuffle",
    "extract_stack": "util.tf_stack:extract_stack",
    "function_call": "eager.def_function:Function.__call__",
    "function_init": "eager.def_function:Function.__init__",
    "get_seed": "framework.random_seed:get_seed",
    "gradients": "ops.gradients_util:_GradientsHelper",
    "lift_to_graph": "eager.lift_to_graph:lift_to_graph",
    "ref_variable_init": "ops.ref_variable:RefVariable.__init__",
    "base_resource_variable": "ops.resource_variable_ops:BaseResourceVariable",
    "resource_variable": "ops.resource_variable_ops:ResourceVariable",
    "resource_variable_init": "ops.resource_variable_ops:ResourceVariable.__init__",
    "session_callable": "client.session:BaseSession.make_callable",
    "session_callable_from_options": "client.session:BaseSession._make_callable_from_options",
    "session_run": "client.session:BaseSession._do_run",
    "stop_recording": "eager.record:stop_recording",
    "tape_enter": "eager.backprop:GradientTape.__enter__",
    "tape_exit": "eager.backprop:GradientTape.__exit__",
    "tape_gradient": "eager.backprop:GradientTape.gradient",
    "tensor_numpy": "framework.ops:_EagerTensorBase._numpy",
    "unlifted_variable_init": (
        "eager.polymorphic_function.polymorphic_function:UnliftedInitializerVariable.__init__"
    ),
    "variable_trace_type": "ops.resource_variable_ops:BaseResourceVariable.__tf_tracing_type__",
    "variable_accessed": "ops.resource_variable_ops:variable_accessed",
    "while_context_init": "ops.control_flow_ops:WhileContext.__init__",
}
IN_TENSORFLOW_1 = {
    "ref_variable_init": "ops.variables:RefVariable.__init__",
    "stop_recording": "eager.tape:stop_recording",
    "unlifted_variable_init": "eager.def_function:UnliftedInitializerVariable.__init__",
}


@functools.lru_cache(maxsize=None)
def module(name: str) -> Any:
    try:
        return importlib.import_module("tensorflow.python." + name)
    except ImportError as error:
        raise CannotRun(f"cannot watch this version of TensorFlow: {error}") from error


@functools.lru_cache(maxsize=None)
def part(name: str) -> Any:
    owner, attribute = _owner_of(name)
    return _attribute(owner, attribute)


def hook(name: str, wrapper: Callable[..., Any]) -> None:
    owner, attribute = _owner_of(name)
    wrap(owner, attribute, wrapper)


@functools.lru_cache(maxsize=None)
def is_tensorflow_1() -> bool:
    return bool(module("framework.versions").VERSION.startswith("1."))


def _owner_of(name: str) -> Any:
    place = IN_TENSORFLOW_1.get(name, PARTS[name]) if is_tensorflow_1() else PARTS[name]
    module_name, _, path = place.partition(":")
    *owners, attribute = path.split(".")
    return functools.reduce(_attribute, owners, module(module_name)), attribute


def _attribute(owner: Any, name: str) -> Any:
    if not hasattr(owner, name):
        raise CannotRun(f"cannot watch this version of TensorFlow: {owner.__name__} has no {name}")
    return getattr(owner, name)
