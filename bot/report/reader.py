"""From a thread to a report."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import takewhile
from types import MappingProxyType

from bot.model.crash import Crash, Frame
from bot.model.report import Report, Thread
from bot.model.repro import Repro, ReproFile
from bot.report.crash.intent import ThreadText, reported_crash
from bot.report.crash.occurrences import Occurrence, best_occurrence, find_occurrences
from bot.report.crash.wording import MAX_PROSE, PROSE, names_only_its_kind
from bot.report.identity import Identity
from bot.report.repro.assembly import Material
from bot.report.repro.candidates import Candidates, find_candidates
from bot.report.repro.contents import Block, Command, PostContents
from bot.report.repro.languages import SCRIPTS, SOURCES, ending_of
from bot.report.repro.lines import quotes_a_crash
from bot.report.repro.loose_inputs import loose_inputs
from bot.report.repro.mentioned_commands import commands_in_title
from bot.report.repro.posts import read_post, read_script
from bot.report.repro.python_files import echo_runner, mentions_a_notebook, without_echo_runner
from bot.report.repro.ranking import is_about_input, is_called_the_repro, is_source
from bot.report.repro.steps import PLACEHOLDER
from bot.report.revision.commits import find_commit
from bot.report.revision.mentions import aliases_in, lines_of
from bot.report.revision.platform import find_arch, find_python, find_system
from bot.report.revision.versions import find_versions
from bot.report.rules import Rules
from bot.report.text.cleaning import MAX_CHARACTERS, clean, head_and_tail, log_lines
from bot.report.text.links import find_links, linked_name, may_be_input, unpacked_name
from bot.report.text.markdown import with_plain_fences
from bot.report.traces import find_clues, macos
from bot.report.traces.clue import Clue, Log, Weight
from config.schema import RepoConfig

RULES = Rules("reader")

MAX_TITLE = 1_000  # characters
MAX_COMMENTS = 200  # later ones are not read
MAX_THREAD = 2 * MAX_CHARACTERS  # nor is a comment that would take the thread past this
MAX_LOGS = 5  # attached ones
MAX_SCRIPTS = 5  # attached ones
MAX_COMMENTED = 5  # blocks whose comments are read as output
MAX_COMMENTED_LINES = 500
BINARY_SAMPLE = 4_000  # characters in which a NUL shows that an attachment is no log


@dataclass(frozen=True)
class _Post:
    text: str
    contents: PostContents
    occurrences: list[Occurrence]
    statements: list[str]  # the lines that may name a revision: neither frames nor code

    @property
    def prose(self) -> str:
        """Return the post without its code."""
        return "\n".join(self.contents.prose)

    @property
    def confirms_a_fix(self) -> bool:
        """Tell whether the post says that a change has ended the crash. The revision that it shows then has the fix."""
        return not self.occurrences and bool(RULES["confirms_a_fix"].search(self.prose[:MAX_PROSE]))

    @property
    def has_code(self) -> bool:
        """Tell whether the post holds code or a command."""
        is_code = (block.ending or is_about_input(block) for block in self.contents.blocks)
        return any(is_code) or bool(self.contents.commands)


@dataclass
class _Attachments:
    inputs: list[ReproFile] = field(default_factory=list)
    logs: list[_Post] = field(default_factory=list)
    scripts: PostContents = field(default_factory=PostContents)  # with the commands that the logs show


def read_report(
    thread: Thread,
    config: RepoConfig,
    repo: str | None,
    *,
    fetched: Mapping[str, Sequence[ReproFile]] = MappingProxyType({}),
    assume_crash: bool = False,
) -> Report:
    """Read a thread's crash, its revision, and the candidates for its repro.

    `fetched` holds the files behind the report's `links`. Pass `assume_crash` if a maintainer says that it is one.
    """
    project = Identity.of(config, repo)
    title = clean(thread.title[:MAX_TITLE])
    posts = [_read_post(text, project) for text in _within_limits(thread)]
    text = "\n\n".join([title, *(post.text for post in posts)])
    attachments = _sort_attachments([file for files in fetched.values() for file in files], project)

    found = _best_occurrence(title, [*posts, *attachments.logs], project)
    crash = reported_crash(_thread_text(title, posts, config), found, project)
    if crash is None and assume_crash:
        crash = found.crash if found else Crash("signal", format=PROSE)

    contents = [*(post.contents for post in posts), attachments.scripts]
    if not any(post.commands for post in contents):
        contents[0] = replace(contents[0], commands=commands_in_title(title, project))
    material = Material(title, contents, attachments.inputs, crash, project, mentions_a_notebook(text))
    options = [option for posted in material.steps if posted.post == 0 for option in posted.step.feature_options]
    report = Report(title, text, crash, links=find_links(text, project), build_options=tuple(options))
    report = _with_candidates(report, find_candidates(material))
    report = _with_unfetched_inputs(report, [link for link in report.links if link not in fetched])
    report = _with_loose_inputs(report, material)
    return _with_revision(report, [*posts, *attachments.logs], project)


def replace_repro(report: Report, comment: str, config: RepoConfig) -> Report:
    """Put a `/repro` comment's code in the place of the thread's. Files alone keep the command, and the reverse."""
    project = Identity.of(config)
    new = _read_post(comment, project).contents
    if not (new.blocks or new.commands):
        new.blocks = new.scraps[:1]
    if not (new.blocks or new.commands):
        return report
    new.blocks = [_as_the_repro(block, report.repro, project) for block in new.blocks]
    new.commands = [replace(command, lead="", crashed=True) for command in new.commands]

    old = PostContents()
    if report.repro.command and not (report.repro.inferred or new.commands):
        old.commands.append(Command(without_echo_runner(report.repro.command)))
    old_files = [file for file in report.repro.files if file != echo_runner()]
    if any(map(is_source, new.blocks)):
        old_files = old_files[1:]  # the main file is replaced, and the others stay
    in_a_notebook = mentions_a_notebook(f"{report.text}\n{comment}")
    found = find_candidates(Material(report.title, [old, new], old_files, None, project, in_a_notebook))
    if found.first != Repro():
        return replace(_with_candidates(report, found), loose_inputs=())
    return report


def _as_the_repro(block: Block, old: Repro, project: Identity) -> Block:
    """Present a block as the repro. Text in no known language is taken to be in that of the file which it replaces."""
    endings = [block.ending, *(ending_of(file.name) for file in old.files), project.only_ending]
    return replace(block, lead="repro", heading="", ending=next(filter(None, endings), ".txt"))


def _with_candidates(report: Report, found: Candidates) -> Report:
    return replace(report, repro=found.first, missing=found.missing, alternatives=found.alternatives)


def _with_unfetched_inputs(report: Report, links: Sequence[str]) -> Report:
    """Name the linked files as missing, if the thread's repro has no files and names none."""
    if report.repro.files or report.missing not in ((), (PLACEHOLDER,)):
        return report
    names = filter(may_be_input, filter(None, map(linked_name, links)))
    return replace(report, missing=tuple(map(unpacked_name, names)) or report.missing)


