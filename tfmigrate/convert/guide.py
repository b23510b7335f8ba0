"""The section of MIGRATION.md that covers each TF1 name."""

import re

# The first pattern that is found in a name decides.
SECTIONS = {
    r"\.(Adam|Adadelta)Optimizer": "Adam epsilon",
    r"RMSPropOptimizer": "RMSProp accumulator",
    r"MomentumOptimizer": "Momentum with a changing rate",
    r"Optimizer|optimize_loss": "Minimize",
    r"embedding_lookup|nce_loss|sampled_softmax": "Sparse gradients",
    r"clip_by_(global_)?norm": "Gradient clipping",
    r"ExponentialMovingAverage": "Weight averaging",
    r"random_seed": "Random seeds",
    r"global_step|_decay|piecewise_constant": "Global step and schedules",
    r"variables_initializer|initialize_\w*variables": "Placeholders and sessions",
    r"initializer|\.get_variable$": "Initializer defaults",
    r"[dD]ropout": "Dropout rate",
    r"UPDATE_OPS": "Update ops",
    r"batch_norm": "Batch norm",
    r"LSTM|BasicRNNCell": "LSTM weights",
    r"GRU": "GRU weights",
    r"_rnn$": "Sequence lengths",
    r"regulariz": "Regularization",
    r"cross_entropy_with_logits": "Cross-entropy",
    r"\.losses\.": "Weighted losses",
    r"\.(layers|slim)\.": "Layer defaults",
    r"\.resize": "Image resize",
    r"\.where$": "Where",
    r"\.div$": "Integer division",
    r"\.metrics\.": "Metrics",
    r"Saver|checkpoint|meta_graph": "Checkpoints",
    r"summary": "Graphs in TensorBoard",
    r"\.data\.|^Dataset|[qQ]ueue|Reader|_producer|\.train\.(shuffle_)?batch": "Input pipelines",
    r"\.gradients$|\.assign|\.scatter_": "Gradients and assignments",
    r"control_dependencies|\.group$": "Order of execution",
    r"[vV]ariable|collection|GraphKeys|AUTO_REUSE": "Variables and scopes",
    r"Session|\.eval$|placeholder|[gG]raph|ConfigProto": "Placeholders and sessions",
}
GENERAL = "Workflow"


def section_for(name: str) -> str:
    return next((title for pattern, title in SECTIONS.items() if re.search(pattern, name)), GENERAL)


def link_to(section: str) -> str:
    return f"MIGRATION.md#{section.lower().replace(' ', '-')}"
