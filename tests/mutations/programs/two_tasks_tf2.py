"""One optimizer, built for both."""

import keras
import tensorflow as tf
import toy_data

features, targets = (array.astype("float64") for array in toy_data.regression(64, 5, 3))

left = tf.Variable(tf.zeros([5, 1], "float64"), name="left")
right = tf.Variable(tf.zeros([5, 2], "float64"), name="right")
optimizer = keras.optimizers.Adam(0.03125, epsilon=1e-8)
optimizer.build([left, right])
tasks = [(left, targets[:, :1], optimizer), (right, targets[:, 1:], optimizer)]

for _ in range(20):
    for weight, y, solver in tasks:
        with tf.GradientTape() as tape:
            loss = tf.reduce_mean(tf.square(tf.matmul(features, weight) - y))
        solver.apply_gradients([(tape.gradient(loss, weight), weight)])
        print(float(loss))
