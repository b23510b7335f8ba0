from tests.mutations.cases import fault, harmless

LOSS = 'loss="mse"'
FIT = "x, y, batch_size=12, epochs=5, shuffle=False"

EDITS = [
    fault("shuffled", "data", "batch-order", ", shuffle=False", ""),
    fault("default-batch", "data", "batch-size", "batch_size=12, ", ""),
    fault("partial-batch", "data", "batch-size", "[:96]", ""),
    fault("validation-split", "data", "batch-order", "epochs=5", "epochs=5, validation_split=0.25"),
    fault(
        "dataset-shuffled",
        "data",
        "batch-order",
        "import keras\n",
        "import keras\nimport tensorflow as tf\n",
        FIT,
        "tf.data.Dataset.from_tensor_slices((x, y)).shuffle(96, seed=1).batch(12), epochs=5",
    ),
    fault(
        "unused-regularizer",
        "loss",
        "regularizer",
        '"sigmoid"',
        '"sigmoid", kernel_regularizer=keras.regularizers.L2(0.005)',
    ),
    fault("mae", "loss", "loss-formula", '"mse"', '"mae"'),
    fault("no-nesterov", "update", "optimizer-kind", ", nesterov=True", ""),
    fault(
        "rate-callback",
        "update",
        "rate-schedule",
        "verbose=0",
        "verbose=0, callbacks=[keras.callbacks.LearningRateScheduler("
        "lambda epoch: 0.05 if epoch < 3 else 0.04)]",
    ),
    fault(
        "max-norm",
        "update",
        "weight-decay",
        "Dense(3)",
        "Dense(3, kernel_constraint=keras.constraints.MaxNorm(1.5))",
    ),
    fault(
        "fused-steps-rate",
        "update",
        "learning-rate",
        LOSS,
        LOSS + ", steps_per_execution=4",
        "SGD(0.05",
        "SGD(0.04",
    ),
    harmless("steps-per-execution", LOSS, LOSS + ", steps_per_execution=4"),
    harmless("xla", LOSS, LOSS + ", jit_compile=True"),
    harmless(
        "metrics-and-validation",
        LOSS,
        LOSS + ', metrics=["mae"]',
        "epochs=5",
        "epochs=5, validation_data=(features, targets)",
    ),
    harmless(
        "dataset",
        "import keras\n",
        "import keras\nimport tensorflow as tf\n",
        FIT,
        "tf.data.Dataset.from_tensor_slices((x, y)).batch(12).prefetch(2), epochs=5",
    ),
]
