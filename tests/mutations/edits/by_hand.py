from tests.mutations.cases import fault, harmless

INNER = '        self.inner = tf.Variable(tf.random.normal([12, 12]), name="inner")\n'
OUTER = '        self.outer = tf.Variable(tf.random.normal([12, 12], stddev=3.0), name="outer")\n'
LOSSES = "-tf.reduce_sum(tf.one_hot(y, 12) * tf.math.log(probabilities), 1)"

EDITS = [
    fault("mean-of-vector", "loss", "loss-reduction", LOSSES, f"tf.reduce_mean({LOSSES})"),
    fault("rate-frozen-by-tracing", "update", "rate-schedule", "w - rate", "w - learning_rate"),
    fault("decay-times-rate", "update", "weight-decay", "0.999 * w", "(1 - 0.001 * rate) * w"),
    fault(
        "not-clipped",
        "update",
        "gradient-clipping",
        "tf.clip_by_value(gradient, -4, 4)",
        "gradient",
    ),
    fault(
        "probabilities-clipped",
        "loss",
        "loss-formula",
        "log(probabilities)",
        "log(tf.clip_by_value(probabilities, 1e-7, 1.0))",
    ),
    fault("softmax-axis", "loss", "op-meaning", "@ self.outer)", "@ self.outer, axis=0)"),
    fault(
        "units-reversed",
        "loss",
        "layer-option",
        "x @ self.inner",
        "x @ self.inner @ tf.eye(12)[::-1]",
    ),
    fault(
        "keras-stddev", "init", "initializer", "normal([12, 12])", "normal([12, 12], stddev=0.05)"
    ),
    harmless("reordered-and-renamed", INNER + OUTER, OUTER + INNER, "inner", "w2", "outer", "w1"),
    harmless("summed-first", LOSSES, f"tf.reduce_sum({LOSSES})"),
    harmless("gather", LOSSES, "-tf.math.log(tf.gather(probabilities, y, batch_dims=1))"),
    harmless("python-rate", "tf.constant(learning_rate)", "learning_rate"),
]
