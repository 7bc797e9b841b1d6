"""What a run leaves for the workflow: a job summary, outputs, and logs for an artifact."""

import json
import os
from collections.abc import Mapping
from pathlib import Path

from bot.apps.action.thread_run import ThreadRun
from bot.comment.labels import labels_for
from bot.comment.quoting import code, fence
from bot.comment.render import render
from bot.github.writer import printable
from bot.service.context import JobContext
from bot.service.job import EndedError, Job
from bot.service.thread.conversation import Conversation
from bot.service.work.logs import AttemptLogs
from config.errors import CrashbotError

MAX_SUMMARY_CHARACTERS = 250_000  # GitHub takes 1 MiB


def report_run(run: ThreadRun, event: Job) -> None:
    """Show what is known of each thread that the run worked on. The outputs are those of the event's own thread."""
    sections = []
    for number in sorted(run.numbers):
        context = JobContext(run.services(), event.model_copy(update={"number": number}))
        _save_logs(context)
        try:
            sections += _describe(context, is_subject=number == event.number)
        except (CrashbotError, EndedError):  # the run's problems say why the thread can't be read
            continue
    write_summary(sections, run.problems)


def write_summary(sections: list[str], problems: list[str]) -> None:
    """Write the job summary, which is shown on the run's page."""
    if problems:
        sections = ["## Problems", *map(fence, dict.fromkeys(problems)), *sections]
    text = "\n\n".join(sections or ["Crashbot found nothing to do."])
    _append("GITHUB_STEP_SUMMARY", text[:MAX_SUMMARY_CHARACTERS])


def set_outputs(outputs: Mapping[str, str]) -> None:
    """Set outputs of the workflow's step. Each is one line."""
    _append("GITHUB_OUTPUT", "\n".join(f"{name}={' '.join(value.splitlines())}" for name, value in outputs.items()))


def _describe(context: JobContext, *, is_subject: bool) -> list[str]:
    number, config = context.job.number, context.config
    conversation = Conversation(context, number)
    record, replies = conversation.record, conversation.state.outbox.withheld()
    if record is None and not replies:
        return []
    sections = [f"## Issue {number}"]
    if config.mode == "dry-run":
        sections.append("This is a dry run: none of this was written to the issue.")
    if record:
        findings = record.findings
        labels = [label.name for label in labels_for(findings, config)]
        sections.append(render(findings, context.mirror.project(with_git=False), number))
        sections.append(f"Labels: {', '.join(map(code, labels)) or 'none'}")
        if is_subject:
            set_outputs(
                {"verdict": findings.verdict, "fixed": json.dumps(findings.fixed), "labels": json.dumps(labels)}
            )
    return [*sections, *replies]


def _save_logs(context: JobContext) -> None:
    folder = os.environ.get("CRASHBOT_LOGS")
    if not folder:
        return
    number = context.job.number
    logs = AttemptLogs(context.storage, number)
    for position, attempt in enumerate(logs.attempts(), 1):
        Path(folder).mkdir(parents=True, exist_ok=True)
        head = f"Revision: {attempt.revision}\nOutcome: {attempt.outcome}\n$ {attempt.command}\n\n"
        Path(folder, f"issue-{number}-attempt-{position:03}.log").write_text(
            head + (logs.log(attempt.key) or ""), "utf-8"
        )


def _append(variable: str, text: str) -> None:
    """Add to the file that the runner names in a variable."""
    if path := os.environ.get(variable):
        with Path(path).open("a", encoding="utf-8") as file:
            file.write(printable(text) + "\n")
