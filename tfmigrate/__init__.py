"""Port TensorFlow 1 programs to native TensorFlow 2, and prove that they train the same."""
