"""Bisects through the cheapest builds first: releases, then downloads for each commit, then compiled commits."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from itertools import pairwise
from typing import Literal

from packaging.version import Version

from bot.builds.sources.builder import Builder
from bot.history.fixes import likely_fixes
from bot.history.suspects import suspects
from bot.investigate.bisect import bisect, find_last_good
from bot.model.outcome import Outcome, Result
from bot.model.revision import Boundary, Revision
from bot.triage.investigation import Investigation

Seeking = Literal["cause", "fix"]
_COMMITS_BACK = 20_000


class Bisection:
    def __init__(self, session: Investigation, *, compile_: bool) -> None:
        self._session, self._catalog, self._repository = session, session.catalog, session.catalog.repository
        usable = [builder for builder in self._catalog.builders if compile_ or not builder.compiles]
        own = session.reported.revision.build
        self._stages = sorted(
            (builder for builder in usable if self._repository or builder.position == own),
            key=lambda builder: (builder.takes_commits, builder.compiles, builder.position != own),
        )

    def both_ways(self) -> None:
        session = self._session
        reported, newest = session.reported.revision, session.findings.newest
        if newest and session.findings.gone:
            self.between(reported, newest.revision, "fix")
        if good := self.last_good(reported):
            self.between(good, reported, "cause")

    def between(self, old: Revision, new: Revision, seeking: Seeking) -> None:
        """Each kind of build narrows what the one before it left."""
        for builder in self._stages:
            stage = self._through_commits if builder.takes_commits else self._through_releases
            if found := stage(builder, old, new, seeking):
                old, new = found.before, found.after
                self._session.update(**{seeking: found})
                if seeking == "fix":
                    release = self._catalog.tags.first_release_with(new.id) if new.is_commit else None
                    self._session.update(fix_release=release)
                if builder.takes_commits and not found.hidden:
                    return

    def last_good(self, bad: Revision) -> Revision | None:
        rate = self._session.reported.outcome
        for builder in self._stages:
            older = self._older(builder, bad)
            if not older or not self._shows_the_crash(builder, bad):
                continue
            revision_of = self._maker(builder)
            said_good = self._catalog.release(builder, self._session.case.report.good_version or "")
            if said_good and said_good.id in older:
                row = self._session.settle(revision_of(said_good.id))
                if row.outcome.result is Result.PASSES and not row.outcome.inconclusive:
                    return row.revision
            if good := find_last_good(older, self._test(revision_of), crashes=rate.crashes, runs=rate.runs):
                return revision_of(good)
        return None

    def _through_releases(self, builder: Builder, old: Revision, new: Revision, seeking: Seeking) -> Boundary | None:
        timeline = [release.id for release in self._catalog.timeline(builder, old, new) if builder.installable(release)]
        earlier, before_new = self._older(builder, old), self._older(builder, new)
        inner = [id_ for id_ in timeline if id_ in before_new and id_ not in earlier and not self._is(id_, old)]
        own = builder.position == old.build == new.build
        if not own and not (inner and self._shows_the_crash(builder, old if seeking == "fix" else new)):
            return None
        ends, release = {old.id: old, new.id: new}, self._maker(builder)
        parents = {child: (parent,) for parent, child in pairwise([old.id, *inner, new.id])}
        return self._search(parents, old.id, new.id, lambda id_: ends.get(id_) or release(id_), seeking, {})

    def _through_commits(self, builder: Builder, old: Revision, new: Revision, seeking: Seeking) -> Boundary | None:
        repository, first, last = self._repository, self._catalog.commit_of(old), self._catalog.commit_of(new)
        # A release's tag may lie on a branch of its own.
        if not (repository and first and last and (first := repository.merge_base(first, last))) or first == last:
            return None
        commit = self._maker(builder)
        bad, good = (first, last) if seeking == "fix" else (last, first)
        # These builds are made another way than the ends were, so the ends must hold for them too.
        if self._session.settle(commit(bad)).outcome.result is not Result.SAME_CRASH:
            return None
        if not self._session.settle(commit(good)).outcome.result.is_clean:
            return None
        prior = self._prior(first, last, seeking)
        found = self._search(repository.parents_between(first, last), first, last, commit, seeking, prior)
        if not found or found.hidden:
            return found
        after = found.after.id
        return replace(found, pull_request=repository.pull_request_of(after), subject=repository.subject(after))

    def _search(
        self,
        parents: Mapping[str, tuple[str, ...]],
        old: str,
        new: str,
        revision_of: Callable[[str], Revision],
        seeking: Seeking,
        prior: dict[str, float],
    ) -> Boundary | None:
        rate, test = self._session.reported.outcome, self._test(revision_of)
        found = bisect(parents, old, new, test, seeking=seeking, crashes=rate.crashes, runs=rate.runs, prior=prior)
        return Boundary(revision_of(found.before), revision_of(found.after), found.hidden) if found else None

    def _test(self, revision_of: Callable[[str], Revision]) -> Callable[[str, int], Outcome]:
        return lambda id_, runs: self._session.probe(revision_of(id_), runs)

    def _maker(self, builder: Builder) -> Callable[[str], Revision]:
        releases = {release.id: release for release in builder.releases}
        return lambda id_: self._session.alike(releases.get(id_) or self._catalog.commit(builder, id_))

    def _older(self, builder: Builder, point: Revision) -> list[str]:
        """What this builder offers before a revision, newest first."""
        commit = self._catalog.commit_of(point)
        if builder.takes_commits:
            if not (self._repository and commit):
                return []
            return self._repository.run("rev-list", "--first-parent", f"-{_COMMITS_BACK}", commit, "--").split()[1:]
        timeline = [release.id for release in self._catalog.timeline(builder, point) if builder.installable(release)]
        if point.id in timeline:
            return timeline[: timeline.index(point.id)][::-1]
        later = self._catalog.tags.versions_holding(commit) if commit else set()
        tagged = [id_ for id_ in reversed(timeline) if commit and self._catalog.tags.commit_of(id_)]
        return [id_ for id_ in tagged if Version(id_) not in later]

    def _is(self, version: str, revision: Revision) -> bool:
        return revision.id in (version, self._catalog.tags.commit_of(version))

    def _shows_the_crash(self, builder: Builder, bad: Revision) -> bool:
        """Builds made another way, without assertions perhaps, count only once one of them has crashed."""
        if builder.position in (bad.build, self._session.reported.revision.build):
            return True
        if builder.takes_commits:
            nearby = list(filter(None, [self._catalog.commit_of(bad)]))
        else:
            older = self._older(builder, bad)
            later = [release.id for release in self._catalog.timeline(builder) if release.id not in older]
            nearby = [*older[:1], *later[:1]]
        revision_of = self._maker(builder)
        return any(self._session.settle(revision_of(id_)).outcome.result is Result.SAME_CRASH for id_ in nearby)

    def _prior(self, first: str, last: str, seeking: Seeking) -> dict[str, float]:
        case, judge = self._session.case, self._session.bench.judge
        if seeking == "fix":
            ranked = likely_fixes(
                case.project,
                case.report,
                since=first,
                crash=judge.observed,
                number=case.number,
                within=(first, last),
                limit=50,
            )
        else:
            ranked = suspects(case.project, self._session.findings.located or judge.reported, at=last, after=first)
        return {candidate.commit: candidate.probability for candidate in ranked}
