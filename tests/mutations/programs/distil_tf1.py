"""A student of a teacher that also trains, with ops whose meaning changed in TF2."""

import numpy as np
import tensorflow as tf
import toy_data

features, _ = toy_data.classes(128, [8], 4)
data = features, np.random.randint(8, size=128), np.random.choice([0.0, 1.0, 2.0], 128)

x = tf.placeholder(tf.float32, [8, 8])
fine = tf.placeholder(tf.int32, [8])
weights = tf.placeholder(tf.float32, [8])
flipped = tf.where(x[:, 0] > 0, x, -x)
teacher = tf.layers.dense(flipped, 4, name="teacher")
student = tf.layers.dense(flipped[:, :5], 4, name="student")
hard = tf.losses.sparse_softmax_cross_entropy(tf.div(fine, 2), teacher, weights)
soft = tf.nn.softmax_cross_entropy_with_logits(labels=tf.nn.softmax(teacher), logits=student)
loss = hard + tf.reduce_mean(soft)
train = tf.train.FtrlOptimizer(0.1, l2_regularization_strength=0.5).minimize(loss)

with tf.Session() as sess:
    sess.run(tf.global_variables_initializer())
    for inputs, labels, importance in toy_data.batches(data, 8, 30):
        print(sess.run([loss, train], {x: inputs, fine: labels, weights: importance})[0])
