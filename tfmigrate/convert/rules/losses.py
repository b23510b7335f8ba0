"""`tf.losses`, sequence losses and `tf.metrics`."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from tfmigrate.convert.analysis.values import Items, Value
from tfmigrate.convert.rules.dtypes import as_float32
from tfmigrate.convert.rules.networks import without_gradient
from tfmigrate.convert.rules.rule import Family, called

if TYPE_CHECKING:
    from tfmigrate.convert.analysis.use import Use
    from tfmigrate.convert.writing.call import Call

rules = Family("Losses and metrics")
WEIGHTED = "weights divide by the count of those that are not zero"
REDUCTIONS = {
    "NONE": "none",
    "SUM": "weighted_sum",
    "MEAN": "weighted_mean",
    "SUM_OVER_BATCH_SIZE": "weighted_sum_over_batch_size",
    "SUM_BY_NONZERO_WEIGHTS": "weighted_sum_by_nonzero_weights",
    "SUM_OVER_NONZERO_WEIGHTS": "weighted_sum_by_nonzero_weights",
}
for pair in REDUCTIONS.items():
    rules.add(f"losses.Reduction.{pair[0]}", None, repr(pair[1]))


def _loss(name: str, first: str, more: str = "") -> Callable[[Callable[[Call], str]], None]:
    """Declares a loss by the function that writes its value for each element."""

    def declare(elements: Callable[[Call], str]) -> None:
        def write(call: Call) -> str:
            given = [elements(call), *call.keywords("weights", "reduction")]
            return called(f"{'@weighted_loss' if given[1:] else 'tf.reduce_mean'}", *given)

        signature = f"{first} weights {more} scope- loss_collection- reduction"
        rules.add(
            f"losses.{name}", signature, "tf.reduce_mean of the formula", write=write, trap=WEIGHTED
        )

    return declare


def _pair(call: Call, second: str = "predictions") -> str:
    return f"{as_float32(call, 'labels')}, {as_float32(call, second)}"


@_loss("mean_squared_error", "labels predictions")
def _squared(call: Call) -> str:
    return f"tf.math.squared_difference({_pair(call)})"


@_loss("absolute_difference", "labels predictions")
def _absolute(call: Call) -> str:
    return f"tf.abs(tf.subtract({_pair(call)}))"


@_loss("huber_loss", "labels predictions", "delta")
def _huber(call: Call) -> str:
    return called("@huber", _pair(call), *call.keywords("delta"))


@_loss("log_loss", "labels predictions", "epsilon")
def _log(call: Call) -> str:
    return called("@log_loss", _pair(call), *call.keywords("epsilon"))


@_loss("hinge_loss", "labels logits")
def _hinge(call: Call) -> str:
    return f"@hinge({_pair(call, 'logits')})"


@_loss("softmax_cross_entropy", "onehot_labels logits", "label_smoothing")
def _softmax(call: Call) -> str:
    labels = without_gradient(call, "onehot_labels")
    if "label_smoothing" in call:
        labels = f"@smoothed({labels}, {call['label_smoothing']})"
    return f"tf.nn.softmax_cross_entropy_with_logits({labels}, {call['logits']})"


@_loss("sigmoid_cross_entropy", "multi_class_labels logits", "label_smoothing")
def _sigmoid(call: Call) -> str:
    labels = as_float32(call, "multi_class_labels")
    if "label_smoothing" in call:
        labels = f"@smoothed({labels}, {call['label_smoothing']}, classes=2)"
    return f"tf.nn.sigmoid_cross_entropy_with_logits({labels}, {call['logits']})"


@_loss("sparse_softmax_cross_entropy", "labels logits")
def _sparse_softmax(call: Call) -> str:
    return f"@sparse_cross_entropy({call['labels']}, {call['logits']})"


rules.add(
    "losses.compute_weighted_loss",
    "losses weights scope- loss_collection- * reduction",
    "@weighted_loss",
)
rules.add(
    "contrib.seq2seq.sequence_loss",
    "logits targets weights average_across_timesteps average_across_batch * "
    "softmax_loss_function name-",
    "@sequence_loss",
)
rules.add(
    "contrib.legacy_seq2seq.sequence_loss_by_example",
    "logits targets weights average_across_timesteps softmax_loss_function name-",
    "@sequence_loss_by_example",
)


def _metric(use: Use) -> Value:
    variables = [use.variable(name, trainable=False, attribute=name) for name in ("total", "count")]
    for variable in variables:
        variable.traits.add("local")
    metric = use.node("object", inputs=variables)
    use.keep(metric, variables)
    update = use.node("tensor", "effect", inputs=[metric, *use.args.values()], role="update")
    update.detail["changes"], update.type = variables, "MetricUpdate"
    return Items([use.node("tensor", "dynamic", inputs=[metric]), update])


def _metric_value(use: Use) -> Value:
    return use.node("tensor", "dynamic", inputs=use.receiver.inputs[:1])


# No part of TF1: `preparing.lines` writes this for the first of the two things that a metric gives.
@rules.writes(
    "MetricUpdate.metric_value", "", "StreamingMean.result", _metric_value, handles=("self",)
)
def metric_value(call: Call) -> str:
    return f"{call.kept(call.nodes('self')[0].inputs[0])}.result()"


def _streaming(name: str, first: str, values: Callable[[Call], str]) -> None:
    def write(call: Call) -> str:
        return called(f"{call.hold('@StreamingMean()')}", values(call), *call.keywords("weights"))

    rules.add(
        f"metrics.{name}",
        f"{first} weights metrics_collections- updates_collections- name-",
        "a running mean",
        _metric,
        write,
        applied=(*first.split(), "weights"),
        trap="its value runs over all batches so far",
    )


_streaming("mean", "values", lambda call: call["values"])
_streaming(
    "accuracy",
    "labels predictions",
    lambda call: f"@matches({call['labels']}, {call['predictions']})",
)
_streaming(
    "mean_squared_error",
    "labels predictions",
    lambda call: f"tf.math.squared_difference({_pair(call)})",
)
