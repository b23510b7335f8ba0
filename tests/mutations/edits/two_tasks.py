from tests.mutations.cases import fault, harmless

EDITS = [
    fault(
        "a-counter-each",
        "update",
        "optimizer-state",
        "[:, 1:], optimizer",
        "[:, 1:], keras.optimizers.Adam(0.03125, epsilon=1e-8)",
    ),
    fault(
        "optimizer-made-each-step",
        "update",
        "optimizer-state",
        "solver.apply",
        "keras.optimizers.Adam(0.03125, epsilon=1e-8).apply",
    ),
    fault("float32", "variables", "precision", "float64", "float32", free_run=False),
    harmless("einsum", "tf.matmul(features, weight)", 'tf.einsum("ij,jk->ik", features, weight)'),
]
