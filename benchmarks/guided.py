"""Replays the bisection of issue-to-fix pairs with a simulated probe, and counts builds beside `git bisect`'s."""

import random
from collections.abc import Mapping
from statistics import median

from benchmarks.fitting import choice_of
from benchmarks.fixes import fit_without, surveyed
from benchmarks.pairs import Pair, pairs_from_arguments
from bot.git.repository import Repository
from bot.history.commit_range import commits_after
from bot.investigate.bisect import bisect
from bot.investigate.graph import Graph
from bot.model.outcome import Outcome, Result

GUESSES = 50  # as in a real bisection
ENDS = 2
SHORTEST_RANGE = 1000


def replay(pair: Pair, chances: Mapping[str, float]) -> dict[str, int]:
    """Count the builds that it takes to name the fix, both ends of the range included."""
    repository = pair.repository
    old, new = _range_of(pair)
    parents = repository.parents_between(old, new)
    fixed = Graph(parents, old, new).descendants(pair.fixes)

    def builds(prior: dict[str, float]) -> int:
        built = set()

        def test(commit: str, runs: int) -> Outcome:
            built.add(commit)
            return Outcome(Result.PASSES, runs) if commit in fixed else Outcome(Result.SAME_CRASH, 1, 1)

        found = bisect(parents, old, new, test, seeking="fix", crashes=3, runs=3, prior=prior)
        # A fix on a branch that began before the report may be named by its merge.
        if found is None or found.after not in fixed or found.before in fixed:
            raise AssertionError(f"{pair.name}: found {found}")
        return len(built | {old, new})

    best = sorted(chances.keys() & parents.keys(), key=lambda commit: (-chances[commit], commit))[:GUESSES]
    total = sum(chance for commit, chance in chances.items() if commit in parents)
    prior = {commit: chances[commit] / total for commit in best}
    others = [commit for commit in prior if commit not in pair.fixes]
    strangers = random.Random(old).sample(sorted(parents.keys() - pair.fixes), len(others))
    return {
        "git bisect": _git_bisect(repository, old, new, fixed),
        "no prior": builds({}),
        "guided": builds(prior),
        "guided, the fix struck from the ranking": builds(dict(zip(others, prior.values(), strict=False))),
        "guided to random commits": builds(dict(zip(strangers, prior.values(), strict=False))),
    }


def _range_of(pair: Pair) -> tuple[str, str]:
    """Return the ends of the first 1,000 commits after the report, or of twice as many until they hold the fix."""
    repository, head = pair.repository, pair.repository.head()
    old = repository.merge_base(pair.reported, head) or pair.reported  # a release may lie on a branch of its own
    commits = commits_after(repository, old, None).commits
    length = SHORTEST_RANGE
    while length < len(commits):
        new = commits[length]
        if repository.is_ancestor(old, new) and any(repository.is_ancestor(fix, new) for fix in pair.fixes):
            return old, new
        length *= 2
    return old, head


def _git_bisect(repository: Repository, old: str, new: str, fixed: set[str]) -> int:
    crashing, builds = [old], ENDS
    while (middle := repository.run("rev-list", "--bisect", new, "--not", *crashing)) != new:
        builds += 1
        if middle in fixed:
            new = middle
        else:
            crashing.append(middle)
    return builds


def main() -> None:
    pairs = pairs_from_arguments(__doc__)
    choices = [choice_of(surveyed(pair)[0], pair.fixes) for pair in pairs]
    weights = {source: fit_without(source, pairs, choices) for source in {pair.source for pair in pairs}}
    fixed = [(pair, choice) for pair, choice in zip(pairs, choices, strict=True) if pair.fixes]
    counts = [replay(pair, choice.chances(weights[pair.source])) for pair, choice in fixed]
    print(f"builds for {len(counts)} fixes, both ends included, with weights that were fitted on the other projects")
    print(f"each range has the {SHORTEST_RANGE} commits after its report, doubled until it holds the fix")
    for way in counts[0]:
        print(f"{way}: median {median(count[way] for count in counts):g}, most {max(count[way] for count in counts)}")


if __name__ == "__main__":
    main()
