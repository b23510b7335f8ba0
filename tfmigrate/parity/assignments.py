"""The search for ways to give each port variable a piece of its own."""

from collections.abc import Callable, Iterator

from tfmigrate.parity.layouts import Piece

MAX_SEARCH_NODES = 20_000


def assignments(
    choices: list[list[Piece | None]], is_complete: Callable[[list[Piece]], bool]
) -> Iterator[list[Piece | None]]:
    """One choice for each position, none overlapping, earlier choices first."""
    stack: list[list[Piece | None]] = [[]]
    for _ in range(MAX_SEARCH_NODES):
        if not stack:
            return
        chosen = stack.pop()
        taken = [piece for piece in chosen if piece]
        if len(chosen) == len(choices):
            if is_complete(taken):
                yield chosen
            continue
        free = [p for p in choices[len(chosen)] if p is None or not any(map(p.overlaps, taken))]
        # Going without a counterpart is a last resort, not an alternative.
        stack.extend([*chosen, p] for p in reversed([p for p in free if p] or free))
