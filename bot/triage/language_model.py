"""Asks the operator's language model, if there is one, for candidates once all others have failed.

Its answer is as hostile as the issue. It has no tools and picks no package, its prose is thrown away, and what it
proposes counts only if a run in the sandbox shows the reported signature.
"""

import logging
import os
from collections.abc import Iterator, Sequence

from pydantic import BaseModel, Field, ValidationError

from bot.investigate.search import Trial
from bot.model.repro import Repro, ReproFile
from bot.triage.investigation import Investigation
from config.redaction import keep_secret
from config.schema import RepoConfig

log = logging.getLogger(__name__)

ROUNDS = 3
MAX_PROPOSALS = 3  # in a round
MAX_ANSWER_TOKENS = 2000
SECONDS = 120  # for one answer
MAX_THREAD_CHARACTERS = 12_000
MAX_SOURCE_BYTES = 1024 * 1024
SOURCE_LINES_AROUND = 40
FAILURES_SHOWN = 5
MAX_FAILURE_CHARACTERS = 1500

_INSTRUCTIONS = (
    "You help to reproduce a crash that was reported in a bug tracker. Propose small inputs that may trigger it. "
    "Each proposal is a few files and one shell command, which runs offline in their folder with the project "
    'installed. Answer with JSON only, as {"proposals": [{"files": [{"name": "repro.py", "content": "..."}], '
    '"command": "python repro.py"}]}.'
)


class _File(BaseModel):
    name: str = Field(pattern=r"^[A-Za-z0-9_][A-Za-z0-9_.-]{0,60}$")
    content: str


class _Proposal(BaseModel):
    files: list[_File] = Field(max_length=4)
    command: str = Field(min_length=1)


class _Answer(BaseModel):
    proposals: list[_Proposal] = Field(min_length=1, max_length=MAX_PROPOSALS)


def is_enabled(config: RepoConfig) -> bool:
    """Tell whether the operator has set up a model, and the repository allows it."""
    return bool(os.environ.get("CRASHBOT_MODEL_URL")) and config.use_model


def rounds_of_proposals(investigation: Investigation, trials: Sequence[Trial]) -> Iterator[list[Repro]]:
    """Yield the model's proposals round by round. Each round sees how those in `trials` have failed by then."""
    if not is_enabled(investigation.case.project.config):
        return
    for number in range(1, ROUNDS + 1):
        if any(trial.reproduces for trial in trials):
            return
        investigation.case.watcher.step(f"Asking the language model for a repro, round {number} of {ROUNDS}")
        # A resumed job gets the same proposals again.
        key = f"model:{investigation.case.number}:{number}"
        answer = investigation.case.watcher.probes.get(key) or ask(_prompt(investigation, trials))
        if answer is None:
            return
        investigation.case.watcher.probes[key] = answer
        yield proposals_in(answer)


def ask(prompt: str) -> str | None:
    """Send one prompt to the endpoint. A model that does not answer costs its proposals, never the verdict."""
    import openai  # it takes a second to load, and most installations have no model

    key = os.environ.get("CRASHBOT_MODEL_KEY")
    if key:
        keep_secret(key)
    client = openai.OpenAI(
        base_url=os.environ["CRASHBOT_MODEL_URL"], api_key=key or "none", timeout=SECONDS, max_retries=1
    )
    try:
        with client:
            completion = client.chat.completions.create(
                model=os.environ.get("CRASHBOT_MODEL") or "default",
                messages=[{"role": "system", "content": _INSTRUCTIONS}, {"role": "user", "content": prompt}],
                response_format={
                    "type": "json_schema",
                    "json_schema": {"name": "answer", "schema": _Answer.model_json_schema()},
                },
                max_tokens=MAX_ANSWER_TOKENS,
                temperature=0,  # so that a later command is likely to be given the same repro
            )
        return completion.choices[0].message.content or ""
    except (openai.OpenAIError, AttributeError, IndexError, TypeError) as error:  # the last three: no completion at all
        log.warning("the language model gave no answer: %s", error)
        return None


def proposals_in(answer: str) -> list[Repro]:
    """Read the candidates in a model's answer. One that does not keep to the format has none."""
    try:
        proposals = _Answer.model_validate_json(answer).proposals
    except ValidationError:
        log.info("the language model's answer was not in the format that we asked for")
        return []
    candidates = []
    for proposal in proposals:
        files = tuple(ReproFile(file.name, file.content) for file in proposal.files)
        candidates.append(Repro(files, proposal.command, origin="model", guessed=True))
    return candidates


def _prompt(investigation: Investigation, trials: Sequence[Trial]) -> str:
    report, config = investigation.case.report, investigation.case.project.config
    parts = [f"The report:\n{report.title}\n{report.text[:MAX_THREAD_CHARACTERS]}"]
    if config.run:
        parts.append("The project's inputs are run as:\n" + "\n".join(config.run.values()))
    if source := _crashing_source(investigation):
        parts.append(f"The crashing source, in {investigation.findings.site}:\n{source}")
    for trial in trials[-FAILURES_SHOWN:]:
        files = "".join(f"--- {file.name}\n{file.content}\n" for file in trial.repro.files)
        attempt = f"{files[:MAX_FAILURE_CHARACTERS]}$ {trial.repro.command}\n{trial.outcome.detail}"
        parts.append(f"This did not show the crash ({trial.outcome.result}):\n{attempt}")
    return "\n\n".join(parts).encode(errors="replace").decode()


def _crashing_source(investigation: Investigation) -> str | None:
    findings, repository = investigation.findings, investigation.catalog.repository
    frame = investigation.probe.judge.reported.top_frame
    if repository is None or frame is None:
        return None
    if findings.site is None or findings.site_commit is None:
        return None
    data = repository.file(findings.site_commit, findings.site, MAX_SOURCE_BYTES) or b""
    line = frame.line or 0
    lines = data.decode(errors="replace").splitlines()[max(line - SOURCE_LINES_AROUND, 0) : line + SOURCE_LINES_AROUND]
    return "\n".join(lines)[:MAX_THREAD_CHARACTERS]
