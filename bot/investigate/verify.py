"""Checks a proposed fix against its merge base, in every variant."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from bot.investigate.probe import Probe
from bot.investigate.reproduce import measure, reproduce, settle
from bot.model.crash import Kind
from bot.model.outcome import Outcome, Result
from bot.model.repro import Repro
from bot.model.revision import Revision


def verify(
    probe: Probe, base: Revision, head: Revision, repro: Repro, kind: Kind, variants: Sequence[str]
) -> Iterator[tuple[str | None, Outcome, Outcome]]:
    """Each variant, the plain build first, with its outcomes on the base and on the head."""
    _, repro, plain = reproduce(probe, base, repro, kind)
    for variant in (None, *variants):
        before = measure(probe, replace(base, variant=variant), repro) if variant else plain
        rate = before if before.result is Result.SAME_CRASH else plain
        yield variant, before, settle(probe, replace(head, variant=variant), repro, rate)
