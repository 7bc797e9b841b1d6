"""Chooses, among all that a thread shows, the snippets that are the repro and the command that runs it."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import lru_cache

from bot.model.crash import Crash
from bot.report.crash.symbols import base_name, name_parts
from bot.report.identity import Identity
from bot.report.repro.languages import SETTINGS, are_kin, ending_of
from bot.report.repro.model import Command, Offer, Snippet
from bot.report.repro.needs import data_files
from bot.report.repro.steps import Step, steps_of

MAX_COMMANDS = 60  # of one post
MAX_SNIPPETS = 50  # of one post
MAX_PREPARATION = 12  # steps before the crashing one that may make its input

# What speaks for a command being the one that crashes.
CRASHED, TAKES_THE_REPRO, OWN_PROGRAM, SAID_TO_WORK = 4, 3, 2, -5

_REPRO = re.compile(
    r"(?i)repro|minimal|reduc|\bmc?[rvw]e\b|test ?case|example|trigger|steps|what did you do|\bcode\b|\binput\b|crash"
    r"|segfault|panic|\bpoc\b|proof of concept"
)
_BETTER = re.compile(
    r"(?i)reduc|minimi[sz]|minimal|smaller|shorter|simpler|simplif|boils? (?:it )?down|narrowed|repro|\bmc?[rvw]e\b"
    r"|test ?case|stand-?alone"
    r"|self-contained|same (?:traceback|crash|trace|assert|panic|error|stack)|is enough"
    r"|(?:also|still|this) (?:crash|segfault|panic|trigger)|\bdown to\b|trimmed|stripped|all it takes"
    r"|without (?:any|the) dep|(?:right|correct) (?:one|script|file|code)"
)
_DOUBTS = re.compile(r"(?i)(?:n't|not|unable to) repro|\b(?:can|could) you (?:try|check|run|test)")
_REDUCED = re.compile(
    r"(?i)reduced|minimi[sz]ed|minimal version|smaller|boils? down|\b(?:\w+-|c)reduce\b|\bc-?vise\b|bugpoint"
)
_ASIDE = re.compile(
    r"(?i)work-?around|work around|\bworks\b|\b(?:is|runs|compiles) (?:fine|OK)|\bpassing (?:case|\W*$)|for comparison"
    r"|no (?:crash|problem)|(?:n't|not) (?:crash|segfault|panic)"
    r"|\b(?:avoids?|fix(?:es|ed)?|patch)\b"
    r"|expected (?:output|result|behaviou?r)|I(?:'d| would) expect|(?:propos|suggest)\w+|root cause|analysis|culprit"
    r"|the spot|offending|comes from"
    r"|(?:problem|bug|issue|crash|assert\w*|cause) (?:is|lies|seems to be|happens|occurs|fires) (?:in|at|here)|/blob/"
    r"|\blines? \d+|(?:relevant|responsible|vulnerable|affected|faulty|buggy) (?:code|lines)"
    r"|\b(?:gives|produces|emits|generates|prints|outputs?|generated \w+|IR dump|versions?|environment):?\W*$"
)
_CRASHES = re.compile(
    r"(?i)(?<!n't )(?<!not )(?<!no )(?:crash|segfault|panic|abort|fail|dies|repro|trigger)[^.\n]*\W*$"
)
_TURN = re.compile(r"(?i),? but (?=(?:\w+ ?){0,3}:?$)|, but$")  # what went before it was about the last block
_PLACEHOLDER = re.compile(
    r"(?i)your code|code (?:goes )?here|paste |put (?:your|the) |sample code to repro|<code>"
    r"|^\W*(?:n/?a|todo|none|no response)\W*$"
)
_WORKS = re.compile(
    r"(?i)\bworks\b|work-?around|(?:is|runs) (?:fine|OK)|^(?:ok|fine|good|passes)\b|no problem|succeeds"
    r"|(?:n't|not) crash|\bbuilt with|install"
)
_GOES_ON = re.compile(r"(?i)\b(?:then|now|next|finally|cell|followed by|after that)\b|crash|segfault|panic")
_OFFERS_ANOTHER = re.compile(r"(?i)(?:work-?around|works|fine|fix|patch|instead|propos|suggest|source|/blob/).*:$")
_REPRO_NAME = re.compile(r"(?i)repro|test|bug|crash")
_SOURCE_PATH = re.compile(r"(?:.*/)?(?:lib|include|compiler|crates)/|src/(?!main\.|lib\.)")
_COMMENT = re.compile(r"(?m)^[ \t]*+(?:#(?!include|\w+ =)|//).*")
_IMPORT = re.compile(r"(?m)^(?:import|from) ")
_PROGRAM = re.compile(r"(?m)^(?:import|from) |\bmain ?\(|^(?:func\.func|define) ")
_WHOLE_FILE = re.compile(r"\bmain ?\(|#include")
_TYPE_DEFINITION = re.compile(r"template|struct|class")
_FUNCTION_DEFINITION = re.compile(r"(?m)^\w[^\n=]*\) ?\{")
_STATEMENT = re.compile(r"(?:if|for|while|return|assert|auto \w+ =|let) ?\b")
_NAMED_PROGRAM = re.compile(r"(?m)(?:^|(?<=/))(?!python)([\w.-]{3,40})(?:: \S+:\d|\+0x|\(\w*\+0x)")
_BETWEEN_WORDS = re.compile(r"[\s=]|\./")

_read_by = lru_cache(maxsize=MAX_SNIPPETS)(data_files)  # asked for each pair of steps


def choose_snippets(offers: Sequence[Offer], crash: Crash | None) -> tuple[int, list[Snippet]]:
    """The post with the best repro, and its snippets, the main one first. A later post's must say that it is one."""
    chosen: tuple[int, list[Snippet]] = (0, [])
    for number, offer in enumerate(offers):
        usable = _inputs(offer.snippets[:MAX_SNIPPETS], crash, is_first_post=number == 0)
        sources = [
            snippet for snippet in usable if snippet.certain or (snippet.ending and snippet.ending not in SETTINGS)
        ]
        if not sources:
            if number == chosen[0]:
                chosen = number, [snippet for snippet in usable if snippet.name]
            continue
        main = max(sources, key=_promise)
        introduction = main.lead or " ".join(offer.prose[:5])
        claims = _BETTER.search(introduction) and not _DOUBTS.search(introduction)
        held = chosen[1] and chosen[1][0].ending not in (None, *SETTINGS)
        if not held or (claims and (_is_whole(main) or not _is_whole(chosen[1][0]))):
            others = [snippet for snippet in usable if snippet.name and snippet.name != main.name]
            chosen = number, [_with_sequel(main, sources), *{snippet.name: snippet for snippet in others}.values()]
    return chosen


