"""A TensorFlow 1 classifier of two spirals."""

import numpy as np
import tensorflow as tf

angle = np.random.uniform(0.5, 9.0, 512)
labels = np.random.randint(0, 2, 512)
turned = angle + np.pi * labels
points = np.float32(np.c_[np.cos(turned), np.sin(turned)] * angle[:, None] / 4)

x = tf.placeholder(tf.float32, [None, 2])
y = tf.placeholder(tf.int64, [None])
hidden = tf.layers.dense(x, 32, tf.nn.relu)
hidden = tf.layers.dense(hidden, 32, tf.nn.relu)
logits = tf.layers.dense(hidden, 2)
loss = tf.losses.sparse_softmax_cross_entropy(y, logits)
train = tf.train.AdamOptimizer(0.01).minimize(loss)

with tf.Session() as session:
    session.run(tf.global_variables_initializer())
    for step in range(1000):
        rows = np.random.choice(512, 64)
        _, value = session.run([train, loss], {x: points[rows], y: labels[rows]})
        if step % 200 == 0:
            print(step, value)
