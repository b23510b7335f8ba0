"""An LSTM over sequences of several lengths, under RMSProp."""

import numpy as np
import tensorflow as tf
import toy_data

data = (*toy_data.classes(128, [6, 10], 3), np.random.randint(2, 7, size=128))

x = tf.placeholder(tf.float32, [None, 6, 10])
y = tf.placeholder(tf.int32, [None])
length = tf.placeholder(tf.int32, [None])
outputs, state = tf.nn.dynamic_rnn(tf.nn.rnn_cell.LSTMCell(12), x, length, dtype=tf.float32)
logits = tf.layers.dense(state.h + tf.reduce_mean(outputs, 1), 3)
loss = tf.losses.sparse_softmax_cross_entropy(y, logits)
train = tf.train.RMSPropOptimizer(0.01, decay=0.6).minimize(loss)

with tf.Session() as sess:
    sess.run(tf.global_variables_initializer())
    for inputs, labels, lengths in toy_data.batches(data, 16, 40):
        print(sess.run([loss, train], {x: inputs, y: labels, length: lengths})[0])
