from tests.mutations.cases import fault, harmless

GROUP = "GroupNormalization(1, epsilon=1e-12"

EDITS = [
    fault("statistics-updated", "state", "norm-updates", "momentum=1.0, ", ""),
    fault("extra-gamma", "variables", "variable-missing", "1.0, scale=False", "1.0"),
    fault("last-axis-norm", "loss", "layer-option", GROUP, "LayerNormalization(epsilon=1e-12"),
    fault("layer-norm-epsilon", "loss", "norm-epsilon", GROUP, "GroupNormalization(1"),
    fault("leaky-default", "loss", "activation", "LeakyReLU(0.2)", "LeakyReLU()"),
    fault(
        "hard-sigmoid",
        "loss",
        "activation",
        "lambda x: tf.clip_by_value(0.2 * x + 0.5, 0, 1)",
        '"hard_sigmoid"',
    ),
    fault("adadelta-epsilon", "update", "optimizer-epsilon", ", epsilon=1e-8", ""),
    fault("adadelta-rate", "update", "learning-rate", "Adadelta(0.5", "Adadelta(1.0"),
    harmless("layer-norm", GROUP, "LayerNormalization([1, 2, 3], epsilon=1e-12"),
    harmless("nn-leaky", "LeakyReLU(0.2)", "Activation(tf.nn.leaky_relu)"),
]
