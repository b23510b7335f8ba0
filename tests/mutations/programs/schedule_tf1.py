"""Momentum with a rate that halves, and a moving average of the weights."""

import tensorflow as tf
import toy_data

features, targets = toy_data.regression(64, 8, 4)

weight = tf.get_variable("weight", [8, 4])
bias = tf.get_variable("bias", initializer=tf.zeros([1, 4]))
step = tf.train.get_or_create_global_step()
loss = tf.losses.mean_squared_error(targets, tf.matmul(features, weight) + bias)
rate = tf.train.exponential_decay(0.05, step, 10, 0.5, staircase=True)
average = tf.train.ExponentialMovingAverage(0.75, step)
descend = tf.train.MomentumOptimizer(rate, 0.8).minimize(loss, step)
update_average = average.apply([weight])

with tf.Session() as sess:
    sess.run(tf.global_variables_initializer())
    for _ in range(40):
        print(sess.run([loss, descend])[0])
        sess.run(update_average)
    print(abs(sess.run(average.average(weight))).sum())
