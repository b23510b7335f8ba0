"""Keras's LSTM, started as TF1 starts its one kernel."""

import keras
import numpy as np
import tensorflow as tf
import toy_data

data = (*toy_data.classes(128, [6, 10], 3), np.random.randint(2, 7, size=128))

lstm = keras.layers.LSTM(12, return_sequences=True, return_state=True, zero_output_for_mask=True)
lstm.build((None, 6, 10))
i, c, f, o = tf.split(keras.initializers.GlorotUniform()((22, 48)), 4, axis=1)
kernel = tf.concat([i, f, c, o], axis=1)
lstm.cell.kernel.assign(kernel[:10])
lstm.cell.recurrent_kernel.assign(kernel[10:])
head = keras.layers.Dense(3)
head.build((None, 12))
variables = lstm.trainable_variables + head.trainable_variables

optimizer = keras.optimizers.RMSprop(0.01, rho=0.6, epsilon=1e-10)
optimizer.build(variables)
for slot in optimizer.variables:
    if "velocity" in slot.name:
        slot.assign(tf.ones_like(slot))


@tf.function
def train_step(x, y, lengths):
    with tf.GradientTape() as tape:
        outputs, hidden, _cell = lstm(x, mask=tf.sequence_mask(lengths, 6))
        logits = head(hidden + tf.reduce_mean(outputs, 1))
        loss = tf.reduce_mean(tf.nn.sparse_softmax_cross_entropy_with_logits(y, logits))
    optimizer.apply(tape.gradient(loss, variables), variables)
    return loss


for inputs, labels, lengths in toy_data.batches(data, 16, 40):
    print(float(train_step(inputs, labels, lengths)))
