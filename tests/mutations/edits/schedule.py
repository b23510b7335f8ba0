from tests.mutations.cases import fault, harmless

RESCALE = "slot.assign(slot * schedule(step) / schedule(tf.maximum(step - 1, 0)))"
DECAY = "ExponentialDecay(0.05, 10, 0.5, staircase=True)"

EDITS = [
    fault("old-rates-stay-in-slot", "update", "momentum-with-schedule", RESCALE, "pass"),
    fault("no-staircase", "update", "rate-schedule", ", staircase=True", ""),
    fault("decay-factor", "update", "rate-schedule", "10, 0.5", "10, 0.6"),
    fault(
        "one-step-early",
        "update",
        "rate-schedule",
        DECAY,
        "PiecewiseConstantDecay([8, 18, 28], [0.05, 0.025, 0.0125, 0.00625])",
    ),
    fault(
        "last-drop-missing",
        "update",
        "rate-schedule",
        DECAY,
        "PiecewiseConstantDecay([9, 19], [0.05, 0.025, 0.0125])",
    ),
    fault(
        "average-fixed-decay",
        "state",
        "weight-average",
        "tf.minimum(0.75, (1 + n) / (10 + n))",
        "0.75",
    ),
    fault("average-counts-before", "state", "weight-average", "step + 1, tf", "step, tf"),
    fault("average-cap", "state", "weight-average", "minimum(0.75", "minimum(0.99"),
    fault(
        "average-from-zero",
        "init",
        "weight-average",
        "tf.Variable(weight,",
        "tf.Variable(tf.zeros([8, 4]),",
        free_run=False,
    ),
    harmless(
        "piecewise", DECAY, "PiecewiseConstantDecay([9, 19, 29], [0.05, 0.025, 0.0125, 0.00625])"
    ),
    harmless("vector-bias", "zeros([1, 4])", "zeros([4])"),
    harmless("xla", "@tf.function", "@tf.function(jit_compile=True)"),
    harmless(
        "average-as-blend",
        "assign_sub((1 - decay) * (average - weight))",
        "assign(decay * average + (1 - decay) * weight)",
    ),
]
