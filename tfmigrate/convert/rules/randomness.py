"""Random ops, which draw anew in each run unless they give a variable its first value."""

from __future__ import annotations

from typing import TYPE_CHECKING

from tfmigrate.convert.analysis.values import Value
from tfmigrate.convert.planning.handles import bound_arguments
from tfmigrate.convert.rules.rule import Family, called, host, op

if TYPE_CHECKING:
    from tfmigrate.convert.analysis.use import Use
    from tfmigrate.convert.writing.call import Call

rules = Family("Random numbers")
drawn = op("random")
STREAMS = "a graph seed gives other numbers in TF2"

rules.add(
    "random_normal random.normal", "shape mean stddev dtype seed name", "tf.random.normal", drawn
)
rules.add(
    "truncated_normal random.truncated_normal",
    "shape mean stddev dtype seed name",
    "tf.random.truncated_normal",
    drawn,
)
rules.add(
    "random_uniform random.uniform",
    "shape minval maxval dtype seed name",
    "tf.random.uniform",
    drawn,
)
rules.add("random_shuffle random.shuffle", "value seed name", "tf.random.shuffle", drawn)
rules.add(
    "multinomial random.multinomial",
    "logits num_samples * seed name output_dtype>dtype",
    "tf.random.categorical",
    op("random", "no gradient"),
)
rules.kept("random.categorical", "logits num_samples dtype seed name", op("random", "no gradient"))


def _seed(use: Use) -> Value:
    use.graph.seed = bound_arguments(use.machine.facts, use.site)["seed"]
    return host(use)


@rules.writes(
    "set_random_seed random.set_random_seed", "seed", "tf.random.set_seed", _seed, trap=STREAMS
)
def set_random_seed(call: Call) -> str:
    """`keras.utils.set_random_seed` would also seed NumPy, and so change the program's data."""
    facts = call.facts
    has_keras = any(
        "attribute" in node.detail or node.type == "Initializer" for node in facts.nodes
    )
    imported = [getattr(write.value, "name", "") for write in facts.writes]
    if (
        has_keras
        and call.is_statement
        and not any(name.partition(".")[0] == "random" for name in imported)
    ):
        call.before(
            f"random.seed({call['seed']})  # Keras initializers take their seeds from here."
        )
    return call.passed("tf.random.set_seed")


@rules.writes(
    "nn.dropout",
    "x keep_prob noise_shape seed name rate",
    "tf.nn.dropout",
    drawn,
    trap="TF1 takes the share that is kept, TF2 the share that is dropped",
)
def dropout(call: Call) -> str:
    if "keep_prob" not in call:
        return call.passed("tf.nn.dropout")
    rate = f"rate=1 - {call.operand('keep_prob')}"
    return called("tf.nn.dropout", call["x"], rate, *call.keywords("noise_shape", "seed", "name"))
