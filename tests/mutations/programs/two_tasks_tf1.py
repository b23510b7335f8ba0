"""Two float64 models that share one Adam object, and so its powers of beta."""

import tensorflow as tf
import toy_data

features, targets = (array.astype("float64") for array in toy_data.regression(64, 5, 3))

left = tf.Variable(tf.zeros([5, 1], tf.float64), name="left")
right = tf.Variable(tf.zeros([5, 2], tf.float64), name="right")
left_loss = tf.reduce_mean(tf.square(tf.matmul(features, left) - targets[:, :1]))
right_loss = tf.reduce_mean(tf.square(tf.matmul(features, right) - targets[:, 1:]))
optimizer = tf.train.AdamOptimizer(0.03125)
tasks = [(loss, optimizer.minimize(loss)) for loss in (left_loss, right_loss)]

with tf.Session() as sess:
    sess.run(tf.global_variables_initializer())
    for _ in range(20):
        for task in tasks:
            print(sess.run(task)[0])
