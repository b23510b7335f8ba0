"""Faint images, resized, through a fused batch norm with a tiny epsilon."""

import tensorflow as tf
import toy_data

images, labels = toy_data.classes(64, [3, 3, 2], 3)
data = images / 100, labels

x = tf.placeholder(tf.float32, [None, 3, 3, 2])
y = tf.placeholder(tf.int32, [None])
training = tf.placeholder(tf.bool, [])
maps = tf.layers.conv2d(tf.image.resize_images(x, [5, 5]), 6, 3, strides=2, use_bias=False)
# TensorFlow 1.15 raises any smaller epsilon to this one; the compat.v1 of TensorFlow 2 does not.
maps = tf.layers.batch_normalization(maps, momentum=0.5, epsilon=1.001e-5, training=training)
logits = tf.layers.dense(tf.layers.flatten(tf.tanh(maps)), 3)
loss = tf.losses.sparse_softmax_cross_entropy(y, logits)
step = tf.train.GradientDescentOptimizer(0.05).minimize(loss)
train = tf.group(step, tf.get_collection(tf.GraphKeys.UPDATE_OPS))

with tf.Session() as sess:
    sess.run(tf.global_variables_initializer())
    for inputs, targets in toy_data.batches(data, 4, 30):
        print(sess.run([loss, train], {x: inputs, y: targets, training: True})[0])
    print(sess.run(loss, {x: data[0], y: data[1], training: False}))