def _with_loose_inputs(report: Report, material: Material) -> Report:
    """Add the pieces that may be an input. With no signature to tell crashes apart, they never rival a posted repro."""
    config = material.project.config
    if report.crash is None or not (config.run or config.programs):
        return report
    if names_only_its_kind(report.crash) and (report.repro.files or report.missing):
        return report
    return replace(report, loose_inputs=loose_inputs(material))


def _with_revision(report: Report, posts: Sequence[_Post], project: Identity) -> Report:
    crash = report.crash or Crash("signal")
    blamed_path = (crash.top_frame or Frame()).file or ""  # a package's folder may bear its version
    first, *replies = posts
    statements = [first.statements, *([] if reply.confirms_a_fix else reply.statements for reply in replies)]
    lines = lines_of(report.title, [*statements, [blamed_path]], aliases_in(report.text))
    commit = find_commit(lines, project)
    versions = find_versions(lines, project, has_commit=bool(commit))
    return replace(
        report,
        commit=commit,
        version=next(iter(versions.crashing), None),
        other_versions=versions.crashing[1:],
        good_version=versions.good,
        rival_versions=versions.rivals,
        python=find_python(lines, crash.text),
        os=find_system(lines, crash.text, first.text),
        arch=find_arch(lines, crash.text),
    )


def _best_occurrence(title: str, posts: Sequence[_Post], project: Identity) -> Occurrence | None:
    """Return the best crash in the logs, or else one that the title or the comments in a script quote."""
    found = best_occurrence(occurrence for post in posts for occurrence in post.occurrences)
    if found and (found.weight >= Weight.EXCEPTION or found.crash.frames):
        return found
    return _in_the_title(title, project) or found or _in_code_comments(posts[0].contents.blocks, project)


