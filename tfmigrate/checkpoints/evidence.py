"""Which candidate is which variable. `check` proves a guess by training; here nothing would.

So a link needs evidence, and what is left without any stays open.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import TypeVar

from tfmigrate.checkpoints import names
from tfmigrate.checkpoints.candidates import Candidates
from tfmigrate.checkpoints.flow import Flow
from tfmigrate.checkpoints.meta import Meta
from tfmigrate.checkpoints.targets import Target
from tfmigrate.parity.layouts import Piece

EXPLICIT = "match"
Key = TypeVar("Key")
Pairs = Iterator[tuple[Target, Piece]]


@dataclass(frozen=True)
class Link:
    piece: Piece
    evidence: str


class Matching:
    def __init__(
        self,
        targets: list[Target],
        explicit: dict[Target, Piece],
        candidates: Candidates,
        meta: Meta,
        trace: Callable[[], Flow | None],
    ) -> None:
        self._candidates, self._meta, self._trace = candidates, meta, cache(trace)
        self._shapes = {source.name: source.shape for source in candidates.sources}
        self._words = {name: names.words_of(name) for name in self._shapes}
        self._misleading = names.misleading_words(
            {word for target in targets for word in target.words},
            set().union(*self._words.values()),
        )
        self.links = {target: Link(piece, EXPLICIT) for target, piece in explicit.items()}
        self.open = {target: candidates.likely(target) for target in targets}
        self.crossed: set[Target] = set()
        self._narrow()

    def solve(self) -> None:
        """Always with the strongest kind of evidence that still decides something."""
        kinds = {
            "shape": self._by_elimination,
            "name": self._by_name,
            "layer": self._by_layer,
            "data flow": self._by_flow,
            "exact shape": self._by_exact_shape,
        }
        ties = list(self._ties())
        while self.open and any(self._link(find(), evidence) for evidence, find in kinds.items()):
            self._narrow()
        for targets, _ in ties:
            self._reopen_if_against_flow([target for target in targets if target in self.links])

    def _link(self, pairs: Pairs, evidence: str) -> bool:
        found = list(pairs)
        claims = _by_key([piece for _, piece in found])
        sole = [(t, p) for t, p in found if sum(map(p.overlaps, claims[p.keys[0]])) == 1]
        self.links.update({t: Link(replace(p, shape=t.shape), evidence) for t, p in sole})
        return bool(sole)

    def _narrow(self) -> None:
        taken = _by_key([link.piece for link in self.links.values()])
        self.open = {
            target: [p for p in pieces if not any(map(p.overlaps, _sharing(p, taken)))]
            for target, pieces in self.open.items()
            if target not in self.links
        }

    def _by_elimination(self) -> Pairs:
        """The only candidate, which no other variable could be."""
        claims = _by_key([piece for pieces in self.open.values() for piece in pieces])
        for target, pieces in self.open.items():
            if len(pieces) == 1:
                rivals = [claims[key] for key in pieces[0].keys]
                if all(sum(map(pieces[0].overlaps, each)) == 1 for each in rivals):
                    yield target, pieces[0]

    def _by_name(self) -> Pairs:
        """The two share every word that either shares with a rival, and at least one more."""
        for targets, _ in self._ties():
            shared = {
                (target, piece): (target.words & self._words[piece.keys[0]]) - self._misleading
                for target in targets
                for piece in self.open[target]
            }
            for target in targets:
                best = _richest({piece: shared[target, piece] for piece in self.open[target]})
                if best:
                    rivals = {
                        each: shared[each, best] for each in targets if (each, best) in shared
                    }
                    if _richest(rivals) is target:
                        yield target, best

    def _by_layer(self) -> Pairs:
        """The weights of one Keras layer come from one scope, if that holds nothing more."""
        scopes, sizes = defaultdict(set), Counter(map(names.scope_of, self._shapes))
        for target, link in self.links.items():
            scopes[id(target.layer)].add(names.scope_of(link.piece.keys[0]))
        for target, pieces in self.open.items():
            if target.layer is not None and len(scopes[id(target.layer)]) == 1:
                [scope] = scopes[id(target.layer)]
                inside = [piece for piece in pieces if names.scope_of(piece.keys[0]) == scope]
                is_leaf = not list(target.layer._flatten_layers(False, False))
                is_own = scope and is_leaf and sizes[scope] <= len(target.layer.weights)
                if is_own and len(inside) == 1:
                    yield target, inside[0]

    def _by_flow(self) -> Pairs:
        for targets, pieces in self._ties():
            if (
                len(targets) == len(pieces)
                and (legacy := self._meta.flow)
                and (port := self._trace())
            ):
                theirs = legacy.ranks([piece.keys[0] for piece in pieces])
                yield from self._paired(targets, port.ranks(targets), pieces, theirs)

    def _by_exact_shape(self) -> Pairs:
        """A `[1, n]` kernel and an `[n]` bias, where the other side has just those."""
        for targets, pieces in self._ties():
            theirs = [self._shapes[piece.keys[0]] for piece in pieces]
            yield from self._paired(targets, [target.shape for target in targets], pieces, theirs)

    def _paired(
        self,
        targets: list[Target],
        ours: Sequence[Hashable],
        pieces: list[Piece],
        theirs: Sequence[Hashable],
    ) -> Pairs:
        """Those with the same mark, which no other has, if both sides have the same marks."""
        counts, marked = Counter(ours), dict(zip(theirs, pieces, strict=True))
        if counts == Counter(theirs):
            for target, mark in zip(targets, ours, strict=True):
                if counts[mark] == 1 and marked[mark] in self.open[target]:
                    yield target, marked[mark]

    def _reopen_if_against_flow(self, targets: list[Target]) -> None:
        """Names can lie: a port may call its first layer what TF1 called its second."""
        if len(targets) < 2 or not (legacy := self._meta.flow) or not (port := self._trace()):
            return
        keys = {target: self.links[target].piece.keys[0] for target in targets}
        crossed = {
            each
            for first in targets
            for second in targets
            if port.precedes(first, second) and legacy.precedes(keys[second], keys[first])
            for each in (first, second)
        }
        self.crossed |= crossed
        pieces = [self.links.pop(target).piece for target in targets if target in crossed]
        self.open.update({target: pieces for target in targets if target in crossed})

    def _ties(self) -> Iterator[tuple[list[Target], list[Piece]]]:
        """Groups of open variables that compete for the same pieces."""
        groups: list[tuple[set[Target], set[Piece]]] = []
        alike = defaultdict(set)
        for target, candidates in self.open.items():
            alike[frozenset(candidates)].add(target)
        for offered, targets in alike.items():
            pieces = set(offered)
            for group in [group for group in groups if not group[1].isdisjoint(offered)]:
                groups.remove(group)
                targets, pieces = targets | group[0], pieces | group[1]
            groups.append((targets, pieces))
        for targets, pieces in groups:
            if pieces and len(targets) + len(pieces) > 2:
                yield [target for target in self.open if target in targets], list(pieces)


def _richest(shared: Mapping[Key, frozenset[str]]) -> Key | None:
    """The one key whose words include those of all the others."""
    everything = frozenset().union(*shared.values())
    richest = [key for key, words in shared.items() if words == everything]
    return richest[0] if everything and len(richest) == 1 else None


def _by_key(pieces: list[Piece]) -> dict[str, list[Piece]]:
    found = defaultdict(list)
    for piece in pieces:
        for key in piece.keys:
            found[key].append(piece)
    return found


def _sharing(piece: Piece, by_key: dict[str, list[Piece]]) -> list[Piece]:
    return [other for key in piece.keys for other in by_key.get(key, ())]
