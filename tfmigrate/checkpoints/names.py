"""What names say about which variable is which, and what they only seem to say."""

import re
from collections import defaultdict
from collections.abc import Iterable

from tfmigrate.parity.layouts import role_of

# Names that TF1 and Keras hand out by themselves. They tell a kind of layer, not which one it is.
LAYER_KINDS = re.compile(
    r"(dense|fully_connected|(separable_|depthwise_)?conv(\dd)?(_transpose)?|embedding|"
    r"(batch|layer)_?norm(alization)?|rnn|lstm|gru)(_\d+)?",
    re.IGNORECASE,
)
ROLES = {
    **{role: role for role in ("kernel", "recurrent_kernel", "bias", "gamma", "beta")},
    **{role: role for role in ("moving_mean", "moving_variance")},
    "biases": "bias",
    "weights": "kernel",
}
SYNONYMS = {"biases": "bias", "forward_layer": "fw", "backward_layer": "bw"}


def words_of(*names: str) -> frozenset[str]:
    """Each part of a path, and the path as a whole."""
    words = [word.casefold() for name in names for word in (name, *name.split("/"))]
    return frozenset(SYNONYMS.get(word, word) for word in words)


def scope_of(name: str) -> str:
    return name.rpartition("/")[0]


def roles_differ(first: str, second: str) -> bool:
    roles = {ROLES.get(role_of(first)), ROLES.get(role_of(second))}
    return None not in roles and len(roles) == 2


def misleading_words(port: Iterable[str], legacy: Iterable[str]) -> set[str]:
    """Words of a series that the sides count differently: `fc1` may be the first or the second."""
    ours, theirs = _series(port), _series(legacy)
    # "Variable" is no name, unless the port has spelled out "Variable_1" too.
    misleading = set(ours["variable"][-1]) if ours["variable"].keys() <= {-1} else set()
    for stem in ours.keys() & theirs.keys():
        own, other = ours[stem].keys(), theirs[stem].keys()
        is_start_of_other = own <= other and min(own) == min(other) >= 0
        if own != other and not is_start_of_other:
            misleading.update(*ours[stem].values())
    return misleading


def natural_order(name: str) -> list[tuple[str, int]]:
    return [_split(part) for part in name.split("/")]


def _series(words: Iterable[str]) -> dict[str, dict[int, set[str]]]:
    series: dict[str, dict[int, set[str]]] = defaultdict(lambda: defaultdict(set))
    for word in words:
        stem, number = _split(word)
        series[stem][number].add(word)
        if "/" in word:
            # A whole path is misleading if a part of it is.
            for stem, number in natural_order(word):
                series[stem][number].add(word)
    return series


def _split(word: str) -> tuple[str, int]:
    """("dense", 2) of "dense_2", and ("dense", -1) of "dense"."""
    numbered = re.fullmatch(r"(.*?)_?([0-9]+)", word)
    return (numbered[1], int(numbered[2])) if numbered else (word, -1)
