"""Stock optimizers, kept from moving the rows that a batch lacks."""

import sys

import keras
import numpy as np
import tensorflow as tf
import toy_data

data = np.random.randint(20, size=200), np.random.randn(200, 8).astype("float32")
optimizer = {
    "momentum": keras.optimizers.SGD(0.5, momentum=0.9),
    "adagrad": keras.optimizers.Adagrad(0.5),
    "rmsprop": keras.optimizers.RMSprop(0.1, epsilon=1e-10),
    "adadelta": keras.optimizers.Adadelta(50.0, epsilon=1e-8),
    "ftrl": keras.optimizers.Ftrl(0.5),
}[sys.argv[1]]

table = tf.Variable(keras.initializers.RandomUniform(0, 1)((20, 8)), name="table")
optimizer.build([table])
slots = [slot for slot in optimizer.variables if slot.shape == (20, 8)]
if sys.argv[1] == "rmsprop":
    slots[0].assign(tf.ones((20, 8)))


@tf.function
def train_step(ids, ratings):
    with tf.GradientTape() as tape:
        loss = tf.reduce_mean(tf.square(tf.gather(table, ids) - ratings))
    gradient = tape.gradient(loss, table)
    present = tf.reduce_any(tf.range(20, dtype=ids.dtype)[:, None] == ids, 1, keepdims=True)
    before = [(variable, tf.identity(variable)) for variable in [table, *slots]]
    optimizer.apply_gradients([(tf.convert_to_tensor(gradient), table)])
    for variable, old in before:
        variable.assign(tf.where(present, variable, old))
    return loss


for ids, ratings in toy_data.batches(data, 12, 30):
    print(float(train_step(ids, ratings)))
