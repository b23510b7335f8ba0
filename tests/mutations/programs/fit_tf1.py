"""A tf.data pipeline that drops the last rows, and a regularizer that is never added."""

import numpy as np
import tensorflow as tf
import toy_data

features, targets = toy_data.regression(100, 7, 3)

dataset = tf.data.Dataset.from_tensor_slices((features, targets)).batch(12, drop_remainder=True)
x, y = dataset.repeat().make_one_shot_iterator().get_next()
hidden = tf.layers.dense(x, 20, tf.sigmoid, kernel_regularizer=lambda w: 0.01 * tf.nn.l2_loss(w))
loss = tf.losses.mean_squared_error(y, tf.layers.dense(hidden, 3))
train = tf.train.MomentumOptimizer(0.05, 0.5, use_nesterov=True).minimize(loss)

with tf.Session() as sess:
    sess.run(tf.global_variables_initializer())
    for _ in range(5):
        print(np.mean([sess.run([loss, train])[0] for _ in range(8)]))
