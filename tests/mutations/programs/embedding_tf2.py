"""Keras layers inside a tf.Module."""

import keras
import numpy as np
import tensorflow as tf
import toy_data

words = np.random.randint(40, size=(200, 6))
data = words, (words[:, :1] < 20).astype("float32")


class Bag(tf.Module):
    def __init__(self):
        self.table = keras.layers.Embedding(40, 16, embeddings_initializer="glorot_uniform")
        self.weight = tf.Variable(keras.initializers.GlorotUniform()((16, 1)))

    def __call__(self, ids):
        return tf.reduce_sum(self.table(ids), 1) @ self.weight


model = Bag()
optimizer = keras.optimizers.Adam(0.02, epsilon=1e-8)


@tf.function
def train_step(ids, labels):
    with tf.GradientTape() as tape:
        loss = tf.reduce_mean(tf.nn.sigmoid_cross_entropy_with_logits(labels, model(ids)))
    variables = [*model.table.trainable_variables, model.weight]
    gradients = tape.gradient(loss, variables)
    gradients, _ = tf.clip_by_global_norm(gradients, 0.4)
    gradients = [tf.convert_to_tensor(gradient) for gradient in gradients]
    optimizer.apply_gradients(zip(gradients, variables, strict=True))
    return loss


for ids, labels in toy_data.batches(data, 16, 40):
    print(float(train_step(ids, labels)))