def _inputs(snippets: Sequence[Snippet], crash: Crash | None, *, is_first_post: bool) -> list[Snippet]:
    possible = [snippet for snippet in snippets if snippet.certain or not _is_placeholder(snippet)]
    usable = [snippet for snippet in possible if _is_input(snippet, crash)]
    if is_first_post and not any(snippet.ending for snippet in usable):
        # Words about versions or what works may only happen to stand above the report's one whole program.
        usable += [
            snippet for snippet in possible if _is_a_program(snippet) and not _OFFERS_ANOTHER.search(snippet.lead)
        ]
    return usable


def _is_a_program(snippet: Snippet) -> bool:
    return bool(snippet.ending and _PROGRAM.search(snippet.content))


def _promise(snippet: Snippet) -> tuple[bool, ...]:
    reduced = bool(_REDUCED.search(snippet.lead))
    is_header = snippet.ending in (".h", ".hpp", *SETTINGS)
    return (
        not is_header,
        reduced,
        _is_whole(snippet),
        not _WORKS.search(snippet.tail),
        bool(snippet.certain or _REPRO.search(f"{snippet.heading} {snippet.lead} {snippet.tail}")),
    )


def _is_whole(snippet: Snippet) -> bool:
    return snippet.ending != ".py" or bool(re.search(r"^(?:import|from|def|class) ", snippet.content, re.MULTILINE))


def _with_sequel(main: Snippet, sources: list[Snippet]) -> Snippet:
    """A script told in parts: the set-up, some words, then the call that crashes."""
    for later in sources[sources.index(main) + 1 :]:
        goes_on = main.ending == later.ending and not later.name and _GOES_ON.search(later.lead)
        if not (goes_on and (main.ending == ".sql" or not _is_whole(later))):
            break
        main = replace(main, content=f"{main.content}\n{later.content}")
    return main


def _code_of(snippet: Snippet) -> str:
    return _COMMENT.sub("", snippet.content).strip()


def _is_placeholder(snippet: Snippet) -> bool:
    code = _code_of(snippet)
    return code in ("", "...") or (len(code) < 80 and bool(_PLACEHOLDER.search(code)))


def _is_input(snippet: Snippet, crash: Crash | None) -> bool:
    if snippet.certain:
        return True
    lead = snippet.lead.rpartition(". ")[2] if _CRASHES.search(snippet.lead) else snippet.lead
    lead = _TURN.split(lead)[-1]
    called_a_repro = (_CRASHES.search(lead) and _BETTER.search(lead)) or _REDUCED.search(lead)
    if (_ASIDE.search(lead) and not called_a_repro) or _ASIDE.search(snippet.heading):
        return bool(_REPRO_NAME.search(snippet.name or ""))
    return not _is_project_source(snippet, crash)


