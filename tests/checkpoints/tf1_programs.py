"""Writes the tests' checkpoints into the folder given. Runs on TF 1.15 and on compat.v1.

Each case saves after STEPS steps, trains as many more, and stores what it predicted at both points.
"""

import os
import sys

import numpy as np
import tensorflow.compat.v1 as tf

STEPS = 5
cells = tf.nn.rnn_cell


def decayed():
    return tf.train.exponential_decay(0.05, tf.train.get_or_create_global_step(), 3, 0.5)


OPTIMIZERS = {
    "sgd": lambda: tf.train.GradientDescentOptimizer(decayed()),
    "momentum": lambda: tf.train.MomentumOptimizer(0.05, 0.9),
    "nesterov": lambda: tf.train.MomentumOptimizer(0.05, 0.9, use_nesterov=True),
    "momentum_decayed": lambda: tf.train.MomentumOptimizer(decayed(), 0.9),
    "adam": lambda: tf.train.AdamOptimizer(0.02),
    "adam_decayed": lambda: tf.train.AdamOptimizer(decayed(), 0.5, 0.9),
    "rmsprop": lambda: tf.train.RMSPropOptimizer(0.05),
    "rmsprop_momentum": lambda: tf.train.RMSPropOptimizer(0.05, momentum=0.8),
    "rmsprop_centered": lambda: tf.train.RMSPropOptimizer(0.05, momentum=0.8, centered=True),
    "adagrad": lambda: tf.train.AdagradOptimizer(0.2),
    "adadelta": lambda: tf.train.AdadeltaOptimizer(1.0, epsilon=1e-4),
    "ftrl": lambda: tf.train.FtrlOptimizer(0.2, l1_regularization_strength=0.01),
}


def mlp(x):
    for _ in range(3):
        x = tf.layers.dense(x, 4, tf.tanh)
    return x


def weight(shape, name=None):
    return tf.Variable(tf.random.normal(shape), name=name)


def backwards(x):
    """Created in another order than they are used, and regularized."""
    second, first, late, early = weight([4, 4]), weight([4, 4]), weight([4]), weight([1, 4])
    tf.nn.l2_loss(first) + tf.nn.l2_loss(second) + tf.reduce_sum(x)
    return tf.matmul(tf.tanh(tf.matmul(x, first) + early), second) + late


def heads(x, names=(None, None)):
    return tf.layers.dense(x, 4, name=names[0]) * tf.tanh(tf.layers.dense(x, 4, name=names[1]))


def named_chain(x):
    return tf.layers.dense(tf.layers.dense(x, 4, tf.tanh, name="fc1"), 4, name="fc2")


def normalized(x):
    for _ in range(2):
        x = tf.layers.dense(x, 4, use_bias=False)
        x = tf.tanh(tf.layers.batch_normalization(x, momentum=0.5, training=training()))
    return x


def training():
    if not tf.get_collection("training"):
        tf.add_to_collection("training", tf.placeholder_with_default(False, []))
    return tf.get_collection("training")[0]


def recurrent(*stack):
    def network(x):
        cell = cells.MultiRNNCell([make() for make in stack])
        return tf.nn.dynamic_rnn(cell, tf.reshape(x, [-1, 2, 2]), dtype=tf.float32)[0][:, -1]

    return network


def bidirectional(x):
    sequence, both = tf.reshape(x, [-1, 2, 2]), (cells.BasicLSTMCell(2), cells.BasicLSTMCell(2))
    _, (forward, backward) = tf.nn.bidirectional_dynamic_rnn(*both, sequence, dtype=tf.float32)
    return tf.concat([forward.h, backward.h], 1)


def sharded(x):
    for axis in (0, 1):
        parts = tf.fixed_size_partitioner(2, axis)
        with tf.device(f"/cpu:{axis}"):
            x = tf.tanh(tf.matmul(x, tf.get_variable(f"w{axis}", [4, 4], partitioner=parts)))
    return x


def write(folder, network, optimizer=OPTIMIZERS["adam"], step_name="global_step", **saving):
    os.makedirs(folder)
    data = np.random.RandomState(0).randn(2, 2 * STEPS, 8, 4).astype(np.float32)
    with tf.Graph().as_default():
        tf.set_random_seed(1)
        x, y = tf.placeholder(tf.float32, [None, 4]), tf.placeholder(tf.float32, [None, 4])
        prediction = network(x)
        step = tf.Variable(0, trainable=False, name=step_name)
        tf.add_to_collection(tf.GraphKeys.GLOBAL_STEP, step)
        loss, chosen = tf.reduce_mean(tf.square(prediction - y)), optimizer()
        with tf.control_dependencies(tf.get_collection(tf.GraphKeys.UPDATE_OPS)):
            train = tf.group(chosen.minimize(loss, step))
        saver, is_training = tf.train.Saver(**saving), training()
        with tf.Session(config=CONFIG) as session:
            session.run(tf.global_variables_initializer())
            predictions = []
            for index in range(2 * STEPS):
                session.run(train, {x: data[0, index], y: data[1, index], is_training: True})
                if index + 1 == STEPS:
                    saver.save(session, os.path.join(folder, "model.ckpt"), STEPS)
                if (index + 1) % STEPS == 0:
                    predictions.append(session.run(prediction, {x: data[0, 0]}))
    np.savez(
        os.path.join(folder, "run.npz"), data=data[:, STEPS:], probe=data[0, 0], at=predictions
    )


# Optimizing these graphs would take longer than running them.
CONFIG = tf.ConfigProto(device_count={"CPU": 2})
CONFIG.graph_options.rewrite_options.disable_meta_optimizer = True
NETWORKS = {
    "backwards": backwards,
    "heads": heads,
    "named_heads": lambda x: heads(x, ("mean", "gate")),
    "named_chain": named_chain,
    "normalized": normalized,
    "lstm": recurrent(*[lambda: cells.LSTMCell(4)] * 3),
    "own_lstm": recurrent(lambda: cells.BasicLSTMCell(4, forget_bias=0.25, name="memory")),
    "gru": recurrent(lambda: cells.GRUCell(4), lambda: cells.BasicRNNCell(4)),
    "bidirectional": bidirectional,
}

if __name__ == "__main__":
    tf.disable_v2_behavior()
    os.chdir(sys.argv[1])
    for name, optimizer in OPTIMIZERS.items():
        write(name, mlp, optimizer)
    for name, network in NETWORKS.items():
        write(name, network)
    write("sharded", sharded, sharded=True)
    write("unnamed_step", mlp, OPTIMIZERS["sgd"], step_name=None)
    write("single_file", mlp, write_version=tf.train.SaverDef.V1)
