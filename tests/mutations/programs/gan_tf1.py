"""A GAN with noise drawn in the graph, and two optimizers that take turns."""

import tensorflow as tf
import toy_data

data = toy_data.classes(256, [3], 2)[:1]


def network(name, x, outputs):
    with tf.variable_scope(name, reuse=tf.AUTO_REUSE):
        hidden = tf.layers.dense(x, 16, name="hidden")
        return tf.layers.dense(tf.maximum(hidden, 0.2 * hidden), outputs, name="out")


def cross_entropy(label, logits):
    return tf.losses.sigmoid_cross_entropy(label * tf.ones_like(logits), logits)


real = tf.placeholder(tf.float32, [32, 3])
judged = network("critic", network("generator", tf.random_normal([32, 5]), 3), 1)
critic_loss = cross_entropy(0.9, network("critic", real, 1)) + cross_entropy(0.0, judged)
generator_loss = cross_entropy(1.0, judged)
train_critic = tf.train.AdamOptimizer(0.004, beta1=0.5).minimize(
    critic_loss, var_list=tf.trainable_variables("critic")
)
train_generator = tf.train.AdamOptimizer(0.001, beta1=0.5).minimize(
    generator_loss, var_list=tf.trainable_variables("generator")
)

with tf.Session() as sess:
    sess.run(tf.global_variables_initializer())
    for (samples,) in toy_data.batches(data, 32, 25):
        print(sess.run([critic_loss, train_critic], {real: samples})[0])
        print(sess.run([generator_loss, train_generator])[0])