def _is_project_source(snippet: Snippet, crash: Crash | None) -> bool:
    """A piece out of a file, or a function that is in the trace but is never called here."""
    code, ending = _code_of(snippet), snippet.ending or ""
    if _SOURCE_PATH.match(snippet.name or ""):
        return True
    if are_kin(ending, ".c") or ending in (".rs", ".go"):
        if _WHOLE_FILE.search(code):
            return False
        unclosed = code.count("{") > code.count("}") and not _TYPE_DEFINITION.search(code)
        if unclosed or (_STATEMENT.match(code) and not _FUNCTION_DEFINITION.search(code)):
            return True
    for frame in [crash.top_frame, *crash.frames[:12]] if crash else []:
        if frame and frame.function and are_kin(ending_of(frame.file or ".cpp"), ending):
            name = name_parts(frame.function)[-1]
            if _only_defines(code, name):
                return base_name(frame.file or "") != snippet.name and not name.startswith(("test", "main"))
    return False


def _only_defines(code: str, function: str) -> bool:
    name = re.escape(function)
    defined = re.search(rf"^(?:\s*def |[\w:<>*& ]+[ :*&]){name}\(|\*\n{name}\(", code[:5000], re.MULTILINE)
    return bool(defined) and len(re.findall(rf"\b{name}\b", code)) == 1 and not _IMPORT.search(code)


def choose_command(
    offers: Sequence[Offer], post: int, snippets: Sequence[Snippet], crash: Crash | None, project: Identity
) -> list[Step]:
    """The steps that end in the crash, with those that make their input."""
    names = {base_name(snippet.name) for snippet in snippets if snippet.name}
    in_the_trace = set(_NAMED_PROGRAM.findall(crash.text)) if crash else set()
    ranked = []
    for number, offer in enumerate(offers):
        commands = sorted(offer.commands, key=lambda command: command.line)[:MAX_COMMANDS]
        steps = [(command, step) for command in commands for step in steps_of(command.text, project)][:MAX_COMMANDS]
        for place, (command, step) in enumerate(steps):
            if step.runs:
                earlier = [step for other, step in steps[:place] if other.typed == command.typed]
                chain = _with_preparation(step, earlier[-MAX_PREPARATION:], snippets)
                score = _score(command, chain, names, snippets, project) or int(step.program in in_the_trace)
                if score > 0:
                    ranked.append(((number == post and bool(snippets), score, -number, len(chain)), chain))
    return max(ranked, key=lambda entry: entry[0])[1] if ranked else []


def _with_preparation(last: Step, earlier: Sequence[Step], snippets: Sequence[Snippet]) -> list[Step]:
    chain = [last]
    for step in reversed(earlier):
        is_repeat = any(step.text == later.text for later in chain)
        if step.program == "export" or (not is_repeat and _feeds(step, chain, snippets)):
            chain.insert(0, step)
    return chain


def _feeds(step: Step, chain: Sequence[Step], snippets: Sequence[Snippet]) -> bool:
    """Whether the step, or the script that it runs, makes a file that the later ones use."""
    used = {word for later in chain for word in _BETWEEN_WORDS.split(later.text)}
    made = {name for later in chain for name in later.outputs}
    if (set(step.outputs) - made) & used:
        return True
    scripts = _scripts_of(step, snippets)
    if not scripts:
        return False
    wanted = [name for later in chain for name in later.inputs if name not in step.inputs]
    wanted += [name for later in chain for script in _scripts_of(later, snippets) for name in _read_by(script)]
    return any(name in script and name not in _read_by(script) for script in scripts for name in wanted)


def _scripts_of(step: Step, snippets: Sequence[Snippet]) -> list[str]:
    run = step.inputs if step.program == "python" else ()
    return [snippet.content for snippet in snippets if base_name(snippet.name or "") in run]


def _score(
    command: Command, chain: Sequence[Step], names: Collection[str], snippets: Sequence[Snippet], project: Identity
) -> int:
    last = chain[-1]
    inputs = [name for step in chain for name in step.inputs]
    endings = [snippet.ending or "" for snippet in snippets]
    fits = any(name in names or any(are_kin(ending_of(name), ending) for ending in endings) for name in inputs)
    own = any(project.is_program(step.program) or any(map(project.is_program, step.words[1:3])) for step in chain)
    inline = last.program in ("python", "node", "ruby") and any(word in ("-c", "-e", "-m") for word in last.words[:-1])
    if not (inputs or inline or ((own or command.crashed) and len(last.words) > 1)):
        return 0
    works = bool(_WORKS.search(command.lead)) and not _CRASHES.search(command.lead) and not command.crashed
    evidence = CRASHED * command.crashed + TAKES_THE_REPRO * fits + OWN_PROGRAM * own + SAID_TO_WORK * works
    return 1 + evidence + command.typed + bool(inputs)
