from tests.mutations.cases import fault, harmless

EDITS = [
    fault("rate-tenfold", "update", "learning-rate", "rate = 0.05", "rate = 0.005"),
    fault("rate-slightly-off", "update", "learning-rate", "rate = 0.05", "rate = 0.05005"),
    fault("ascent", "update", "learning-rate", "intercept.assign_sub", "intercept.assign_add"),
    fault("sum-for-mean", "loss", "loss-reduction", "reduce_mean", "reduce_sum"),
    fault("halved", "loss", "loss-reduction", "loss = tf", "loss = 0.5 * tf"),
    fault("absolute-error", "loss", "loss-formula", "tf.square", "tf.abs"),
    fault("broadcast", "loss", "broadcasting", "intercept - y", "intercept - y[:, 0]"),
    fault("intercept-start", "init", "initializer", "[0.2]", "[0.0]"),
    fault(
        "never-applied",
        "update",
        "variable-not-trained",
        "intercept.assign_sub(rate * d_intercept)",
        "pass",
    ),
    fault("short-batch", "data", "batch-size", "start + 16", "start + 15"),
    fault("scaled-inputs", "data", "data-values", "(features[rows])", "(features[rows] / 2)"),
    fault("backwards", "data", "batch-order", "range(0, 160, 16)", "range(144, -1, -16)"),
    harmless("renamed", "slope", "beta", "intercept", "alpha"),
    harmless("product", "tf.square(error)", "error * error"),
    harmless("l2-loss", "tf.reduce_mean(tf.square(error))", "tf.nn.l2_loss(error) / 8"),
    harmless("assign", "slope.assign_sub(rate * d_slope)", "slope.assign(slope - d_slope / 20)"),
    harmless("scalar-intercept", "[0.2]", "0.2"),
    harmless("vector-slope", "zeros([3, 1])", "zeros([3])", "(x, slope)", "(x, slope[:, None])"),
    harmless("numpy-inputs", "tf.constant(features[rows])", "features[rows]"),
]
