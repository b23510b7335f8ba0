"""Small TF1 programs, put together at random from layers, losses, optimizers and layouts."""

import random
import textwrap

from tests.convert.harness import HEADER

HELPERS = """
def add_layer(inputs, out_size, activation=None):
    weights = tf.Variable(tf.random_normal([int(inputs.shape[1]), out_size], stddev=0.5))
    total = tf.matmul(inputs, weights) + tf.Variable(tf.zeros([out_size]) + 0.1)
    return activation(total) if activation else total

def shared(inputs, name, reuse):
    with tf.variable_scope(name, reuse=reuse):
        return tf.tanh(tf.matmul(inputs, tf.get_variable("w", [4, 4])))
"""
BLOCKS = [
    "h = add_layer(h, 4, {activation})",
    "h = tf.layers.dense(h, 4, activation={activation})",
    "W = tf.Variable(tf.truncated_normal([4, 4], stddev=0.5))\nh = {activation}(tf.matmul(h, W))",
    "for i in range(2):\n    h = h + tf.layers.dense(h, 4, {activation})",
    "for size in (3, 4):\n    h = add_layer(h, size, {activation})",
    "h = shared(h, 'pair{n}', None)\nh = shared(h * 2, 'pair{n}', True)",
    "scale = {n}.5\nh = h * scale\nscale = 0.5",
    "if WIDE:\n    h = tf.layers.dense(tf.concat([h, h * h], 1), 4)\nelse:\n    h = -h",
    "h = tf.nn.dropout(h, keep)",
    "first = h\nh = tf.sin(h)\nh = tf.where(h[:, 0] > 0, h, first)",
    "parts = []\nfor k in range(2):\n    parts.append(tf.layers.dense(h, 2))\n"
    "h = tf.concat(parts, 1)",
    "cell = tf.nn.rnn_cell.{cell}(4)\n"
    "h = tf.reshape(h, [-1, 2, 2])\n"
    "h = tf.nn.dynamic_rnn(cell, h, dtype=tf.float32, scope='r{n}')[0][:, -1]",
]
LOSSES = [
    "tf.reduce_mean(tf.reduce_sum(tf.square(y - h), reduction_indices=[1]))",
    "tf.losses.huber_loss(y, h)",
    "tf.reduce_mean(tf.nn.softmax_cross_entropy_with_logits(labels=tf.nn.softmax(y), logits=h))",
    "tf.reduce_mean(tf.square(y - h)) + "
    "0.01 * tf.add_n([tf.nn.l2_loss(v) for v in tf.trainable_variables()])",
]
OPTIMIZERS = [
    "GradientDescentOptimizer({rate})",
    "MomentumOptimizer({rate}, 0.8)",
    "AdamOptimizer({rate}, epsilon=1e-4)",
    "RMSPropOptimizer({rate})",
    "AdagradOptimizer({rate})",
]
RATES = ["0.02", "tf.train.exponential_decay(0.02, step, 1, 0.5)"]
UPDATES = [
    "train = tf.train.{optimizer}.minimize(loss, global_step=step)",
    "opt = tf.train.{optimizer}\n"
    "pairs = [(tf.clip_by_norm(g, 0.5), v) "
    "for g, v in opt.compute_gradients(loss) if g is not None]\n"
    "train = opt.apply_gradients(pairs, step)",
]
RUNS = [
    "sess.run({train}, {feeds})\nprint(sess.run({loss}, {feeds}))",
    "_, value = sess.run([{train}, {loss}], feed_dict={feeds})\nprint(value)",
    "feeds = {feeds}\nprint(sess.run({{'op': {train}, 'loss': {loss}}}, feeds))",
    "{train}.run({feeds})\nprint({loss}.eval({feeds}))",
]
HANDLES = ("x", "y", "keep", "h", "loss", "train")


def indented(text, levels=1):
    return textwrap.indent(text, "    " * levels)


def generate(seed):
    pick = random.Random(seed)
    blocks = [BLOCKS[pick.randrange(3)], *pick.choices(BLOCKS, k=pick.randint(1, 4))]
    choices = {
        "activation": pick.choice(["tf.tanh", "tf.nn.softplus", "tf.sigmoid"]),
        "cell": pick.choice(["BasicRNNCell", "LSTMCell", "GRUCell"]),
    }
    optimizer = pick.choice(OPTIMIZERS).format(rate=pick.choice(RATES))
    lines = [
        "x = tf.placeholder(tf.float32, [None, 4])",
        "y = tf.placeholder(tf.float32, [None, 4])",
        "keep = tf.placeholder(tf.float32)",
        "step = tf.Variable(0, trainable=False)",
        "h = x",
        *(block.format(n=n, **choices) for n, block in enumerate(blocks)),
        f"loss = {pick.choice(LOSSES)}",
        pick.choice(UPDATES).format(optimizer=optimizer),
    ]
    layout = pick.choice(["script", "main", "class", "builder"])
    names = {name: f"model.{name}" if layout == "class" else name for name in HANDLES}
    feeds = "{{{x}: data, {y}: -data, {keep}: 0.75}}".format(**names)
    training = (
        "with tf.Session() as sess:\n"
        "    sess.run(tf.global_variables_initializer())\n"
        "    for _ in range(3):\n"
        + indented(pick.choice(RUNS).format(feeds=feeds, **names), 2)
        + "\n    print(sess.run({h}, {{{x}: data[:2], {keep}: 1.0}}))".format(**names)
    )
    settings = f"WIDE = {pick.random() < 0.5}\ndata = np.random.randn(6, 4)\n"
    return HEADER + settings + HELPERS + "\n" + laid_out(layout, "\n".join(lines), training) + "\n"


def laid_out(layout, graph, training):
    listed = ", ".join(HANDLES)
    if layout == "script":
        return f"{graph}\n{training}"
    if layout == "main":
        return f"def main():\n{indented(graph)}\n{indented(training)}\n\nmain()"
    if layout == "builder":
        builder = f"def build():\n{indented(graph)}\n    return {listed}"
        return f"{builder}\n\n{listed} = build()\n{training}"
    kept = "\n".join(f"self.{name} = {name}" for name in HANDLES)
    body = indented(f"{graph}\n{kept}", 2)
    return f"class Model:\n    def __init__(self):\n{body}\n\nmodel = Model()\n{training}"
