"""Bisects through the cheapest builds first: releases, then downloads for each commit, then compiled commits."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from itertools import pairwise
from math import sqrt

from packaging.version import Version

from bot.builds.sources.builder import Builder
from bot.history.commit_range import holds
from bot.history.fixes import likely_fixes
from bot.history.suspects import suspects
from bot.investigate.bisect import bisect, find_last_good
from bot.investigate.sides import Seeking, Test
from bot.model.outcome import Result
from bot.model.revision import Boundary, Revision
from bot.triage.fix_evidence import addresses_crash
from bot.triage.investigation import Investigation

_COMMITS_BACK = 20_000
_FIXES_IN_THE_PRIOR = 50
_CHANCE_THAT_A_TEST_COMES_WITH_ITS_FIX = 0.9
# What it costs to run a commit, where a build from nothing costs 1.
_COST_IF_BUILT = 0.05
_COST_NEXT_TO_A_BUILD = 0.3  # most of its files come from the compiler's cache
_COMMITS_THAT_CHANGE_ALL = 800  # this far from any build, that cache no longer helps

_RevisionOf = Callable[[str], Revision]


class Bisection:
    """Finds the changes that began and ended a crash that has been reproduced."""

    def __init__(self, investigation: Investigation, *, may_compile: bool) -> None:
        self._investigation = investigation
        self._catalog = investigation.catalog
        self._repository = investigation.catalog.repository
        own = investigation.reported.revision.build
        builders = list(self._catalog.builders)
        if not may_compile:
            builders = [builder for builder in builders if not builder.compiles]
        if self._repository is None:  # nothing else could place one builder's revisions among another's
            builders = [builder for builder in builders if builder.position == own]
        self._stages = sorted(builders, key=lambda each: (each.takes_commits, each.compiles, each.position != own))

    def find_fix(self) -> None:
        """Find the change that ended the crash, if the newest revision is free of it."""
        findings = self._investigation.findings
        is_found = findings.fix is not None and findings.fix.is_one_commit
        if findings.newest and findings.gone and not is_found:
            self.between(self._investigation.reported.revision, findings.newest.revision, "fix")

    def find_cause(self) -> None:
        """Find the change that began the crash or, if no revision ever passed, the one that first let the repro run."""
        reported = self._investigation.reported.revision
        if good := self.last_good(reported):
            self.between(good, reported, "cause")
        elif refusing := self._last_refusal():
            self.between(*refusing, "since")

    def between(self, old: Revision, new: Revision, seeking: Seeking) -> None:
        """Narrow a range with each kind of build in turn."""
        for builder in self._stages:
            stage = self._through_commits if builder.takes_commits else self._through_releases
            found = stage(builder, old, new, seeking)
            if found and seeking == "fix":
                found = self._confirmed_by_sanitizer(builder, found, new)
            if found is None:
                continue
            self._publish(found, seeking)
            if found.is_one_commit:
                return
            old, new = found.before, found.after

    def last_good(self, bad: Revision) -> Revision | None:
        """Find an older revision that passes, starting with one that the reporter says worked."""
        rate = self._investigation.reported.outcome
        for builder in self._stages:
            older = self._older(builder, bad)
            if not older or not self._shows_the_crash(builder, bad):
                continue
            revision_of = self._revision_maker(builder)
            said_good = self._catalog.release(builder, self._investigation.case.report.good_version or "")
            if said_good and said_good.id in older:
                row = self._investigation.settle(revision_of(said_good.id))
                if row.outcome.shows_a_pass:
                    return row.revision
            if good := find_last_good(older, self._test(revision_of), crashes=rate.crashes, runs=rate.runs):
                return revision_of(good)
        return None

    def _last_refusal(self) -> tuple[Revision, Revision] | None:
        """Find the last revision that ends in an ordinary error before the oldest that crashes, and that one."""
        refusing = None
        for row in self._investigation.findings.probed:
            if row.outcome.result is Result.SAME_CRASH:
                return (refusing, row.revision) if refusing else None
            if row.outcome.result is Result.FAILS:
                refusing = row.revision
        return None

    def _confirmed_by_sanitizer(self, builder: Builder, fix: Boundary, new: Revision) -> Boundary | None:
        """If the change only hid a memory error, go on from there in the sanitizer variant."""
        investigation = self._investigation
        checked = investigation.under_sanitizer(investigation.settle(fix.after))
        if checked.outcome.shows_no_crash:
            return fix
        if checked.outcome.result is not Result.SAME_CRASH:
            return None
        plain_variant, investigation.variant = investigation.variant, checked.revision.variant
        try:
            return self._through_commits(builder, checked.revision, new, "fix")
        finally:
            investigation.variant = plain_variant

    def _publish(self, found: Boundary, seeking: Seeking) -> None:
        findings = self._investigation.findings
        if seeking == "cause":
            findings = replace(findings, cause=found)
        elif seeking == "since":
            findings = replace(findings, since=found)
        else:
            release = self._catalog.tags.first_release_with(found.after.id) if found.after.is_commit else None
            fix = replace(found, addresses_crash=self._addresses_crash(found))
            findings = replace(findings, fix=fix, fix_release=release)
        self._investigation.publish(findings)

    def _addresses_crash(self, fix: Boundary) -> bool:
        investigation = self._investigation
        if self._repository is None or not fix.is_one_commit:
            return False
        test = investigation.repro.source
        if test and test.added_by == fix.after.id:
            return True
        crash = investigation.settle(fix.before).outcome.crash
        return addresses_crash(self._repository, fix, crash, investigation.case.number)

    def _through_releases(self, builder: Builder, old: Revision, new: Revision, seeking: Seeking) -> Boundary | None:
        before_new = set(self._older(builder, new))
        up_to_old = set(self._older(builder, old))
        timeline = [release.id for release in self._catalog.timeline(builder, old, new)]
        between = [version for version in timeline if version in before_new - up_to_old]
        inner = [version for version in between if not self._is(version, old)]
        if not builder.position == old.build == new.build:
            crashing_end = old if seeking == "fix" else new
            if not inner or not self._shows_the_crash(builder, crashing_end):
                return None
        ends, release = {old.id: old, new.id: new}, self._revision_maker(builder)
        parents = {child: (parent,) for parent, child in pairwise([old.id, *inner, new.id])}
        prior = self._release_with_the_test([*inner, new.id]) if seeking == "fix" else None
        return self._search(parents, old.id, new.id, lambda name: ends.get(name) or release(name), seeking, prior)

    def _release_with_the_test(self, versions: list[str]) -> dict[str, float] | None:
        """If the repro is a test that a commit adds, guess that the first release with that commit has the fix."""
        test = self._investigation.repro.source
        if self._repository is None or test is None or test.added_by is None:
            return None
        for version in versions:
            tagged = self._catalog.tags.commit_of(version)
            if tagged and holds(self._repository, tagged, test.added_by):
                return {version: _CHANCE_THAT_A_TEST_COMES_WITH_ITS_FIX}
        return None

    def _through_commits(self, builder: Builder, old: Revision, new: Revision, seeking: Seeking) -> Boundary | None:
        first, last = self._catalog.commit_of(old), self._catalog.commit_of(new)
        if self._repository is None or first is None or last is None:
            return None
        first = self._repository.merge_base(first, last)  # a release's tag may lie on a branch of its own
        if first is None or first == last:
            return None
        commit = self._revision_maker(builder)
        crashing, clean = (first, last) if seeking == "fix" else (last, first)
        # These builds are made another way than the ends were, so the ends must hold for them too.
        if self._investigation.settle(commit(crashing)).outcome.result is not Result.SAME_CRASH:
            return None
        if not self._investigation.settle(commit(clean)).outcome.result.is_clean:
            return None
        parents = self._repository.parents_between(first, last)
        prior = self._prior(first, last, seeking)
        found = self._search(parents, first, last, commit, seeking, prior, self._costs(builder, parents))
        if found is None or found.hidden:
            return found
        after = found.after.id
        return replace(
            found, pull_request=self._repository.pull_request_of(after), subject=self._repository.subject(after)
        )

    def _search(
        self,
        parents: Mapping[str, tuple[str, ...]],
        old: str,
        new: str,
        revision_of: _RevisionOf,
        seeking: Seeking,
        prior: Mapping[str, float] | None = None,
        costs: Callable[[str], float] | None = None,
    ) -> Boundary | None:
        rate, test = self._investigation.reported.outcome, self._test(revision_of)
        found = bisect(
            parents, old, new, test, seeking=seeking, crashes=rate.crashes, runs=rate.runs, prior=prior, cost=costs
        )
        if found is None:
            return None
        return Boundary(revision_of(found.before), revision_of(found.after), found.hidden)

    def _costs(self, builder: Builder, commits: Iterable[str]) -> Callable[[str], float] | None:
        """Price each commit of a range by whether it is built, or near one that is. Downloads all cost the same."""
        if not builder.compiles:
            return None
        investigation, revision_of = self._investigation, self._revision_maker(builder)
        places = {commit: place for place, commit in enumerate(commits)}

        def cost(commit: str) -> float:
            if investigation.probe.sessions.is_built(revision_of(commit)):
                return _COST_IF_BUILT
            # A revision outside the range counts as its older end.
            built = [places.get(row.revision.id, len(places)) for row in investigation.findings.probed]
            distance = min(abs(places[commit] - place) for place in built)
            share_to_compile = min(1.0, sqrt(distance / _COMMITS_THAT_CHANGE_ALL))
            return _COST_NEXT_TO_A_BUILD + (1 - _COST_NEXT_TO_A_BUILD) * share_to_compile

        return cost

    def _test(self, revision_of: _RevisionOf) -> Test:
        return lambda name, runs: self._investigation.run(revision_of(name), runs)

    def _revision_maker(self, builder: Builder) -> _RevisionOf:
        """Return a function from a version or a hash to this builder's revision, built as the reported one was."""
        releases = {release.id: release for release in builder.releases}
        return lambda name: self._investigation.alike(releases.get(name) or self._catalog.commit(builder, name))

    def _older(self, builder: Builder, point: Revision) -> list[str]:
        """List what this builder offers before a revision, newest first."""
        commit = self._catalog.commit_of(point)
        if builder.takes_commits:
            if self._repository is None or commit is None:
                return []
            return self._repository.run("rev-list", "--first-parent", f"-{_COMMITS_BACK}", commit, "--").split()[1:]
        releases = self._catalog.timeline(builder, point)
        timeline = [release.id for release in releases if builder.installable(release) or release.id == point.id]
        if point.id in timeline:
            return timeline[: timeline.index(point.id)][::-1]
        if commit is None:
            return []
        later = self._catalog.tags.versions_holding(commit)
        tagged = filter(self._catalog.tags.commit_of, reversed(timeline))
        return [version for version in tagged if Version(version) not in later]

    def _is(self, version: str, revision: Revision) -> bool:
        return revision.id in (version, self._catalog.tags.commit_of(version))

    def _shows_the_crash(self, builder: Builder, bad: Revision) -> bool:
        """Builds that are made another way, perhaps without assertions, count only once one of them has crashed."""
        if builder.position in (bad.build, self._investigation.reported.revision.build):
            return True
        if builder.takes_commits:
            nearby = list(filter(None, [self._catalog.commit_of(bad)]))
        else:
            older = self._older(builder, bad)
            later = [release.id for release in self._catalog.timeline(builder) if release.id not in older]
            nearby = [*older[:1], *later[:1]]
        rows = map(self._investigation.settle, map(self._revision_maker(builder), nearby))
        return any(row.outcome.result is Result.SAME_CRASH for row in rows)

    def _prior(self, first: str, last: str, seeking: Seeking) -> dict[str, float]:
        """Guess where the boundary lies, from the likely fixes or the suspects."""
        case, judge = self._investigation.case, self._investigation.probe.judge
        if seeking == "fix":
            ranked = likely_fixes(
                case.project,
                case.report,
                since=first,
                crash=judge.observed,
                number=case.number,
                within=(first, last),
                limit=_FIXES_IN_THE_PRIOR,
            )
        else:
            crash = self._investigation.findings.located or judge.reported
            ranked = suspects(case.project, crash, at=last, after=first)
        return {commit.commit: commit.probability for commit in ranked}
