from tests.mutations.cases import fault, harmless

NO_MASK = ("variable.assign(tf.where(present, variable, old))", "pass")
SLICES = ("tf.convert_to_tensor(gradient)", "gradient")

EDITS = [
    *(
        fault(f"{name}-moves-all-rows", "update", "sparse-update", *NO_MASK, arguments=(name,))
        for name in ("momentum", "rmsprop", "adadelta", "ftrl")
    ),
    fault("adagrad-repeated-ids", "update", "sparse-update", *SLICES, arguments=("adagrad",)),
    fault(
        "default-uniform",
        "init",
        "initializer",
        "Uniform(0, 1)",
        "Uniform()",
        arguments=("adagrad",),
    ),
    harmless("adagrad-needs-no-mask", *NO_MASK, arguments=("adagrad",)),
    harmless(
        "one-hot-lookup",
        "tf.gather(table, ids)",
        "tf.one_hot(ids, 20) @ table",
        arguments=("momentum",),
    ),
]
