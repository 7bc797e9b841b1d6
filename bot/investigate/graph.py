"""The revisions of a range, as a graph that can be weighed."""

import heapq
from collections.abc import Iterable, Mapping, Sequence
from graphlib import TopologicalSorter


class Graph:
    """`inside` is what `new` holds and `old` does not. The graph also has `old`, and where branches forked off."""

    def __init__(self, parents: Mapping[str, Sequence[str]], old: str, new: str) -> None:
        self.parents = dict(parents)
        self.inside = (self.ancestors([new]) & self.parents.keys()) - self.ancestors([old])
        self.parents = {node: above for node, above in parents.items() if node in self.inside}
        self.order = list(TopologicalSorter({old: (), **self.parents}).static_order())
        self.place = {node: place for place, node in enumerate(self.order)}
        self._merged = {node: self._merged_by(node) for node, above in self.parents.items() if len(above) > 1}

    def ancestors(self, nodes: Iterable[str]) -> set[str]:
        """Return these nodes and all that they hold."""
        found, waiting = set(), list(nodes)
        while waiting:
            node = waiting.pop()
            if node not in found:
                found.add(node)
                waiting.extend(self.parents.get(node, ()))
        return found

    def descendants(self, nodes: Iterable[str]) -> set[str]:
        """Return these nodes and all that hold one of them."""
        found = set(nodes)
        for node in self.order:
            if not found.isdisjoint(self.parents.get(node, ())):
                found.add(node)
        return found

    def path(self, start: str, end: str) -> list[str]:
        """List the nodes from `start` to its descendant `end`, along first parents where they lead there."""
        holders, path = self.descendants([start]), [end]
        while path[-1] != start:
            path.append(next(parent for parent in self.parents[path[-1]] if parent in holders))
        return path[::-1]

    def weight_held(self, weights: Mapping[str, float]) -> dict[str, float]:
        """Sum up, for each node, the weights of its ancestors."""
        held: dict[str, float] = {}
        for node in self.order:
            above = self.parents.get(node)
            added = sum(weights.get(other, 0.0) for other in (node, *self._merged.get(node, ())))
            held[node] = added + (held[above[0]] if above else 0.0)
        return held

    def _merged_by(self, merge: str) -> list[str]:
        """List what a merge adds to its first parent. It walks back only as far as its branches go."""
        first, *others = self.parents[merge]
        on_branch = dict.fromkeys(others, True) | {first: False}
        waiting = sorted(-self.place[node] for node in on_branch)
        added = []
        while any(on_branch[self.order[-place]] for place in waiting):
            node = self.order[-heapq.heappop(waiting)]
            if on_branch[node]:
                added.append(node)
            for parent in self.parents.get(node, ()):
                if parent not in on_branch:
                    heapq.heappush(waiting, -self.place[parent])
                on_branch[parent] = on_branch.get(parent, True) and on_branch[node]
        return added
