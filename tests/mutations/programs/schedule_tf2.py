"""The whole run as one tf.range loop."""

import keras
import tensorflow as tf
import toy_data

features, targets = toy_data.regression(64, 8, 4)

weight = tf.Variable(keras.initializers.GlorotUniform()((8, 4)), name="weight")
bias = tf.Variable(tf.zeros([1, 4]), name="bias")
average = tf.Variable(weight, trainable=False, name="average")
schedule = keras.optimizers.schedules.ExponentialDecay(0.05, 10, 0.5, staircase=True)
optimizer = keras.optimizers.SGD(schedule, momentum=0.8)
optimizer.build([weight, bias])


@tf.function
def train(steps):
    losses = tf.TensorArray(tf.float32, steps)
    for step in tf.range(steps):
        with tf.GradientTape() as tape:
            loss = tf.reduce_mean(tf.square(features @ weight + bias - targets))
        gradients = tape.gradient(loss, [weight, bias])
        for slot in optimizer.momentums:
            slot.assign(slot * schedule(step) / schedule(tf.maximum(step - 1, 0)))
        optimizer.apply(gradients, [weight, bias])
        n = tf.cast(step + 1, tf.float32)
        decay = tf.minimum(0.75, (1 + n) / (10 + n))
        average.assign_sub((1 - decay) * (average - weight))
        losses = losses.write(step, loss)
    return losses.stack()


print(*train(40).numpy())
print(abs(average.numpy()).sum())
