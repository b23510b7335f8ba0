"""Two train ops in one run, on a summed loss, with Glorot biases and centred RMSProp."""

import tensorflow as tf
import toy_data

data = toy_data.classes(128, [32], 4)[:1]


def layer(name, x, units):
    with tf.variable_scope(name, use_resource=True):
        kernel = tf.get_variable("kernel", [x.shape[1], units])
        return tf.matmul(x, kernel) + tf.get_variable("bias", [units])


x = tf.placeholder(tf.float32, [None, 32])
rebuilt = layer("decoder", tf.nn.softplus(layer("encoder", x, 6)), 32)
loss = tf.losses.mean_squared_error(x, rebuilt, reduction=tf.losses.Reduction.SUM)
encoder_optimizer = tf.train.GradientDescentOptimizer(0.002)
decoder_optimizer = tf.train.RMSPropOptimizer(0.002, momentum=0.5, centered=True)
train = [
    encoder_optimizer.minimize(loss, var_list=tf.trainable_variables("encoder")),
    decoder_optimizer.minimize(loss, var_list=tf.trainable_variables("decoder")),
]

with tf.Session() as sess:
    sess.run(tf.global_variables_initializer())
    for (inputs,) in toy_data.batches(data, 8, 30):
        print(sess.run([loss, train], {x: inputs})[0])
