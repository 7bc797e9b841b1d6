"""Follows one job's long work: stores what it finds, and stops it when it is no longer wanted."""

import logging
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from bot.comment.quoting import plain
from bot.model.case import CancelledError, Watcher
from bot.model.findings import Findings
from bot.service.jobs import LaterError
from bot.service.record import Record, dump_record
from bot.service.replies import WORKING
from bot.service.store import DAY, StoreOutageError
from bot.service.thread import Conversation

log = logging.getLogger(__name__)

POLL_SECONDS = 0.25


class ThreadWatcher(Watcher):
    def __init__(self, talk: Conversation, is_held: Callable[[], bool]) -> None:
        context, job = talk.context, talk.context.job
        super().__init__(context.bucket(f"probes:{job.id}:{talk.basis}", 7 * DAY))
        self._talk, self._is_held = talk, is_held
        self._polled = 0.0
        self._has_news = False
        # Work that ends soon shows only its result.
        self._next_showing = time.time() + context.settings.progress_seconds / 4
        self.quiet = job.kind == "recheck"  # it shows no progress
        self.draft = Record(
            version=1,
            repository=job.repository,
            issue=talk.issue.id,
            basis=talk.basis,
            stamp=talk.record.stamp if self.quiet and talk.record else time.time(),
            findings=Findings(),
            complete=False,
            due=context.first_answer_due,
            wording=talk.evidence.wording,
            last_comment=talk.evidence.last_comment,
        )
        self.is_stored = False

    def step(self, text: str) -> None:
        log.info("step: %s", text)
        self._progress(replace(self.draft.findings, progress=text))

    def found(self, findings: Findings) -> None:
        self._progress(replace(findings, progress=findings.progress or self.draft.findings.progress or "Running"))

    def check(self) -> None:
        if time.monotonic() - self._polled >= POLL_SECONDS:
            self._polled = time.monotonic()
            with suppress(StoreOutageError):  # an hour's build outlasts a restart of the store
                self.check_now()
                self._show_progress()

    def check_now(self) -> None:
        talk = self._talk
        talk.context.services.check()
        self._require_lease()
        if talk.context.job.asked < float(talk.state.get("cancelled", 0)):
            raise CancelledError
        if talk.state.get("basis") != talk.basis:  # it is gone once the App is uninstalled
            raise LaterError("the report has changed", 0)

    def store(self, findings: Findings, *, complete: bool) -> None:
        self._require_lease()
        self.draft = replace(self.draft, findings=findings, complete=complete)
        self._talk.state["draft"] = dump_record(self.draft)
        del self._talk.state[WORKING]
        self.is_stored = True

    def _require_lease(self) -> None:
        if not self._is_held():
            raise LaterError("another worker has taken over this thread", self._talk.context.settings.retry_seconds)

    def _progress(self, findings: Findings) -> None:
        if self.quiet:
            return
        self.draft = replace(self.draft, findings=findings)
        with suppress(StoreOutageError):
            if findings.crash:
                self.store(findings, complete=self.draft.complete)
            self._has_news = bool(findings.crash or self._talk.context.job.order)
            self._show_progress()

    def _show_progress(self) -> None:
        talk, context, now = self._talk, self._talk.context, time.time()
        is_an_edit = self.is_stored and talk.main_comments
        if self._has_news and now >= self._next_showing and (is_an_edit or now >= self.draft.due):
            if context.job.order and not self.is_stored:  # no findings can show it, as with `/verify` on a pull request
                talk.state[WORKING] = f"⏳ `/{context.job.order.name}`: {plain(self.draft.findings.progress or '')}…"
            context.submit(context.job.then("publish"))
            self._has_news, self._next_showing = False, now + context.settings.progress_seconds
