"""A functional model with a layer of its own."""

import keras
import tensorflow as tf
import toy_data

images, labels = toy_data.classes(64, [3, 3, 2], 3)
data = images / 100, labels


class FusedNorm(keras.layers.Layer):
    def build(self, shape):
        self.gamma = self.add_weight(shape=shape[-1:], initializer="ones")
        self.beta = self.add_weight(shape=shape[-1:], initializer="zeros")
        self.mean = self.add_weight(shape=shape[-1:], initializer="zeros", trainable=False)
        self.variance = self.add_weight(shape=shape[-1:], initializer="ones", trainable=False)

    def call(self, x, training=False):
        mean, variance = self.mean, self.variance
        if training:
            mean, variance = tf.nn.moments(x, [0, 1, 2])
            n = tf.cast(tf.size(x) // x.shape[-1], tf.float32)
            self.mean.assign(0.5 * self.mean + 0.5 * mean)
            self.variance.assign(0.5 * self.variance + 0.5 * variance * n / (n - 1))
        return tf.nn.batch_normalization(x, mean, variance, self.beta, self.gamma, 1.001e-5)


source = keras.Input((5, 5, 2))
maps = FusedNorm()(keras.layers.Conv2D(6, 3, strides=2, use_bias=False)(source))
model = keras.Model(source, keras.layers.Dense(3)(keras.layers.Flatten()(keras.ops.tanh(maps))))
optimizer = keras.optimizers.SGD(0.05)


def compute_loss(x, y, training):
    resized = tf.raw_ops.ResizeBilinear(images=x, size=[5, 5])
    logits = model(resized, training=training)
    return tf.reduce_mean(tf.nn.sparse_softmax_cross_entropy_with_logits(y, logits))


@tf.function
def train_step(x, y):
    with tf.GradientTape() as tape:
        loss = compute_loss(x, y, True)
    optimizer.apply(tape.gradient(loss, model.trainable_weights), model.trainable_weights)
    return loss


for inputs, targets in toy_data.batches(data, 4, 30):
    print(float(train_step(inputs, targets)))
print(float(compute_loss(*data, False)))
