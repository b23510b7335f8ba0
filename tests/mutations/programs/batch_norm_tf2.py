"""A subclassed model."""

import keras
import tensorflow as tf
import toy_data

data = toy_data.regression(200, 6, 2)


class Network(keras.Model):
    def __init__(self):
        super().__init__()
        self.hidden = keras.layers.Dense(12)
        self.norm = keras.layers.BatchNormalization(momentum=0.9)
        self.head = keras.layers.Dense(2)

    def call(self, x, training=False):
        return self.head(tf.nn.elu(self.norm(self.hidden(x), training=training)))


model = Network()
huber = keras.losses.Huber()
optimizer = keras.optimizers.SGD(0.05, momentum=0.9)


@tf.function
def train_step(x, y):
    with tf.GradientTape() as tape:
        loss = huber(y, model(x, training=True))
    optimizer.apply(tape.gradient(loss, model.trainable_weights), model.trainable_weights)
    return loss


for inputs, targets in toy_data.batches(data, 16, 40):
    print(float(train_step(inputs, targets)))
print(float(huber(data[1], model(data[0]))))
