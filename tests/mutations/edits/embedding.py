from tests.mutations.cases import fault, harmless

CLIP = "    gradients, _ = tf.clip_by_global_norm(gradients, 0.4)\n"
DENSE = "    gradients = [tf.convert_to_tensor(gradient) for gradient in gradients]\n"

EDITS = [
    fault("repeated-ids", "update", "sparse-update", DENSE, ""),
    fault("dense-before-clipping", "update", "gradient-clipping", CLIP + DENSE, DENSE + CLIP),
    fault(
        "clipped-one-by-one",
        "update",
        "gradient-clipping",
        CLIP,
        "",
        "Adam(0.02",
        "Adam(0.02, clipnorm=0.4",
    ),
    fault("not-clipped", "update", "gradient-clipping", CLIP, ""),
    fault("clip-threshold", "update", "gradient-clipping", "0.4)", "0.5)"),
    fault("default-table", "init", "initializer", ', embeddings_initializer="glorot_uniform"', ""),
    fault(
        "module-misses-layer",
        "variables",
        "variable-not-trained",
        "[*model.table.trainable_variables, model.weight]",
        "list(model.trainable_variables)",
    ),
    fault("mean-of-words", "loss", "layer-option", "reduce_sum(self", "reduce_mean(self"),
    harmless(
        "keras-loss",
        "tf.nn.sigmoid_cross_entropy_with_logits(labels, model(ids))",
        "keras.losses.binary_crossentropy(labels, model(ids), from_logits=True)",
    ),
    harmless(
        "clipped-by-hand",
        CLIP + DENSE,
        "    scale = 0.4 / tf.maximum(tf.linalg.global_norm(gradients), 0.4)\n"
        "    gradients = [scale * tf.convert_to_tensor(g) for g in gradients]\n",
    ),
    harmless(
        "transposed-weight",
        "()((16, 1))",
        "()((1, 16))",
        "@ self.weight",
        "@ tf.transpose(self.weight)",
    ),
]
