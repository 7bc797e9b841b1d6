"""Seeded bisections of generated histories, with a simulated probe: `python -m benchmarks.bisection [COUNT]`."""

import random
import sys
from collections import Counter
from dataclasses import dataclass, field
from statistics import median

from bot.investigate.bisect import bisect
from bot.investigate.sides import Seeking
from bot.model.outcome import Outcome, Result


@dataclass
class History:
    """A main line with merged branches, a planted cause and fix, and stretches that can't be judged."""

    dice: random.Random
    rate: float
    parents: dict[str, tuple[str, ...]] = field(default_factory=dict)
    holds: dict[str, set[str]] = field(default_factory=dict)
    main: list[str] = field(default_factory=list)
    troubles: list[tuple[str, str, Result]] = field(default_factory=list)  # from a commit until another
    cause: str = ""
    fix: str = ""
    built: set[str] = field(default_factory=set)

    def add(self, *parents: str) -> str:
        commit = f"c{len(self.parents)}"
        self.parents[commit] = parents
        self.holds[commit] = {commit}.union(*(self.holds[parent] for parent in parents))
        return commit

    def trouble_at(self, commit: str) -> Result | None:
        held = self.holds[commit]
        return next((result for start, end, result in self.troubles if start in held and end not in held), None)

    @property
    def around_fix(self) -> tuple[str, ...]:
        return (self.fix, *self.parents[self.fix])

    def has_bug(self, commit: str) -> bool:
        return self.cause in self.holds[commit] and self.fix not in self.holds[commit]

    def test(self, commit: str, runs: int) -> Outcome:
        self.built.add(commit)
        if trouble := self.trouble_at(commit):
            return Outcome(trouble, runs=1)
        for run in range(1, runs + 1):
            if self.has_bug(commit) and self.dice.random() < self.rate:
                return Outcome(Result.SAME_CRASH, runs=run, crashes=1)
        return Outcome(Result.PASSES, runs=runs)


def generate(seed: int, *, errors_may_hide_fix: bool = False) -> tuple[History, str]:
    """A history, and a commit of its main line at which the crash is reported."""
    dice = random.Random(seed)
    history = History(dice, rate=dice.choice([0.2, 0.2, 0.5, 0.8, 1.0]))
    main = history.main = [history.add()]
    for _ in range(dice.randint(30, 150)):
        if dice.random() < 0.2:
            tip = dice.choice(main[-25:])
            for _ in range(dice.randint(1, 6)):
                tip = history.add(tip)
            main.append(history.add(main[-1], tip))
        else:
            main.append(history.add(main[-1]))
    reported = dice.choice(main[5:-5])
    history.cause = dice.choice(sorted(history.holds[reported] - {main[0]}))
    later = history.holds[main[-1]] - history.holds[reported]
    history.fix = dice.choice(sorted(commit for commit in later if history.cause in history.holds[commit]))
    for result in (Result.UNAVAILABLE, Result.UNAVAILABLE, Result.DIFFERENT_CRASH, Result.TIMEOUT, Result.FAILS):
        start = dice.randrange(1, len(main) - 1)
        history.troubles.append((main[start], main[min(start + dice.randint(1, 8), len(main) - 1)], result))
        hides_fix = result is Result.FAILS and any(map(history.trouble_at, history.around_fix))
        if history.trouble_at(reported) or (hides_fix and not errors_may_hide_fix):
            history.troubles.pop()
    return history, reported


def has_error_at_the_fix(seed: int) -> bool:
    """Tell whether an unrelated ordinary error adjoins a fix that is sought. It looks like the end of the crash."""
    history, _ = generate(seed, errors_may_hide_fix=True)
    return seed % 2 == 1 and any(history.trouble_at(commit) is Result.FAILS for commit in history.around_fix)


def run_one(seed: int, *, errors_may_hide_fix: bool = False) -> tuple[str, int]:
    """Tell how a bisection ended (exact, range, none or wrong), and how many revisions it built."""
    history, reported = generate(seed, errors_may_hide_fix=errors_may_hide_fix)
    crashes = runs = 0
    while runs < 10 or not crashes:
        crashes, runs = crashes + history.test(reported, 1).crashes, runs + 1
    seeking: Seeking = "fix" if seed % 2 else "cause"
    old, new = (reported, history.main[-1]) if seeking == "fix" else (history.main[0], reported)
    answer = history.fix if seeking == "fix" else history.cause
    between = {commit: above for commit, above in history.parents.items() if commit not in history.holds[old]}
    found = bisect(between, old, new, history.test, seeking=seeking, crashes=crashes, runs=runs)
    if found is None:
        ending = "none"
    elif found.hidden:
        ending = "range" if answer in history.holds[found.after] - history.holds[found.before] else "wrong"
    else:
        ending = "exact" if found.after == answer else "wrong"
    return ending, len(history.built | {old, new})


def main() -> None:
    results = [
        run_one(seed, errors_may_hide_fix=True) for seed in range(int(sys.argv[1]) if len(sys.argv) > 1 else 1000)
    ]
    endings = Counter(ending for ending, _ in results)
    print(", ".join(f"{ending} {endings[ending]}" for ending in ("exact", "range", "none", "wrong")))
    adjoining = Counter(ending for seed, (ending, _) in enumerate(results) if has_error_at_the_fix(seed))
    print(f"an error adjoins the fix in {adjoining.total()} of those, of which {adjoining['wrong']} are wrong")
    builds = [count for _, count in results]
    print(f"builds, both ends included: median {median(builds):g}, most {max(builds)}")


if __name__ == "__main__":
    main()
