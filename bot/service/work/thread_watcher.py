"""Follows one job's long work: stores what it finds, and stops it when it is no longer wanted."""

import logging
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from bot.comment.quoting import plain
from bot.model.case import CancelledError, Watcher
from bot.model.findings import Findings
from bot.model.outcome import Attempt
from bot.service.job import LaterError, ReportChangedError, TurnOverError
from bot.service.store import DAY, StoreOutageError
from bot.service.thread.conversation import Conversation
from bot.service.thread.evidence import Evidence
from bot.service.thread.record import Record
from bot.service.work.logs import AttemptLogs

log = logging.getLogger(__name__)

POLL_SECONDS = 0.25
PROBES_SECONDS = 7 * DAY
FIRST_PROGRESS_SHARE = 0.25  # of the time between progress edits; work that ends sooner shows only its result
RUNNING = "Running"


class PausedError(CancelledError):
    """The issue was closed or locked. Unlike after `/cancel`, reopening it starts the triage anew."""


def new_record(conversation: Conversation, findings: Findings) -> Record:
    """Make the record of work that begins now."""
    context, evidence = conversation.context, conversation.evidence
    return Record(
        version=1,
        repository=context.job.repository,
        issue=conversation.issue.id,
        basis=evidence.basis,
        stamp=time.time(),
        findings=findings,
        complete=False,
        due=context.first_answer_due,
        wording=evidence.wording,
        last_comment=evidence.last_comment,
    )


class ThreadWatcher(Watcher):
    """Keeps the thread's draft up to date while a job works."""

    def __init__(self, conversation: Conversation, is_held: Callable[[], bool]) -> None:
        context, job = conversation.context, conversation.context.job
        super().__init__(context.storage.bucket(f"probes:{job.id}:{conversation.basis}", PROBES_SECONDS))
        self._conversation = conversation
        self._context = context
        self._state = conversation.state
        self._is_held = is_held
        self._basis = conversation.basis
        self._last_poll = 0.0
        self._has_news = False
        self._next_showing = time.time() + context.settings.progress_seconds * FIRST_PROGRESS_SHARE
        # Each turn is longer than the last, so that even work that can't resume from its probes comes to an end.
        self._turn_ends = time.monotonic() + context.settings.turn_seconds * (job.turns + 1)

        self.shows_progress = job.kind != "recheck"
        self.keeps_findings = False  # while set, the draft takes only the progress
        self.is_stored = False  # the draft has been written to the store
        self.is_to_be_redone = False
        self.draft = new_record(conversation, Findings())
        if conversation.record and not self.shows_progress:
            self.draft = replace(self.draft, stamp=conversation.record.stamp)

    def step(self, text: str) -> None:
        """Show that a slow step begins."""
        log.info("step: %s", text)
        self._update(replace(self.draft.findings, progress=text))

    def found(self, findings: Findings) -> None:
        """Show what is known so far, unless a fault has a part in it."""
        if not self.keeps_findings and not findings.faults:
            self._update(replace(findings, progress=findings.progress or self.draft.findings.progress or RUNNING))

    def attempted(self, attempt: Attempt, log_text: str) -> None:
        """Keep an attempt's log, where anybody can come to read it."""
        if self._context.services.keeps_logs:
            with suppress(StoreOutageError):
                AttemptLogs(self._context.storage, self._conversation.number).add(attempt, log_text)

    def between_probes(self) -> None:
        """Make way if this job has had its turn and another waits."""
        with suppress(StoreOutageError):
            if time.monotonic() > self._turn_ends and self._context.services.others_are_waiting(self._context.job):
                raise TurnOverError

    def check(self) -> None:
        """Do as `check_now` does, but only a few times a second."""
        if time.monotonic() - self._last_poll >= POLL_SECONDS:
            self._last_poll = time.monotonic()
            with suppress(StoreOutageError):  # an hour's build outlasts a restart of the store
                self.check_now()
                self._publish_progress()

    def check_now(self) -> None:
        """Raise if the work is no longer wanted, or no longer ours."""
        job = self._context.job
        self._context.services.check()
        self._require_lease()
        if self._state.was_cancelled_after(job.asked):
            raise CancelledError
        if self._state.was_paused_after(job.asked) and job.commit is None:  # a closing commit is still checked
            raise PausedError
        if self._state.current_basis != self._basis:  # it is gone, too, once the App is uninstalled
            raise ReportChangedError

    def store(self, findings: Findings, *, complete: bool) -> None:
        """Write the draft to the store."""
        self._require_lease()
        self.draft = replace(self.draft, findings=findings, complete=complete)
        self._state.draft = self.draft
        self._state.progress_reply = None
        self.is_stored = True

    def rest_on(self, evidence: Evidence) -> None:
        """Tie the draft to the evidence that its next findings were read from."""
        self.draft = replace(
            self.draft, basis=evidence.basis, wording=evidence.wording, last_comment=evidence.last_comment
        )

    def show_waiting(self, text: str) -> None:
        """Replace the last step's name, since the job will not go on for a while."""
        if not self.is_stored:
            return
        self.store(replace(self.draft.findings, progress=text), complete=self.draft.complete)
        posted = self._conversation.posted
        if self._state.has_shown_anything and (posted is None or posted.findings.progress != text):
            self._context.submit(self._context.job.then("publish"))

    def _require_lease(self) -> None:
        if not self._is_held():
            raise LaterError("another worker has taken over this thread", self._context.settings.retry_seconds)

    def _update(self, findings: Findings) -> None:
        if not self.shows_progress:
            return
        self.draft = replace(self.draft, findings=findings)
        with suppress(StoreOutageError):
            if findings.crash:
                self.store(findings, complete=self.draft.complete)
            self._has_news = bool(findings.crash or self._context.job.order)
            self._publish_progress()

    def _publish_progress(self) -> None:
        context, now = self._context, time.time()
        if not self._has_news or now < self._next_showing:
            return
        is_an_edit = self.is_stored and self._conversation.main_comments
        if not is_an_edit and now < self.draft.due:
            return
        call = context.job.order
        if call and not self.is_stored:  # no findings can show it, as with `/verify` on a pull request
            self._state.progress_reply = f"⏳ `/{call.name}`: {plain(self.draft.findings.progress or '')}…"
        context.submit(context.job.then("publish"))
        self._has_news = False
        self._next_showing = now + context.settings.progress_seconds
