import numpy as np
import tensorflow as tf

inputs = np.random.randn(64, 4).astype("float32")
targets = np.sin(inputs[:, :2] * 2)

x = tf.placeholder(tf.float32, [None, 4])
y = tf.placeholder(tf.float32, [None, 2])
training = tf.placeholder_with_default(False, [])
hidden = tf.layers.dense(x, 4, tf.tanh)
hidden = tf.layers.dropout(hidden, 0.4, training=training)
hidden = tf.layers.dense(hidden, 4, tf.tanh)
prediction = tf.layers.dense(hidden, 2)
loss = tf.reduce_mean(tf.square(prediction - y))
train = tf.train.AdamOptimizer(0.01).minimize(loss)

with tf.Session() as session:
    session.run(tf.global_variables_initializer())
    for _ in range(3):
        for start in range(0, 64, 16):
            rows = slice(start, start + 16)
            session.run(train, {x: inputs[rows], y: targets[rows], training: True})
        print(session.run(loss, {x: inputs, y: targets}))
