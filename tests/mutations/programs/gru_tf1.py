"""An unrolled GRU under Adagrad."""

import tensorflow as tf
import toy_data

data = toy_data.classes(128, [4, 9], 3)

x = tf.placeholder(tf.float32, [None, 4, 9])
y = tf.placeholder(tf.int32, [None])
_, state = tf.nn.static_rnn(tf.nn.rnn_cell.GRUCell(12), tf.unstack(x, axis=1), dtype=tf.float32)
loss = tf.losses.sparse_softmax_cross_entropy(y, tf.layers.dense(state, 3))
train = tf.train.AdagradOptimizer(0.1).minimize(loss)

with tf.Session() as sess:
    sess.run(tf.global_variables_initializer())
    for inputs, labels in toy_data.batches(data, 16, 30):
        print(sess.run([loss, train], {x: inputs, y: labels})[0])
