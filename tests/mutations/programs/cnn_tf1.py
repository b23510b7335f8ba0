"""Two ReLU convolutions with pooling, and dropout with a fed keep probability."""

import sys

import numpy as np
import tensorflow as tf
import toy_data

seed, steps = map(int, sys.argv[1:] or [0, 30])
np.random.seed(seed)
tf.set_random_seed(seed)
data = toy_data.classes(512, [12, 12, 1], 4)


def parameters(*shape):
    weight = tf.Variable(tf.truncated_normal(shape, stddev=0.1))
    return weight, tf.Variable(tf.constant(0.1, shape=shape[-1:]))


def block(images, *shape):
    weight, bias = parameters(*shape)
    maps = tf.nn.relu(tf.nn.conv2d(images, weight, [1, 1, 1, 1], "SAME") + bias)
    return tf.nn.max_pool(maps, [1, 2, 2, 1], [1, 2, 2, 1], "SAME")


x = tf.placeholder(tf.float32, [None, 12, 12, 1])
y = tf.placeholder(tf.int32, [None])
keep_prob = tf.placeholder(tf.float32)
flat = tf.reshape(block(block(x, 3, 3, 1, 8), 3, 3, 8, 16), [-1, 144])
hidden = tf.nn.dropout(tf.nn.relu(tf.nn.xw_plus_b(flat, *parameters(144, 32))), keep_prob)
logits = tf.nn.xw_plus_b(hidden, *parameters(32, 4))
loss = tf.reduce_mean(tf.nn.sparse_softmax_cross_entropy_with_logits(labels=y, logits=logits))
train = tf.train.AdamOptimizer(0.001).minimize(loss)

with tf.Session() as sess:
    sess.run(tf.global_variables_initializer())
    for step, (images, labels) in enumerate(toy_data.batches(data, 16, steps)):
        if step % 10 == 0:
            print(sess.run(loss, {x: images, y: labels, keep_prob: 1.0}))
        print(sess.run([train, loss], {x: images, y: labels, keep_prob: 0.75})[1])
