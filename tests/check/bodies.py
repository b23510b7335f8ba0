"""Program text that several tests share. It follows the `write` fixture's header."""

MODEL = """
x = tf.placeholder(tf.float32, [None, 3])
y = tf.placeholder(tf.float32, [None, 1])
w = tf.Variable(tf.random_normal([3, 1]))
b = tf.Variable(0.1)
loss = tf.reduce_mean(tf.square(tf.matmul(x, w) + b - y))
feed = {x: inputs, y: targets}
"""
SGD = "train = tf.train.GradientDescentOptimizer(0.1).minimize(loss)\n"
LOOP = """
session = tf.Session()
session.run(tf.global_variables_initializer())
for step in range(15):
    session.run(train, feed)
"""
LEGACY = MODEL + SGD + LOOP

PORT_MODEL = """
w = tf.Variable(tf.random.normal([3, 1]))
b = tf.Variable(0.1)
optimizer = keras.optimizers.SGD(0.1)

@tf.function
def train(x, y):
    with tf.GradientTape() as tape:
        loss = tf.reduce_mean(tf.square(x @ w + b - y))
    optimizer.apply_gradients(zip(tape.gradient(loss, [w, b]), [w, b]))
"""
PORT_LOOP = """
for step in range(15):
    train(inputs, targets)
"""
PORT = PORT_MODEL + PORT_LOOP


def edited(text, old, new):
    assert old in text
    return text.replace(old, new)
