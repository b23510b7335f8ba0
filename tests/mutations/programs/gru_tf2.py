"""Keras's GRU with train_on_batch."""

import keras
import numpy as np
import toy_data

data = toy_data.classes(128, [4, 9], 3)

gru = keras.layers.GRU(12, reset_after=False)
model = keras.Sequential([keras.Input((4, 9)), gru, keras.layers.Dense(3)])
r, z = np.split(keras.initializers.GlorotUniform()((21, 24)).numpy(), 2, axis=1)
kernel = np.hstack([z, r, keras.initializers.GlorotUniform()((21, 12))])
gru.set_weights([kernel[:9], kernel[9:], np.repeat([1.0, 1.0, 0.0], 12)])
model.compile(
    keras.optimizers.Adagrad(0.1, epsilon=0.0),
    keras.losses.SparseCategoricalCrossentropy(from_logits=True),
)

for inputs, labels in toy_data.batches(data, 16, 30):
    model.reset_metrics()
    print(model.train_on_batch(inputs, labels))
