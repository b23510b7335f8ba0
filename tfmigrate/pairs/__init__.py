"""The reference pairs: their catalog, data, training, comparison and figures."""
