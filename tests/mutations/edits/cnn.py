from tests.mutations.cases import fault, harmless

DROPOUT = "layers.Dropout(0.25)"

EDITS = [
    fault("keep-as-rate", "loss", "dropout-rate", "Dropout(0.25)", "Dropout(0.75)"),
    fault("rate-slightly-off", "loss", "dropout-rate", "Dropout(0.25)", "Dropout(0.2)"),
    fault("training-not-passed", "loss", "training-mode", ", training=True", ""),
    fault(
        "same-mask-every-step",
        "loss",
        "random-draws",
        DROPOUT,
        "layers.Lambda(lambda x, training=False: tf.nn.experimental.stateless_dropout("
        "x, 0.25, [1, 2]) if training else x)",
        free_run=False,
    ),
    fault("average-pooling", "loss", "layer-option", "MaxPooling2D(", "AveragePooling2D(2"),
    fault("pool-window", "loss", "layer-option", "MaxPooling2D()", 'MaxPooling2D(3, 2, "same")'),
    fault(
        "flatten-order",
        "loss",
        "layer-option",
        "layers.Flatten()",
        "layers.Permute((3, 1, 2)), layers.Flatten()",
    ),
    fault("valid-padding", "variables", "variable-shape", 'padding="same", ', ""),
    fault("linear-dense", "loss", "activation", '32, activation="relu"', "32"),
    fault("default-stddev", "init", "initializer", "stddev=0.1", ""),
    fault("not-truncated", "init", "initializer", "TruncatedNormal", "RandomNormal"),
    fault("zero-bias", "init", "initializer", "Constant(0.1)", "Zeros()"),
    fault("default-epsilon", "update", "optimizer-epsilon", ", epsilon=1e-8", ""),
    fault("rate-one-percent-off", "update", "learning-rate", "Adam(0.001", "Adam(0.00101"),
    fault(
        "gradient-cut",
        "gradient",
        "stop-gradient",
        "layers.Flatten()",
        "layers.Lambda(lambda x: 0 * x + tf.stop_gradient(x)), layers.Flatten()",
    ),
    harmless("xla", "@tf.function", "@tf.function(jit_compile=True)"),
    harmless(
        "relu-after-pooling",
        'padding="same", activation="relu"',
        'padding="same"',
        "layers.MaxPooling2D()",
        "layers.MaxPooling2D(), layers.ReLU()",
    ),
    harmless("reshape", "Flatten()", "Reshape((144,))"),
    harmless(
        "nn-dropout",
        DROPOUT,
        "layers.Lambda(lambda x, training=False: tf.nn.dropout(x, 0.25) if training else x)",
    ),
    harmless(
        "no-evaluation",
        "print(float(cross_entropy(labels, model(images))))",
        "pass",
        free_run=False,
    ),
]
