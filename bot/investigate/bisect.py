"""Finds where a crash began or ended, among merges, flaky runs and builds that can't be judged."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

from bot.investigate.graph import Graph
from bot.investigate.sides import Seeking, Side, Sides, Test
from bot.investigate.stepping import SLIM_CHANCE, best_split, blend, chances_of_judging

MAX_LONG_SHOTS = 16  # probes inside stretches that seem broken throughout
SPOT_CHECKS = 2  # probes among revisions that seem to fail alike throughout
NEAR_STEPS = 8  # this close to the crash, even a gap between two unjudged revisions is searched for a pass


@dataclass(frozen=True)
class Found:
    """The nearest revisions on each side of the boundary that could be judged."""

    before: str
    after: str
    hidden: int = 0  # revisions between them that could not be judged


def bisect(
    parents: Mapping[str, Sequence[str]],
    old: str,
    new: str,
    test: Test,
    *,
    seeking: Seeking,
    crashes: int,
    runs: int,
    prior: Mapping[str, float] | None = None,
    cost: Callable[[str], float] | None = None,
) -> Found | None:
    """Find the boundary between `old` and `new`, and run both its sides. Return None if the ends belie the claim.

    `test(revision, n)` runs the repro up to n more times. `crashes` in `runs` is the rate seen so far, and `prior`
    the probability that a revision is the answer. `cost` tells what it would now take to run a revision, in any unit.
    The ends are run only if the answer depends on them.
    """
    graph = Graph(parents, old, new)
    if not graph.inside:
        return None
    return _Bisection(graph, old, new, Sides(test, seeking, crashes, runs), prior or {}, cost).run()


def find_last_good(older: Sequence[str], test: Test, *, crashes: int, runs: int) -> str | None:
    """Find a revision that passes, out of `older` (newest first), in steps that double."""
    sides = Sides(test, "cause", crashes, runs)
    steps = sorted({min(2**power, len(older)) - 1 for power in range(len(older).bit_length() + 1)} - {-1})
    while steps:
        for place in steps:
            if sides.judge(older[place]) is Side.BEFORE and sides.confirm(older[place]) is Side.BEFORE:
                return older[place]
        steps = _midpoints_of_gaps(older, sides.known)
    return None


def _midpoints_of_gaps(older: Sequence[str], known: Mapping[str, Side]) -> list[int]:
    """A step may have jumped from a crash, over those that pass, to one that is too old for the repro."""
    seen = [(place, known[revision]) for place, revision in enumerate(older) if revision in known]
    midpoints = []
    for (near, near_side), (far, far_side) in pairwise(seen):
        if far - near <= 1 or Side.UNJUDGED not in (near_side, far_side):
            continue
        if near_side is not far_side or far < NEAR_STEPS:
            midpoints.append((near + far) // 2)
    return midpoints


class _Bisection:
    """Each round works out the range anew from all runs, so a pass that proves to be luck is simply outvoted."""

    def __init__(
        self,
        graph: Graph,
        old: str,
        new: str,
        sides: Sides,
        prior: Mapping[str, float],
        cost: Callable[[str], float] | None,
    ) -> None:
        self.graph = graph
        self.old = old
        self.new = new
        self.sides = sides
        self.cost = cost
        self.weights = blend(prior, graph.inside)
        self.long_shots = MAX_LONG_SHOTS
        self.spot_checks = SPOT_CHECKS
        self.looks_beyond = 2 * len(graph.inside).bit_length() + SPOT_CHECKS

    def run(self) -> Found | None:
        """Probe until the range can't be narrowed, and its ends have been confirmed."""
        while True:
            cleared = self.graph.ancestors(self.sides.on(Side.BEFORE))
            afters = (self.graph.inside - cleared).intersection(self.sides.on(Side.AFTER))
            after = min(afters, key=self.graph.place.__getitem__, default=self.new)
            if not afters and self.new in self.sides.known:
                return None
            suspects = (self.graph.ancestors([after]) & self.graph.inside) - cleared
            if self._narrow(suspects, after) or not self._holds(after) or self._crashes_again(after):
                continue
            if before := self._nearest_before(suspects, after):
                return self._found(before, after)
            if self.sides.known.get(self.old, Side.BEFORE) is not Side.BEFORE:
                return None

    def _narrow(self, suspects: set[str], after: str) -> bool:
        """Probe one more revision, if any is worth it. Tell whether one was."""
        undecided = suspects - {after}
        line = [node for node in self.graph.order if node in undecided]
        chances = chances_of_judging(line, self.sides.known)
        if not self.long_shots:
            chances = {node: chance for node, chance in chances.items() if chance > SLIM_CHANCE}
        if not chances:
            return False
        choice = best_split(self.graph, {node: self.weights[node] for node in (*line, after)}, chances, self.cost)
        if self.sides.judge(choice) is Side.UNJUDGED and chances[choice] <= SLIM_CHANCE:
            self.long_shots -= 1
        return True

    def _holds(self, after: str) -> bool:
        """Tell whether further runs bear out each revision that the range rests on."""
        befores = self.sides.on(Side.BEFORE)
        implied = self.graph.ancestors(parent for node in befores for parent in self.graph.parents.get(node, ()))
        if self.sides.confirm(after) is not Side.AFTER:
            return False
        return all(self.sides.confirm(node) is Side.BEFORE for node in befores if node not in implied)

    def _crashes_again(self, after: str) -> bool:
        """An ordinary error may only mask the crash for a while, so look at what follows it, up to the first pass."""
        if self.sides.error_of(after) is None:
            return False
        line = self.graph.path(after, self.new)
        if self.sides.judge(self.new) is Side.BEFORE:
            return True
        while self.looks_beyond and (choice := self._next_beyond(line)):
            self.looks_beyond -= 1
            if self.sides.judge(choice) is Side.BEFORE:
                return True
        return False

    def _next_beyond(self, line: list[str]) -> str | None:
        """A crash would most likely show where one error gives way to another, or to a pass."""
        marks = []
        for place, node in enumerate(line):
            if self.sides.known.get(node) is Side.AFTER:
                marks.append((place, self.sides.error_of(node)))
                if marks[-1][1] is None:
                    break
        changing: list[list[str]] = []
        alike: list[list[str]] = []
        for (start, first_error), (end, last_error) in pairwise(marks):
            unprobed = [node for node in line[start:end] if node not in self.sides.known]
            if unprobed and first_error == last_error:
                alike.append(unprobed)
            elif unprobed:
                changing.append(unprobed)
        if changing:
            return changing[-1][len(changing[-1]) // 2]
        if not alike or not self.spot_checks:
            return None
        self.spot_checks -= 1
        widest = max(alike, key=len)
        return widest[len(widest) // 2]

    def _nearest_before(self, suspects: set[str], after: str) -> str | None:
        """Run the revision just before the range. Return None if that overturns `after`, which is then set aside."""
        edges = []
        for node in sorted(suspects, key=self.graph.place.__getitem__, reverse=True):
            edges += [parent for parent in self.graph.parents[node] if parent not in suspects]
        for edge in edges:
            if self.sides.confirm(edge) is Side.BEFORE:
                return edge
        grounded = self.graph.descendants([self.old, *self.sides.on(Side.BEFORE)])
        if after not in grounded:
            # This branch forked where the crash was not yet as `old` has it, so its runs say nothing of the boundary.
            for node in (self.graph.descendants([*edges, after]) - grounded) & self.graph.inside:
                self.sides.known[node] = Side.UNJUDGED
            return None
        earlier = self.graph.ancestors([after]) & {self.old, *self.sides.on(Side.BEFORE)}
        nearest = max(earlier, key=self.graph.place.__getitem__)
        return nearest if self.sides.confirm(nearest) is Side.BEFORE else None

    def _found(self, before: str, after: str) -> Found:
        held = self.graph.ancestors([after])
        if before in self.graph.parents[after]:
            cleared = self.graph.ancestors(self.sides.on(Side.BEFORE))
        else:
            cleared = self.graph.ancestors(held.intersection(self.sides.on(Side.BEFORE)))
        return Found(before, after, len((held & self.graph.inside) - cleared) - 1)
