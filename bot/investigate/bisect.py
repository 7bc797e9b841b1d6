"""Finds where a crash began or ended, among merges, flaky runs and builds that can't be judged."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

from bot.investigate.graph import Graph
from bot.investigate.stepping import SLIM_CHANCE, best_split, blend, chances_of_judging
from bot.investigate.trials import Seeking, Side, Test, Trials

MAX_LONG_SHOTS = 16  # probes inside stretches that seem broken throughout
SPOT_CHECKS = 2  # probes among revisions that seem to fail alike throughout


@dataclass(frozen=True)
class Found:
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
) -> Found | None:
    """The boundary between `old` and `new`, both sides of it run; None if the ends don't behave as claimed.

    `test(revision, n)` runs the repro up to n more times. `crashes` in `runs` is the rate seen so far, and `prior`
    the probability that a revision is the answer. The ends are run only if the answer depends on them.
    """
    graph = Graph(parents, old, new)
    if not graph.inside:
        return None
    return _Bisection(graph, old, new, Trials(test, seeking, crashes, runs), prior or {}).run()


def find_last_good(older: Sequence[str], test: Test, *, crashes: int, runs: int) -> str | None:
    """A revision that passes, out of `older` (newest first), found in steps that double."""
    trials = Trials(test, "cause", crashes, runs)
    steps = sorted({min(2**power, len(older)) - 1 for power in range(len(older).bit_length() + 1)} - {-1})
    while steps:
        for place in steps:
            if trials.judge(older[place]) is Side.BEFORE and trials.confirm(older[place]) is Side.BEFORE:
                return older[place]
        # A step may have jumped from a crash, over those that pass, to one too old for the repro.
        seen = [(place, trials.sides[revision]) for place, revision in enumerate(older) if revision in trials.sides]
        steps = [
            (near + far) // 2
            for (near, near_side), (far, far_side) in pairwise(seen)
            if far - near > 1 and Side.UNJUDGED in (near_side, far_side) and (near_side is not far_side or far < 8)
        ]
    return None


class _Bisection:
    """Each round works out the range anew from all runs, so a pass that proves to be luck is simply outvoted."""

    def __init__(self, graph: Graph, old: str, new: str, trials: Trials, prior: Mapping[str, float]) -> None:
        self.graph, self.old, self.new, self.trials = graph, old, new, trials
        self.weights = blend(prior, graph.inside)
        self.long_shots = MAX_LONG_SHOTS
        self.spot_checks = SPOT_CHECKS
        self.looks_beyond = 2 * len(graph.inside).bit_length() + SPOT_CHECKS

    def run(self) -> Found | None:
        while True:
            cleared = self.graph.ancestors(self.trials.on(Side.BEFORE))
            afters = [node for node in self.trials.on(Side.AFTER) if node in self.graph.inside and node not in cleared]
            after = min(afters, key=self.graph.place.__getitem__, default=self.new)
            if not afters and self.new in self.trials.sides:
                return None
            suspects = (self.graph.ancestors([after]) & self.graph.inside) - cleared
            if self._narrow(suspects, after) or not self._holds(after) or self._crashes_again(after):
                continue
            if before := self._nearest_before(suspects, after):
                return self._found(before, after)
            if self.trials.sides.get(self.old, Side.BEFORE) is not Side.BEFORE:
                return None

    def _narrow(self, suspects: set[str], after: str) -> bool:
        """Probes one more revision, if any is worth it."""
        line = [node for node in self.graph.order if node in suspects and node != after]
        chances = chances_of_judging(line, self.trials.sides)
        if not self.long_shots:
            chances = {node: chance for node, chance in chances.items() if chance > SLIM_CHANCE}
        if not chances:
            return False
        choice = best_split(self.graph, {node: self.weights[node] for node in (*line, after)}, chances)
        if self.trials.judge(choice) is Side.UNJUDGED and chances[choice] <= SLIM_CHANCE:
            self.long_shots -= 1
        return True

    def _holds(self, after: str) -> bool:
        """Further runs bear out each revision that the range rests on."""
        befores = self.trials.on(Side.BEFORE)
        implied = self.graph.ancestors(parent for node in befores for parent in self.graph.parents.get(node, ()))
        return self.trials.confirm(after) is Side.AFTER and all(
            self.trials.confirm(node) is Side.BEFORE for node in befores if node not in implied
        )

    def _crashes_again(self, after: str) -> bool:
        """An ordinary error may only mask the crash for a while, so look at what follows it, up to the first pass."""
        if self.trials.error_of(after) is None:
            return False
        line = self.graph.path(after, self.new)
        if self.trials.judge(self.new) is Side.BEFORE:
            return True
        while self.looks_beyond and (choice := self._next_beyond(line)):
            self.looks_beyond -= 1
            if self.trials.judge(choice) is Side.BEFORE:
                return True
        return False

    def _next_beyond(self, line: list[str]) -> str | None:
        """A crash would most likely show where one error gives way to another, or to a pass."""
        marks = []
        for place, node in enumerate(line):
            if self.trials.sides.get(node) is Side.AFTER:
                marks.append((place, self.trials.error_of(node)))
                if marks[-1][1] is None:
                    break
        changing: list[list[str]] = []
        alike: list[list[str]] = []
        for (start, first_error), (end, last_error) in pairwise(marks):
            if unprobed := [node for node in line[start:end] if node not in self.trials.sides]:
                (alike if first_error == last_error else changing).append(unprobed)
        if changing:
            return changing[-1][len(changing[-1]) // 2]
        if not alike or not self.spot_checks:
            return None
        self.spot_checks -= 1
        widest = max(alike, key=len)
        return widest[len(widest) // 2]

    def _nearest_before(self, suspects: set[str], after: str) -> str | None:
        """Runs the revision just before the range. None if that overturns `after`, which is then set aside."""
        edges = [
            parent
            for node in reversed(self.graph.order)
            if node in suspects
            for parent in self.graph.parents[node]
            if parent not in suspects
        ]
        for edge in edges:
            if self.trials.confirm(edge) is Side.BEFORE:
                return edge
        grounded = self.graph.descendants([self.old, *self.trials.on(Side.BEFORE)])
        if after not in grounded:
            # This branch forked where the crash was not yet as `old` has it, so its runs say nothing of the boundary.
            for node in (self.graph.descendants([*edges, after]) - grounded) & self.graph.inside:
                self.trials.sides[node] = Side.UNJUDGED
            return None
        earlier = self.graph.ancestors([after]) & {self.old, *self.trials.on(Side.BEFORE)}
        nearest = max(earlier, key=self.graph.place.__getitem__)
        return nearest if self.trials.confirm(nearest) is Side.BEFORE else None

    def _found(self, before: str, after: str) -> Found:
        held = self.graph.ancestors([after])
        if before in self.graph.parents[after]:
            cleared = self.graph.ancestors(self.trials.on(Side.BEFORE))
        else:
            cleared = self.graph.ancestors(held.intersection(self.trials.on(Side.BEFORE)))
        return Found(before, after, len((held & self.graph.inside) - cleared) - 1)
