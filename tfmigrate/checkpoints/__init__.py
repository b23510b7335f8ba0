"""Loading TF1 checkpoints into Keras 3 models and `tf.Module`s."""
