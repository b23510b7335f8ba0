"""Rows of a table fitted to ratings, by the optimizer that the argument names."""

import sys

import numpy as np
import tensorflow as tf
import toy_data

data = np.random.randint(20, size=200), np.random.randn(200, 8).astype("float32")
optimizer = {
    "momentum": tf.train.MomentumOptimizer(0.5, 0.9),
    "adagrad": tf.train.AdagradOptimizer(0.5),
    "rmsprop": tf.train.RMSPropOptimizer(0.1),
    "adadelta": tf.train.AdadeltaOptimizer(50.0),
    "ftrl": tf.train.FtrlOptimizer(0.5),
}[sys.argv[1]]

x = tf.placeholder(tf.int32, [None])
y = tf.placeholder(tf.float32, [None, 8])
table = tf.get_variable("table", [20, 8], initializer=tf.random_uniform_initializer())
loss = tf.losses.mean_squared_error(y, tf.gather(table, x))
train = optimizer.minimize(loss)

with tf.Session() as sess:
    sess.run(tf.global_variables_initializer())
    for ids, ratings in toy_data.batches(data, 12, 30):
        print(sess.run([loss, train], {x: ids, y: ratings})[0])
