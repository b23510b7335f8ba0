"""A bag of words with repeated ids, clipped by global norm, under Adam."""

import numpy as np
import tensorflow as tf
import toy_data

words = np.random.randint(40, size=(200, 6))
data = words, (words[:, :1] < 20).astype("float32")

x = tf.placeholder(tf.int32, [None, 6])
y = tf.placeholder(tf.float32, [None, 1])
table = tf.get_variable("table", [40, 16])
weight = tf.get_variable("weight", [16, 1])
logits = tf.matmul(tf.reduce_sum(tf.nn.embedding_lookup(table, x), 1), weight)
loss = tf.reduce_mean(tf.nn.sigmoid_cross_entropy_with_logits(labels=y, logits=logits))
gradients, _ = tf.clip_by_global_norm(tf.gradients(loss, [table, weight]), 0.4)
train = tf.train.AdamOptimizer(0.02).apply_gradients(
    [(gradients[0], table), (gradients[1], weight)]
)

with tf.Session() as sess:
    sess.run(tf.global_variables_initializer())
    for ids, labels in toy_data.batches(data, 16, 40):
        print(sess.run([loss, train], {x: ids, y: labels})[0])
