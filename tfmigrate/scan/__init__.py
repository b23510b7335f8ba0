"""`tfmigrate scan`: the TF1 in a tree, found without running it."""
