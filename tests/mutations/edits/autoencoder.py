from tests.mutations.cases import fault, harmless

SECOND = "    d_decoder = tape.gradient(loss, decoder.weights)\n"
FIRST_UPDATE = "    encoder_optimizer.apply(d_encoder, encoder.weights)\n"
SECOND_UPDATE = "    decoder_optimizer.apply(d_decoder, decoder.weights)\n"
AGAIN = """\
    with tf.GradientTape() as tape:
        later = tf.reduce_sum(tf.square(model(x) - x))
    d_decoder = tape.gradient(later, decoder.weights)
"""

EDITS = [
    fault("in-sequence", "loss", "update-order", SECOND + FIRST_UPDATE, FIRST_UPDATE + AGAIN),
    fault(
        "keras-sum",
        "loss",
        "loss-reduction",
        "tf.reduce_sum(tf.square(model(x) - x))",
        'keras.losses.MeanSquaredError("sum")(x, model(x))',
    ),
    fault("zero-bias", "init", "initializer", ', bias_initializer="glorot_uniform"', ""),
    fault("not-centred", "update", "optimizer-kind", " centered=True,", ""),
    fault("accumulator-at-zero", "update", "optimizer-accumulator", "ones_like", "zeros_like"),
    harmless("updates-swapped", FIRST_UPDATE + SECOND_UPDATE, SECOND_UPDATE + FIRST_UPDATE),
    harmless(
        "one-gradient-call",
        "    d_encoder = tape.gradient(loss, encoder.weights)\n" + SECOND,
        "    d_encoder, d_decoder = tape.gradient(loss, [encoder.weights, decoder.weights])\n",
    ),
]
