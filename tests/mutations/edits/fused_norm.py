from tests.mutations.cases import fault, harmless

EDITS = [
    fault(
        "stock-layer",
        "state",
        "norm-variance",
        "FusedNorm()(",
        "keras.layers.BatchNormalization(momentum=0.5, epsilon=1.001e-5)(",
    ),
    fault("epsilon-below-the-floor", "loss", "norm-epsilon", "1.001e-5", "1e-8"),
    fault(
        "mean-not-updated",
        "state",
        "norm-updates",
        "self.mean.assign(0.5 * self.mean + 0.5 * mean)",
        "pass",
    ),
    fault(
        "half-pixel-resize",
        "loss",
        "op-meaning",
        "tf.raw_ops.ResizeBilinear(images=x,",
        "tf.image.resize(x,",
    ),
    harmless(
        "assign-sub", "assign(0.5 * self.mean + 0.5 * mean)", "assign_sub((self.mean - mean) / 2)"
    ),
    harmless("eager", "@tf.function\n", ""),
]
