"""Two Keras models and two traced steps."""

import keras
import tensorflow as tf
import toy_data
from keras import layers

data = toy_data.classes(256, [3], 2)[:1]


def network(inputs, outputs):
    stack = [layers.Dense(16), layers.LeakyReLU(0.2), layers.Dense(outputs)]
    return keras.Sequential([keras.Input((inputs,)), *stack])


def cross_entropy(label, logits):
    labels = label * tf.ones_like(logits)
    return tf.reduce_mean(tf.nn.sigmoid_cross_entropy_with_logits(labels, logits))


def noise():
    return tf.random.normal([32, 5])


generator = network(5, 3)
critic = network(3, 1)
critic_optimizer = keras.optimizers.Adam(0.004, beta_1=0.5, epsilon=1e-8)
generator_optimizer = keras.optimizers.Adam(0.001, beta_1=0.5, epsilon=1e-8)


@tf.function
def train_critic(real):
    with tf.GradientTape() as tape:
        fake = generator(noise())
        loss = cross_entropy(0.9, critic(real)) + cross_entropy(0.0, critic(fake))
    weights = critic.trainable_weights
    critic_optimizer.apply(tape.gradient(loss, weights), weights)
    return loss


@tf.function
def train_generator():
    with tf.GradientTape() as tape:
        loss = cross_entropy(1.0, critic(generator(noise())))
    weights = generator.trainable_weights
    generator_optimizer.apply(tape.gradient(loss, weights), weights)
    return loss


for (samples,) in toy_data.batches(data, 32, 25):
    print(float(train_critic(samples)))
    print(float(train_generator()))
