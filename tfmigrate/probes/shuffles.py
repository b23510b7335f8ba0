"""tf.data's shuffles, which draw out of reach of the probes and so are seeded alike instead.

A seeded legacy shuffle is left as it is, and the port gets its seeds. An unseeded one gives a new
order on every pass. No fixed seed does that in every way of looping, so on both sides each pass is
seeded with its number.
"""

import itertools
import sys
from collections import defaultdict
from typing import Any, Callable, Dict, Iterator, List, Optional

import numpy as np

from tfmigrate.probes import private

Seeds = Optional[List[int]]


class Shuffles:
    """`choose` gets a shuffle's own seeds, or None, and returns those to use, or None."""

    def __init__(self, seed: int, choose: Callable[[Seeds], Seeds]) -> None:
        self._seed, self._choose = seed, choose
        self._passes: Dict[Any, Iterator[int]] = defaultdict(lambda: itertools.count(1))
        self._first_passes: Dict[Any, int] = {}
        self._forced: Any = None
        self._is_choosing = False
        private.hook("dataset_shuffle", self._shuffle)
        private.hook("get_seed", self._get_seed)

    def _shuffle(
        self,
        original: Callable[..., Any],
        dataset: Any,
        buffer_size: Any,
        seed: Any = None,
        reshuffle_each_iteration: Optional[bool] = None,
        *args: Any,
        **kwargs: Any,
    ) -> Any:
        def shuffle(op_seed: Any, reshuffle: Optional[bool]) -> Any:
            return original(dataset, buffer_size, op_seed, reshuffle, *args, **kwargs)

        if seed is not None and not isinstance(seed, (int, np.integer)):
            return shuffle(seed, reshuffle_each_iteration)
        is_unseeded = seed is None and _global_seed() is None
        self._is_choosing = not is_unseeded
        result = None if is_unseeded else shuffle(seed, reshuffle_each_iteration)
        self._is_choosing = False
        chosen = self._choose(None) if is_unseeded else self._forced
        self._forced = None
        if chosen is None:
            next_pass = self._pass_numbers(buffer_size, seed, reshuffle_each_iteration is not False)
            return self._seeded_by_pass(dataset, shuffle, next_pass)
        if result is None:
            return self._with_seeds(chosen, lambda: shuffle(seed, reshuffle_each_iteration))
        return result

    def _get_seed(self, original: Callable[..., Any], op_seed: Any) -> Any:
        if self._is_choosing:
            own = [int(seed) for seed in original(op_seed)]
            self._forced = self._choose(own)
            return tuple(self._forced or own)
        return original(op_seed) if self._forced is None else tuple(self._forced)

    def _with_seeds(self, seeds: List[Any], build: Callable[[], Any]) -> Any:
        self._forced = seeds
        try:
            return build()
        finally:
            self._forced = None

    def _pass_numbers(self, buffer_size: Any, seed: Any, reshuffles: bool) -> Callable[[], int]:
        """A shuffle that would repeat an earlier order by itself repeats one here too."""
        shared = self._passes[buffer_size if isinstance(buffer_size, int) else None]
        own = itertools.count()
        key = object() if seed is None else seed

        def next_pass() -> int:
            number = next(shared)
            if seed is None and reshuffles:
                return number
            return self._first_passes.setdefault(key, number) + (next(own) if reshuffles else 0)

        return next_pass

    def _seeded_by_pass(self, dataset: Any, shuffle: Any, next_pass: Callable[[], int]) -> Any:
        tf = sys.modules["tensorflow"]

        def number_pass(_: Any) -> Any:
            return tf.reshape(tf.numpy_function(lambda: np.int64(next_pass()), [], tf.int64), [])

        def shuffle_pass(number: Any) -> Any:
            return self._with_seeds([self._seed + 1, number], lambda: shuffle(None, False))

        as_is = tf.autograph.experimental.do_not_convert
        passes = private.part("dataset").range(1).map(as_is(number_pass))
        result = passes.flat_map(as_is(shuffle_pass))
        if not private.is_tensorflow_1() and tf.executing_eagerly() and dataset.cardinality() > 0:
            return result.apply(tf.data.experimental.assert_cardinality(dataset.cardinality()))
        return result


def _global_seed() -> Optional[int]:
    context = private.module("eager.context")
    graph = private.module("framework.ops").get_default_graph()
    return context.global_seed() if context.executing_eagerly() else graph.seed
