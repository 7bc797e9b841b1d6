"""From a thread to a report."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile
from types import MappingProxyType

from bot.model.crash import Crash
from bot.model.report import Report, Thread
from bot.model.repro import Repro, ReproFile
from bot.report.crash.intent import Words, reported_crash
from bot.report.crash.occurrences import Sighting, best, sightings
from bot.report.identity import Identity
from bot.report.repro.assembly import Material
from bot.report.repro.candidates import find_candidates
from bot.report.repro.contents import Block, Command, PostContents
from bot.report.repro.languages import SOURCES, ending_of
from bot.report.repro.lines import quotes_a_crash
from bot.report.repro.posts import read_post, read_script
from bot.report.repro.python_files import echo_runner, mentions_a_notebook, without_echo_runner
from bot.report.repro.ranking import is_source
from bot.report.repro.steps import PLACEHOLDER
from bot.report.revision.commits import find_commit
from bot.report.revision.mentions import aliases_in, lines_of
from bot.report.revision.platform import find_arch, find_python, find_system
from bot.report.revision.versions import find_versions
from bot.report.text.cleaning import MAX_CHARACTERS, clean, head_and_tail, log_lines
from bot.report.text.links import find_links, linked_name, may_be_input, unpacked_name
from bot.report.text.markdown import with_plain_fences
from bot.report.traces import find_clues
from bot.report.traces.clue import Log, Weight
from config.schema import RepoConfig

MAX_COMMENTS = 200  # later ones are not read, nor any that would take the thread past twice MAX_CHARACTERS
MAX_LOGS = 5  # attached ones
MAX_COMMENTED = 5  # snippets whose comments are read as output
MAX_COMMENTED_LINES = 500

_COMMENT = re.compile(r"^(?:#>?|//|--) ?")
_DESCRIBES_CODE = re.compile(
    r"#|//|[!%]pip |[\s-]*re(?:po|v): |\s*<(?:version|artifactId)>|.*__version__"
    r"|(?!version)[\w-]+ = (?:\{ ?version = )?\"=?\d+\.\d"
)  # in source, only these name a revision


@dataclass(frozen=True)
class _Post:
    text: str
    offer: PostContents
    sightings: list[Sighting]
    statements: list[str]  # the lines that may name a revision: neither frames, nor code, nor quotations

    @property
    def prose(self) -> str:
        return "\n".join(self.offer.prose)

    @property
    def has_code(self) -> bool:
        return any(snippet.ending for snippet in self.offer.blocks) or bool(self.offer.commands)


def read_report(
    thread: Thread,
    config: RepoConfig,
    repo: str | None,
    *,
    fetched: Mapping[str, Sequence[ReproFile]] = MappingProxyType({}),
    assume_crash: bool = False,
) -> Report:
    """`fetched` holds the files behind the report's `links`. `assume_crash`: a maintainer says that it is one."""
    project = Identity.of(config, repo)
    title = clean(thread.title[:1000])
    posts = [_read_post(text, project) for text in _within_limits(thread)]
    text = "\n\n".join([title, *(post.text for post in posts)])
    links = find_links(text, project)
    attached, logs, scripts = _sort_attachments([file for files in fetched.values() for file in files], project)

    found = best(sighting for post in (*posts, *logs) for sighting in post.sightings)
    if found is None or (found.weight < Weight.EXCEPTION and not found.crash.frames):
        found = _quoted_in(title, project) or found
    found = found or _in_comments(posts[0].offer, project)
    words = _words(title, posts)
    crash = reported_crash(words, found, project)
    if crash is None and assume_crash:
        crash = found.crash if found else Crash("signal", format="prose")

    contents = [*(post.offer for post in posts), scripts]
    candidates = find_candidates(Material(title, contents, attached, crash, project, mentions_a_notebook(text)))
    repro, missing = candidates.first, candidates.missing
    if not repro.files and missing in ((), (PLACEHOLDER,)):
        names = (linked_name(link) for link in links if link not in fetched)
        missing = tuple(unpacked_name(name) for name in names if name and may_be_input(name)) or missing

    blamed_path = (crash and crash.top_frame and crash.top_frame.file) or ""  # a package's folder may bear its version
    lines = lines_of(title, [*(post.statements for post in (*posts, *logs)), [blamed_path]], aliases_in(text))
    commit = find_commit(lines, project)
    versions, trace = find_versions(lines, project, has_commit=bool(commit)), crash.text if crash else ""
    return Report(
        title=title,
        text=text,
        crash=crash,
        repro=repro,
        missing=missing,
        alternatives=candidates.alternatives,
        links=links,
        commit=commit,
        rival_versions=versions.rivals,
        version=next(iter(versions.crashing), None),
        other_versions=versions.crashing[1:],
        good_version=versions.good,
        python=find_python(lines, trace),
        os=find_system(lines, trace, posts[0].text),
        arch=find_arch(lines, trace),
    )


