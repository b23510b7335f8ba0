"""One persistent tape: all gradients first, then both updates."""

import keras
import tensorflow as tf
import toy_data

data = toy_data.classes(128, [32], 4)[:1]

encoder = keras.layers.Dense(6, "softplus", bias_initializer="glorot_uniform")
decoder = keras.layers.Dense(32, bias_initializer="glorot_uniform")
model = keras.Sequential([keras.Input((32,)), encoder, decoder])
encoder_optimizer = keras.optimizers.SGD(0.002)
decoder_optimizer = keras.optimizers.RMSprop(0.002, momentum=0.5, centered=True, epsilon=1e-10)
decoder_optimizer.build(decoder.weights)
for slot in decoder_optimizer.variables:
    if "velocity" in slot.name:
        slot.assign(tf.ones_like(slot))


@tf.function
def train_step(x):
    with tf.GradientTape(persistent=True) as tape:
        loss = tf.reduce_sum(tf.square(model(x) - x))
    d_encoder = tape.gradient(loss, encoder.weights)
    d_decoder = tape.gradient(loss, decoder.weights)
    encoder_optimizer.apply(d_encoder, encoder.weights)
    decoder_optimizer.apply(d_decoder, decoder.weights)
    return loss


for (inputs,) in toy_data.batches(data, 8, 30):
    print(float(train_step(inputs)))