def _in_the_title(title: str, project: Identity) -> Occurrence | None:
    """Read a message that a title quotes. The reporter's own words stand around it, so it counts only as words."""
    causes = [found for found in _occurrences_in([title], project) if found.weight == Weight.CAUSE]
    best = best_occurrence(causes)
    return best and replace(best, crash=replace(best.crash, format=PROSE))


def _in_code_comments(blocks: Sequence[Block], project: Identity) -> Occurrence | None:
    """Read the output that people paste into a script. Above its end, only a message with a place is surely that."""
    marker = RULES["comment_marker"]
    closing: list[str] = []
    anywhere: list[str] = []
    for block in blocks[:MAX_COMMENTED]:
        lines = block.content.rstrip().split("\n")
        closing += reversed(list(takewhile(marker.match, reversed(lines))))
        anywhere += filter(marker.match, lines[:MAX_COMMENTED_LINES])
    if at_the_end := best_occurrence(_occurrences_in([marker.sub("", line) for line in closing], project)):
        return at_the_end
    above = _occurrences_in([marker.sub("", line) for line in anywhere], project)
    return best_occurrence(found for found in above if found.crash.top_frame)


def _occurrences_in(lines: Sequence[str], project: Identity) -> list[Occurrence]:
    if not lines:
        return []
    log = Log(log_lines("\n".join(lines)))
    return find_occurrences(log, find_clues(log), project)


def _thread_text(title: str, posts: Sequence[_Post], config: RepoConfig) -> ThreadText:
    first, *replies = posts
    return ThreadText(
        title=title,
        prose=first.prose,
        body=first.text,
        replies="\n".join(reply.prose for reply in replies),
        replies_with_code="\n".join(reply.prose for reply in replies if reply.has_code),
        has_code=first.has_code,
        is_about_a_library=bool(config.run) and not config.input_endings,
    )


def _within_limits(thread: Thread) -> list[str]:
    texts, room = [], MAX_THREAD
    for text in (thread.body, *thread.comments[:MAX_COMMENTS]):
        text = head_and_tail(text, MAX_CHARACTERS)
        if len(text) <= room:
            texts.append(text)
            room -= len(text)
    return texts


def _read_post(text: str, project: Identity) -> _Post:
    text = with_plain_fences(clean(text))
    log = Log(log_lines(text))
    clues = [clue for clue in find_clues(log) if not RULES["checklist"].match(log.line(clue.start))]
    contents = read_post(text, log.lines, _crash_lines(clues, log), project)
    clues = [clue for clue in clues if clue.start not in contents.source_lines]
    return _Post(text, contents, find_occurrences(log, clues, project), _statements(log, clues, contents))


def _crash_lines(clues: Sequence[Clue], log: Log) -> set[int]:
    lines: set[int] = set()
    for clue in clues:
        if clue.frames or not quotes_a_crash(log.line(clue.start)):
            lines.update(range(clue.start, clue.end + 1))
    return lines


def _statements(log: Log, clues: Sequence[Clue], contents: PostContents) -> list[str]:
    skipped = {number for number in contents.source_lines if not RULES["describes_code"].match(log.line(number))}
    for block in contents.blocks:
        if not block.ending and is_called_the_repro(block):  # an input may state the version of its own format
            lines = enumerate(block.content.split("\n"), block.line)
            skipped.update(number for number, line in lines if line.endswith((";", "{", ">")))
    for clue in clues:
        if clue.frames and clue.format != macos.NAME:  # its report has the versions between the signal and the stack
            skipped.update(range(clue.start + 1, clue.end))
    return [line for number, line in enumerate(log.lines) if number not in skipped]


def _sort_attachments(files: Sequence[ReproFile], project: Identity) -> _Attachments:
    found = _Attachments()
    room = MAX_THREAD
    scripts = [file for file in files if ending_of(file.name) in SCRIPTS][:MAX_SCRIPTS]
    for file in files:
        if file in scripts:
            script = read_script(file.name, file.content, project)
            found.scripts.blocks += script.blocks
            found.scripts.commands += script.commands
        elif room > 0 and len(found.logs) < MAX_LOGS and _may_be_a_log(file):
            log = _read_post(file.content, project)
            room -= len(log.text)
            if log.occurrences:
                found.logs.append(log)
                found.scripts.commands += log.contents.commands
                continue
        found.inputs.append(file)
    return found


def _may_be_a_log(file: ReproFile) -> bool:
    return ending_of(file.name) not in SOURCES | SCRIPTS and "\0" not in file.content[:BINARY_SAMPLE]
