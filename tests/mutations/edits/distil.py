from tests.mutations.cases import fault, harmless

EDITS = [
    fault(
        "gradient-into-labels",
        "gradient",
        "stop-gradient",
        "tf.stop_gradient(tf.nn.softmax(teacher))",
        "tf.nn.softmax(teacher)",
    ),
    fault(
        "student-detached",
        "gradient",
        "stop-gradient",
        "soft_labels, student)",
        "soft_labels, tf.stop_gradient(student) + 0 * student)",
    ),
    fault(
        "divided-by-batch",
        "loss",
        "loss-reduction",
        "tf.math.count_nonzero(weights, dtype=tf.float32)",
        "8",
    ),
    fault("where-picks-columns", "loss", "op-meaning", "x[:, :1]", "x[:, 0]"),
    fault(
        "division-rounds",
        "loss",
        "op-meaning",
        "fine // 2",
        "tf.cast(tf.minimum(tf.round(fine / 2), 3), tf.int32)",
    ),
    fault("ftrl-penalty", "update", "weight-decay", "l2_regularization", "l1_regularization"),
    harmless("sign", "tf.where(x[:, :1] > 0, x, -x)", "tf.sign(x[:, :1]) * x"),
    harmless(
        "log-softmax",
        "tf.nn.softmax_cross_entropy_with_logits(soft_labels, student)",
        "-tf.reduce_sum(soft_labels * tf.nn.log_softmax(student), 1)",
    ),
]
