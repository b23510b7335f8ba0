from tests.mutations.cases import fault, harmless

NORM = "BatchNormalization(momentum=0.9"
REPORT = "    print(float(train_step(inputs, targets)))"

EDITS = [
    fault("default-momentum", "state", "norm-momentum", NORM, "BatchNormalization("),
    fault("momentum-complement", "state", "norm-momentum", NORM, "BatchNormalization(momentum=0.1"),
    fault("epsilon", "loss", "norm-epsilon", NORM, NORM + ", epsilon=1e-5"),
    fault("training-not-passed", "loss", "training-mode", "x, training=True", "x"),
    fault("not-trainable", "variables", "variable-not-trained", NORM, NORM + ", trainable=False"),
    fault("no-gamma", "variables", "variable-missing", NORM, NORM + ", scale=False"),
    fault(
        "evaluated-in-training-mode",
        "state",
        "norm-updates",
        REPORT,
        REPORT + "\n    model(data[0], training=True)",
    ),
    fault("nesterov", "update", "optimizer-kind", "0.05, momentum=0.9", "0.05, 0.9, nesterov=True"),
    fault("no-momentum", "update", "optimizer-decay", "0.05, momentum=0.9", "0.05"),
    fault("huber-delta", "loss", "loss-formula", "Huber()", "Huber(2.0)"),
    harmless("xla", "@tf.function", "@tf.function(jit_compile=True)"),
    harmless("evaluated-between-steps", REPORT, REPORT + "\n    model(data[0])"),
    harmless("built-early", "huber = ", "model(data[0])\nhuber = "),
    harmless(
        "v1-optimizer",
        "keras.optimizers.SGD(0.05, momentum=0.9)",
        "tf.compat.v1.train.MomentumOptimizer(0.05, 0.9)",
        "optimizer.apply(tape.gradient(loss, model.trainable_weights), model.trainable_weights)",
        "weights = [w.value for w in model.trainable_weights]\n"
        "    optimizer.apply_gradients(zip(tape.gradient(loss, weights), weights))",
    ),
]
