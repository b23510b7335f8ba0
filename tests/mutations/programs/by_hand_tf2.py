"""A tf.Module that updates itself."""

import tensorflow as tf
import toy_data

features, labels = toy_data.classes(128, [12], 12)


class Network(tf.Module):
    def __init__(self):
        self.inner = tf.Variable(tf.random.normal([12, 12]), name="inner")
        self.outer = tf.Variable(tf.random.normal([12, 12], stddev=3.0), name="outer")

    @tf.function
    def train(self, x, y, rate):
        with tf.GradientTape() as tape:
            probabilities = tf.nn.softmax(tf.tanh(x @ self.inner) @ self.outer)
            losses = -tf.reduce_sum(tf.one_hot(y, 12) * tf.math.log(probabilities), 1)
        gradients = tape.gradient(losses, self.trainable_variables)
        for w, gradient in zip(self.trainable_variables, gradients, strict=True):
            w.assign(0.999 * w - rate * tf.clip_by_value(gradient, -4, 4))
        return tf.reduce_sum(losses)


network = Network()
for step, (inputs, targets) in enumerate(toy_data.batches([features, labels], 16, 40)):
    learning_rate = 0.004 if step < 25 else 0.001
    print(float(network.train(inputs, targets, tf.constant(learning_rate))))
