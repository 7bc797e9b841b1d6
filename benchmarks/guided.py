"""Replays the bisection of issue-to-fix pairs with a simulated probe, and counts builds beside `git bisect`'s."""

import random
from statistics import median

from benchmarks.pairs import Pair, pairs_from_arguments
from bot.git.repository import Repository
from bot.history.fixes import likely_fixes
from bot.investigate.bisect import bisect
from bot.investigate.graph import Graph
from bot.model.outcome import Outcome, Result


def replay(pair: Pair) -> dict[str, int]:
    """From the reported commit to the newest, which are both taken as built."""
    repository = pair.repository
    old, new = pair.reported, repository.head()
    parents = repository.parents_between(old, new)
    fixed = Graph(parents, old, new).descendants(pair.fixes)

    def builds(prior: dict[str, float]) -> int:
        built = set()

        def test(commit: str, runs: int) -> Outcome:
            built.add(commit)
            return Outcome(Result.PASSES, runs) if commit in fixed else Outcome(Result.SAME_CRASH, 1, 1)

        found = bisect(parents, old, new, test, seeking="fix", crashes=3, runs=3, prior=prior)
        if found is None or found.after not in pair.fixes:
            raise AssertionError(f"{pair.name}: found {found}")
        return len(built - {old, new})

    ranked = likely_fixes(pair.project, pair.report, since=old, within=(old, new), limit=50)
    prior = {candidate.commit: candidate.probability for candidate in ranked}
    others = [commit for commit in prior if commit not in pair.fixes]
    strangers = random.Random(old).sample(sorted(parents.keys() - pair.fixes), len(others))
    return {
        "git bisect": _git_bisect(repository, old, new, fixed),
        "no prior": builds({}),
        "guided": builds(prior),
        "guided, the fix struck from the ranking": builds(dict(zip(others, prior.values(), strict=False))),
        "guided to random commits": builds(dict(zip(strangers, prior.values(), strict=False))),
    }


def _git_bisect(repository: Repository, old: str, new: str, fixed: set[str]) -> int:
    crashing, builds = [old], 0
    while (middle := repository.run("rev-list", "--bisect", new, "--not", *crashing)) != new:
        builds += 1
        if middle in fixed:
            new = middle
        else:
            crashing.append(middle)
    return builds


def main() -> None:
    counts = [replay(pair) for pair in pairs_from_arguments(__doc__) if pair.fixes]
    print(f"builds for {len(counts)} fixes")
    for way in counts[0]:
        print(f"{way}: median {median(count[way] for count in counts):g}, most {max(count[way] for count in counts)}")


if __name__ == "__main__":
    main()
