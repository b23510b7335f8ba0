from tests.mutations.cases import fault, harmless

CELL = "LSTM(12, "

EDITS = [
    fault(
        "accumulator-at-zero",
        "update",
        "optimizer-accumulator",
        "tf.ones_like(slot)",
        "tf.zeros_like(slot)",
    ),
    fault("default-epsilon", "update", "optimizer-epsilon", ", epsilon=1e-10", ""),
    fault("decay-ignored", "update", "optimizer-decay", "rho=0.6", "decay=0.6"),
    fault("no-forget-bias", "init", "rnn-cell", CELL, CELL + "unit_forget_bias=False, "),
    fault(
        "orthogonal",
        "init",
        "initializer",
        "lstm.cell.recurrent_kernel.assign(kernel[10:])\n",
        "",
        free_run=False,
    ),
    fault("no-mask", "loss", "sequence-mask", ", mask=tf.sequence_mask(lengths, 6)", ""),
    fault(
        "last-output-repeats",
        "loss",
        "sequence-mask",
        "keras.layers.LSTM(12, ",
        "keras.layers.RNN(keras.layers.LSTMCell(12), ",
        ", zero_output_for_mask=True",
        "",
    ),
    fault("state-swapped", "loss", "rnn-cell", "hidden, _cell", "_cell, hidden"),
    fault(
        "hard-sigmoid", "loss", "activation", CELL, CELL + 'recurrent_activation="hard_sigmoid", '
    ),
    harmless(
        "cell-in-rnn", "keras.layers.LSTM(12, ", "keras.layers.RNN(keras.layers.LSTMCell(12), "
    ),
    harmless("unrolled", CELL, CELL + "unroll=True, "),
    harmless("gates-drawn-in-place", "[i, f, c, o]", "[i, c, f, o]", free_run=False),
]
