"""Loose Keras layers under tf.function."""

import keras
import numpy as np
import tensorflow as tf
import toy_data

features, _ = toy_data.classes(128, [8], 4)
data = features, np.random.randint(8, size=128), np.random.choice([0.0, 1.0, 2.0], 128)

teacher_layer = keras.layers.Dense(4, name="teacher")
student_layer = keras.layers.Dense(4, name="student")
optimizer = keras.optimizers.Ftrl(0.1, l2_regularization_strength=0.5)


@tf.function
def train_step(x, fine, weights):
    flipped = tf.where(x[:, :1] > 0, x, -x)
    with tf.GradientTape() as tape:
        teacher, student = teacher_layer(flipped), student_layer(flipped[:, :5])
        each = weights * tf.nn.sparse_softmax_cross_entropy_with_logits(fine // 2, teacher)
        hard = tf.reduce_sum(each) / tf.math.count_nonzero(weights, dtype=tf.float32)
        soft_labels = tf.stop_gradient(tf.nn.softmax(teacher))
        loss = hard + tf.reduce_mean(tf.nn.softmax_cross_entropy_with_logits(soft_labels, student))
    variables = teacher_layer.trainable_variables + student_layer.trainable_variables
    optimizer.apply(tape.gradient(loss, variables), variables)
    return loss


for inputs, labels, importance in toy_data.batches(data, 8, 30):
    print(float(train_step(inputs, labels, importance.astype("float32"))))
