"""Batch norm whose update ops run, with momentum, in a monitored session."""

import tensorflow as tf
import toy_data

data = toy_data.regression(200, 6, 2)

x = tf.placeholder(tf.float32, [None, 6])
y = tf.placeholder(tf.float32, [None, 2])
training = tf.placeholder_with_default(False, [])
hidden = tf.layers.batch_normalization(tf.layers.dense(x, 12), momentum=0.9, training=training)
loss = tf.losses.huber_loss(y, tf.layers.dense(tf.nn.elu(hidden), 2))
with tf.control_dependencies(tf.get_collection(tf.GraphKeys.UPDATE_OPS)):
    train = tf.train.MomentumOptimizer(0.05, 0.9).minimize(loss)

with tf.train.MonitoredSession() as sess:
    for inputs, targets in toy_data.batches(data, 16, 40):
        print(sess.run([loss, train], {x: inputs, y: targets, training: True})[0])
    print(sess.run(loss, {x: data[0], y: data[1]}))
