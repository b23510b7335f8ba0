from tests.mutations.cases import fault, harmless

ADAM = "Adam(0.01, epsilon=1e-8"
LOSS = "SparseCategoricalCrossentropy(from_logits=True"
APPLY = "    optimizer.apply_gradients"
ONE_HOT = (
    "SparseCategorical",
    "Categorical",
    "cross_entropy(y,",
    "cross_entropy(tf.one_hot(y, 5),",
)

EDITS = [
    fault("default-epsilon", "update", "optimizer-epsilon", ", epsilon=1e-8", ""),
    fault("default-rate", "update", "learning-rate", "Adam(0.01, ", "Adam("),
    fault("beta-1", "update", "optimizer-decay", ADAM, ADAM + ", beta_1=0.8"),
    fault("beta-2", "update", "optimizer-decay", ADAM, ADAM + ", beta_2=0.99"),
    fault("amsgrad", "update", "optimizer-kind", ADAM, ADAM + ", amsgrad=True"),
    fault("sgd", "update", "optimizer-kind", ADAM, "SGD(0.01"),
    fault("adamw", "update", "weight-decay", "Adam(", "AdamW("),
    fault("clipped", "update", "gradient-clipping", ADAM, ADAM + ", clipvalue=0.05"),
    fault(
        "crossed-gradients",
        "update",
        "gradient-pairing",
        APPLY,
        "    gradients[0], gradients[2] = gradients[2], gradients[0]\n" + APPLY,
    ),
    fault("l2-without-half", "loss", "regularizer", "L2(0.001)", "L2(0.002)"),
    fault("l2-not-added", "loss", "regularizer", " + sum(model.losses)", ""),
    fault("logits-as-probabilities", "loss", "logits", "from_logits=True", ""),
    fault(
        "softmax-twice",
        "loss",
        "logits",
        "Dense(5, ",
        'Dense(5, "softmax", ',
        "model(x))",
        "1.0 * model(x))",
    ),
    fault("summed", "loss", "loss-reduction", LOSS, LOSS + ', reduction="sum"'),
    fault("smoothed", "loss", "loss-formula", LOSS, LOSS + ", label_smoothing=0.1", *ONE_HOT),
    fault("relu", "loss", "activation", '"tanh"', '"relu"'),
    fault(
        "wider",
        "variables",
        "variable-shape",
        "second = keras.layers.Dense(24",
        "second = keras.layers.Dense(32",
    ),
    fault("no-bias", "variables", "variable-missing", "Dense(5, ", "Dense(5, use_bias=False, "),
    fault("layer-left-out", "variables", "variable-missing", "first, second, head", "first, head"),
    fault(
        "frozen-layer",
        "variables",
        "variable-not-trained",
        'name="first"',
        'name="first", trainable=False',
    ),
    fault(
        "he-normal", "init", "initializer", '"tanh", ', '"tanh", kernel_initializer="he_normal", '
    ),
    fault(
        "one-initializer-object",
        "init",
        "random-draws",
        "first = ",
        "start = keras.initializers.GlorotUniform()\nfirst = ",
        '"tanh", ',
        '"tanh", kernel_initializer=start, ',
        free_run=False,
    ),
    harmless("xla", "@tf.function", "@tf.function(jit_compile=True)"),
    harmless("eager", "@tf.function\n", ""),
    harmless("one-hot", *ONE_HOT),
    harmless(
        "names-swapped",
        'name="first"',
        'name="other"',
        'name="second"',
        'name="first"',
        'name="other"',
        'name="second"',
    ),
    harmless(
        "built-in-reverse",
        "model = ",
        "for layer in (head, second, first):\n    layer.build((None, 24))\nmodel = ",
    ),
    harmless("listed-in-reverse", "model.trainable_variables", "model.trainable_variables[::-1]"),
    harmless(
        "float32-betas", ADAM, ADAM + ", beta_1=0.8999999761581421, beta_2=0.9990000128746033"
    ),
    harmless(
        "nn-loss",
        "cross_entropy(y, model(x))",
        "tf.reduce_mean(tf.nn.sparse_softmax_cross_entropy_with_logits(y, model(x)))",
    ),
]