def replace_repro(report: Report, comment: str, config: RepoConfig) -> Report:
    """A `/repro` comment's code takes the place of the thread's. Files alone keep the command, and the reverse."""
    project = Identity.of(config)
    new = _read_post(comment, project).offer
    if not new.blocks and not new.commands:
        new.blocks = new.scraps[:1]
    if not new.blocks and not new.commands:
        return report
    # Whatever the words around them say, these blocks are the repro.
    new.blocks = [_as_the_repro(block, report.repro, project) for block in new.blocks]
    new.commands = [replace(command, lead="", crashed=True) for command in new.commands]
    old = PostContents()
    if report.repro.command and not report.repro.inferred and not new.commands:
        old.commands.append(Command(without_echo_runner(report.repro.command)))
    old_files = [file for file in report.repro.files if file != echo_runner()]
    if any(map(is_source, new.blocks)):
        old_files = old_files[1:]  # the main file is replaced, and the others stay
    in_a_notebook = mentions_a_notebook(f"{report.text}\n{comment}")
    found = find_candidates(Material(report.title, [old, new], old_files, None, project, in_a_notebook))
    if not (found.first.files or found.first.command):
        return report
    return replace(report, repro=found.first, missing=found.missing, alternatives=found.alternatives)


def _as_the_repro(block: Block, old: Repro, project: Identity) -> Block:
    """Present a block as the repro. Text in no known language is taken to be in that of the file which it replaces."""
    old_ending = ending_of(old.files[0].name) if old.files else None
    return replace(block, lead="repro", heading="", ending=block.ending or old_ending or project.only_ending or ".txt")


def _quoted_in(title: str, project: Identity) -> Sighting | None:
    """A title may quote the message, but with the reporter's own words around it."""
    found = best(sighting for sighting in _read_post(title, project).sightings if sighting.weight == Weight.CAUSE)
    return found and replace(found, crash=replace(found.crash, format="prose"))


def _in_comments(offer: PostContents, project: Identity) -> Sighting | None:
    """People paste what a script printed into it. Above its end, only a message with a place is surely that."""
    closing: list[str] = []
    every: list[str] = []
    for snippet in offer.blocks[:MAX_COMMENTED]:
        lines = snippet.content.rstrip().split("\n")
        closing += list(takewhile(_COMMENT.match, reversed(lines)))[::-1]
        every += filter(_COMMENT.match, lines[:MAX_COMMENTED_LINES])

    def read(comments: list[str]) -> list[Sighting]:
        return _read_post("\n".join(_COMMENT.sub("", line) for line in comments), project).sightings if comments else []

    return best(read(closing)) or best(sighting for sighting in read(every) if sighting.crash.top_frame)


def _words(title: str, posts: Sequence[_Post]) -> Words:
    first, *replies = posts
    return Words(
        title=title,
        prose=first.prose,
        body=first.text,
        replies="\n".join(reply.prose for reply in replies),
        replies_with_code="\n".join(reply.prose for reply in replies if reply.has_code),
        has_code=first.has_code,
    )


def _within_limits(thread: Thread) -> list[str]:
    texts, room = [], 2 * MAX_CHARACTERS
    for text in (thread.body, *thread.comments[:MAX_COMMENTS]):
        text = head_and_tail(text, MAX_CHARACTERS)
        if len(text) <= room:
            texts.append(text)
            room -= len(text)
    return texts


def _read_post(text: str, project: Identity) -> _Post:
    text = with_plain_fences(clean(text))
    log = Log(log_lines(text))
    # A checklist quotes other issues' crashes.
    clues = [clue for clue in find_clues(log) if not log.line(clue.start).lstrip().startswith(("- [", "* ["))]
    printed = [clue for clue in clues if clue.frames or not quotes_a_crash(log.line(clue.start))]
    crash_lines = {line for clue in printed for line in range(clue.start, clue.end + 1)}
    offer = read_post(text, log.lines, crash_lines, project)
    clues = [clue for clue in clues if clue.start not in offer.source_lines]
    frames = {
        line for clue in clues if clue.frames and clue.format != "macos" for line in range(clue.start + 1, clue.end)
    }
    statements = [
        line
        for number, line in enumerate(log.lines)
        if number not in frames and (number not in offer.source_lines or _DESCRIBES_CODE.match(line))
    ]
    return _Post(text, offer, sightings(log, clues, project), statements)


def _sort_attachments(
    files: Sequence[ReproFile], project: Identity
) -> tuple[list[ReproFile], list[_Post], PostContents]:
    """Inputs, logs, and the commands in shell scripts."""
    inputs, scripts = [], PostContents()
    logs: list[_Post] = []
    for file in files:
        ending = ending_of(file.name)
        if ending == ".sh":
            script = read_script(file.name, file.content, project)
            scripts.commands += script.commands
            scripts.blocks += script.blocks
        is_log = ending not in SOURCES and ending != ".sh" and "\0" not in file.content[:4000] and len(logs) < MAX_LOGS
        if is_log and (post := _read_post(file.content, project)).sightings:
            logs.append(post)
            scripts.commands += post.offer.commands
        else:
            inputs.append(file)
    return inputs, logs, scripts
