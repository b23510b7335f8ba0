"""Eager, with updates by hand."""

import tensorflow as tf
import toy_data

features, targets = toy_data.regression(160, 3)

slope = tf.Variable(tf.zeros([3, 1]), name="slope")
intercept = tf.Variable([0.2], name="intercept")
rate = 0.05

for _ in range(4):
    for start in range(0, 160, 16):
        rows = slice(start, start + 16)
        x, y = tf.constant(features[rows]), tf.constant(targets[rows])
        with tf.GradientTape() as tape:
            error = tf.matmul(x, slope) + intercept - y
            loss = tf.reduce_mean(tf.square(error))
        d_slope, d_intercept = tape.gradient(loss, [slope, intercept])
        slope.assign_sub(rate * d_slope)
        intercept.assign_sub(rate * d_intercept)
        print(float(loss))
