"""Nothing but compile and fit."""

import keras
import toy_data

features, targets = toy_data.regression(100, 7, 3)

model = keras.Sequential([keras.layers.Dense(20, "sigmoid"), keras.layers.Dense(3)])
model.compile(keras.optimizers.SGD(0.05, momentum=0.5, nesterov=True), loss="mse")
x, y = features[:96], targets[:96]
history = model.fit(x, y, batch_size=12, epochs=5, shuffle=False, verbose=0)
print(*history.history["loss"])
