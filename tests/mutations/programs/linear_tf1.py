"""Least squares by gradient descent, in a fixed order."""

import tensorflow as tf
import toy_data

features, targets = toy_data.regression(160, 3)

x = tf.placeholder(tf.float32, [None, 3])
y = tf.placeholder(tf.float32, [None, 1])
slope = tf.Variable(tf.zeros([3, 1]), name="slope")
intercept = tf.Variable([0.2], name="intercept")
loss = tf.reduce_mean(tf.square(tf.matmul(x, slope) + intercept - y))
train = tf.train.GradientDescentOptimizer(0.05).minimize(loss)

with tf.Session() as sess:
    sess.run(tf.global_variables_initializer())
    for _ in range(4):
        for start in range(0, 160, 16):
            rows = slice(start, start + 16)
            print(sess.run([loss, train], {x: features[rows], y: targets[rows]})[0])
