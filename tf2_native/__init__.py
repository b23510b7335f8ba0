"""The reference models in native TensorFlow 2."""
