"""A classifier with layers of equal shape, an L2 penalty and Adam."""

import tensorflow as tf
import toy_data

data = toy_data.classes(256, [24], 5)

x = tf.placeholder(tf.float32, [None, 24])
y = tf.placeholder(tf.int32, [None])
first = tf.layers.dense(x, 24, tf.tanh, name="first")
second = tf.layers.dense(first, 24, tf.tanh, name="second")
logits = tf.layers.dense(second, 5, name="logits")
kernels = [v for v in tf.trainable_variables() if "kernel" in v.name]
loss = tf.losses.softmax_cross_entropy(tf.one_hot(y, 5), logits)
loss += 0.002 * tf.add_n([tf.nn.l2_loss(kernel) for kernel in kernels])
train = tf.train.AdamOptimizer(0.01).minimize(loss)

sess = tf.InteractiveSession()
tf.global_variables_initializer().run()
for inputs, labels in toy_data.batches(data, 32, 40):
    print(loss.eval({x: inputs, y: labels}))
    train.run({x: inputs, y: labels})
