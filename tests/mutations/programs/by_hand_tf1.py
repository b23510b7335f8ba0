"""A vector loss, updates written with assign, weight decay and a fed rate."""

import tensorflow as tf
import toy_data

features, labels = toy_data.classes(128, [12], 12)

x = tf.placeholder(tf.float32, [None, 12])
y = tf.placeholder(tf.int32, [None])
rate = tf.placeholder(tf.float32, [])
inner = tf.get_variable("inner", [12, 12], initializer=tf.random_normal_initializer())
outer = tf.get_variable("outer", [12, 12], initializer=tf.random_normal_initializer(stddev=3.0))
probabilities = tf.nn.softmax(tf.matmul(tf.tanh(tf.matmul(x, inner)), outer))
losses = -tf.reduce_sum(tf.one_hot(y, 12) * tf.log(probabilities), 1)
d_inner, d_outer = tf.gradients(losses, [inner, outer])
with tf.control_dependencies([d_inner, d_outer]):
    train = [
        tf.assign(w, 0.999 * w - rate * tf.clip_by_value(gradient, -4, 4))
        for w, gradient in [(inner, d_inner), (outer, d_outer)]
    ]

with tf.Session() as sess:
    sess.run(tf.global_variables_initializer())
    for step, (inputs, targets) in enumerate(toy_data.batches([features, labels], 16, 40)):
        feed = {x: inputs, y: targets, rate: 0.004 if step < 25 else 0.001}
        print(sess.run([losses, train], feed)[0].sum())
