"""Batch norm whose update ops never run, a layer norm over whole maps, and Adadelta."""

import tensorflow as tf
import toy_data

data = toy_data.classes(128, [4, 4, 3], 3)

x = tf.placeholder(tf.float32, [None, 4, 4, 3])
y = tf.placeholder(tf.int32, [None])
training = tf.placeholder(tf.bool, [])
maps = tf.layers.conv2d(x, 8, 2, activation=tf.nn.leaky_relu)
mean, variance = tf.nn.moments(maps, [1, 2, 3], keep_dims=True)
flat = tf.layers.flatten((maps - mean) * tf.rsqrt(variance + 1e-12))
hidden = tf.layers.batch_normalization(flat, scale=False, training=training)
gate = tf.clip_by_value(0.2 * hidden + 0.5, 0, 1)
loss = tf.losses.sparse_softmax_cross_entropy(y, tf.layers.dense(gate, 3))
train = tf.train.AdadeltaOptimizer(0.5).minimize(loss)

with tf.Session() as sess:
    sess.run(tf.global_variables_initializer())
    for inputs, labels in toy_data.batches(data, 16, 30):
        print(sess.run([loss, train], {x: inputs, y: labels, training: True})[0])
    print(sess.run(loss, {x: data[0], y: data[1], training: False}))
