from tests.mutations.cases import fault, harmless

NOISE = "tf.random.normal([32, 5])"
CRITIC_TURN = "    print(float(train_critic(samples)))\n"
GENERATOR_TURN = "    print(float(train_generator()))\n"

EDITS = [
    fault(
        "rates-swapped",
        "update",
        "learning-rate",
        "Adam(0.004",
        "Adam(1e-3",
        "Adam(0.001",
        "Adam(4e-3",
    ),
    fault("generator-beta", "update", "optimizer-decay", "0.001, beta_1=0.5", "0.001"),
    fault(
        "generator-trains-critic",
        "variables",
        "variable-not-trained",
        "= generator.trainable_weights",
        "= generator.trainable_weights + critic.trainable_weights",
    ),
    fault("hard-labels", "loss", "loss-formula", "cross_entropy(0.9", "cross_entropy(1.0"),
    fault("saturating-loss", "loss", "loss-formula", "cross_entropy(1.0", "-cross_entropy(0.0"),
    fault("leaky-default", "loss", "activation", "LeakyReLU(0.2)", "LeakyReLU()"),
    fault("uniform-noise", "loss", "random-draws", NOISE, "tf.random.uniform([32, 5], -1, 1)"),
    fault("noise-scale", "loss", "random-draws", NOISE, "tf.random.normal([32, 5], stddev=0.5)"),
    fault(
        "noise-frozen-by-tracing",
        "loss",
        "random-draws",
        NOISE,
        'tf.constant(toy_data.np.random.RandomState(2).randn(32, 5), "float32")',
    ),
    fault(
        "generator-first",
        "variables",
        "update-order",
        CRITIC_TURN + GENERATOR_TURN,
        GENERATOR_TURN + CRITIC_TURN,
    ),
    harmless(
        "critic-built-first",
        "generator = network(5, 3)\ncritic = network(3, 1)",
        "critic = network(3, 1)\ngenerator = network(5, 3)",
    ),
    harmless(
        "fake-outside-tape",
        "    with tf.GradientTape() as tape:\n        fake = generator(noise())\n",
        "    fake = generator(noise())\n    with tf.GradientTape() as tape:\n",
    ),
    harmless(
        "softplus",
        "cross_entropy(1.0, critic(generator(noise())))",
        "tf.reduce_mean(tf.nn.softplus(-critic(generator(noise()))))",
    ),
    harmless(
        "generator-object",
        NOISE,
        "stream.normal([32, 5])",
        "def noise",
        "stream = tf.random.Generator.from_seed(1)\n\n\ndef noise",
        free_run=False,
    ),
]
