"""Seeds of tf.data's shuffles, which draw out of reach of the probes."""

from typing import Any, Callable, List, Optional

from tfmigrate.probes import frames, private

Seeds = List[Optional[int]]


def choose_seeds(choose: Callable[[Seeds], Seeds]) -> None:
    """Pass each shuffle's graph seed and op seed through `choose`."""

    def get_seed(original: Callable[..., Any], op_seed: Any) -> Any:
        seeds = list(original(op_seed))
        are_numbers = all(seed is None or isinstance(seed, int) for seed in seeds)
        if are_numbers and frames.calling_module().endswith("data.util.random_seed"):
            seeds = choose(seeds)
        return tuple(seeds)

    private.hook("get_seed", get_seed)
