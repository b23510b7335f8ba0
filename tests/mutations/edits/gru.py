from tests.mutations.cases import fault, harmless

BIAS = "np.repeat([1.0, 1.0, 0.0], 12)"

EDITS = [
    fault(
        "reset-after",
        "variables",
        "rnn-cell",
        ", reset_after=False",
        "",
        BIAS,
        f"np.stack([{BIAS}, np.zeros(36)])",
    ),
    fault("gate-bias-zero", "init", "initializer", BIAS, "np.zeros(36)"),
    fault("backwards", "loss", "rnn-cell", "GRU(12", "GRU(12, go_backwards=True"),
    fault(
        "accumulator",
        "update",
        "optimizer-accumulator",
        "Adagrad(0.1",
        "Adagrad(0.1, initial_accumulator_value=0.2",
    ),
    harmless("adagrad-epsilon", ", epsilon=0.0", ""),
    harmless("run-eagerly", "from_logits=True),", "from_logits=True),\n    run_eagerly=True,"),
]
