"""Chooses, among all that a thread shows, the snippets that are the repro and the command that runs it."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace

from bot.report.identity import Identity
from bot.report.model import Crash
from bot.report.repro.languages import SETTINGS, are_kin, ending_of
from bot.report.repro.model import Command, Offer, Snippet
from bot.report.repro.steps import Step, steps_of
from bot.report.symbols import base_name, name_parts

MAX_COMMANDS = 60  # of one post
MAX_SNIPPETS = 50  # of one post
MAX_PREPARATION = 12  # steps before the crashing one that may make its input

_REPRO = re.compile(
    r"(?i)repro|minimal|reduc|\bmc?[rvw]e\b|test ?case|example|trigger|steps|what did you do|\bcode\b|\binput\b|crash"
    r"|segfault|panic"
)
_BETTER = re.compile(
    r"(?i)reduc|minimi[sz]|minimal|smaller|shorter|simpler|simplif|boils? (?:it )?down|narrowed|repro|\bmc?[rvw]e\b"
    r"|test ?case|stand-?alone"
    r"|self-contained|same (?:traceback|crash|trace|assert|panic|error|stack)|is enough"
    r"|(?:also|still) (?:crash|segfault|panic|trigger)"
)
_ASIDE = re.compile(
    r"(?i)work-?around|work around|\bworks\b|\bis fine|no (?:crash|problem)|(?:n't|not) (?:crash|segfault|panic)"
    r"|\b(?:avoids?|fix(?:es|ed)?|patch)\b"
    r"|expected (?:output|result|behaviou?r)|I(?:'d| would) expect|(?:propos|suggest)\w+|root cause|analysis|culprit"
    r"|the spot|offending|comes from"
    r"|(?:problem|bug|issue|crash|assert\w*|cause) (?:is|lies|seems to be|happens|occurs|fires) (?:in|at|here)|/blob/"
    r"|\blines? \d+|(?:relevant|responsible) (?:code|lines)"
    r"|\b(?:gives|produces|emits|generates|prints|outputs?|generated \w+|IR dump|versions?|environment):?\W*$"
)
_CRASHES = re.compile(r"(?i)(?<!n't )(?<!not )(?<!no )(?:crash|segfault|panic|abort|fail|repro|trigger)[^.\n]*\W*$")
_PLACEHOLDER = re.compile(
    r"(?i)your code|code (?:goes )?here|paste |put (?:your|the) |sample code to repro|<code>"
    r"|^\W*(?:n/?a|todo|none|no response)\W*$"
)
_WORKS = re.compile(r"(?i)\bworks\b|work-?around|is fine|no problem|succeeds|(?:n't|not) crash|\bbuilt with|install")


def choose_snippets(offers: Sequence[Offer], crash: Crash | None) -> tuple[int, list[Snippet]]:
    """The post with the best repro, and its snippets, the main one first. A later post's must say that it is one."""
    chosen: tuple[int, list[Snippet]] = (0, [])
    for number, offer in enumerate(offers):
        usable = [snippet for snippet in offer.snippets[:MAX_SNIPPETS] if _is_input(snippet, crash)]
        sources = [
            snippet for snippet in usable if snippet.certain or (snippet.ending and snippet.ending not in SETTINGS)
        ]
        if not sources:
            if number == chosen[0]:
                chosen = number, [snippet for snippet in usable if snippet.name]
            continue
        main = max(sources, key=_promise)
        claims = _BETTER.search(main.lead or " ".join(offer.prose[:5]))
        held = chosen[1] and chosen[1][0].ending not in (None, *SETTINGS)
        if not held or (claims and (_is_whole(main) or not _is_whole(chosen[1][0]))):
            others = [snippet for snippet in usable if snippet.name and snippet.name != main.name]
            chosen = number, [_with_sequel(main, sources), *{snippet.name: snippet for snippet in others}.values()]
    return chosen


def _promise(snippet: Snippet) -> tuple[bool, ...]:
    reduced = bool(re.search(r"(?i)reduced|minimi[sz]ed|boils? down", snippet.lead))
    is_header = snippet.ending in (".h", ".hpp", *SETTINGS)
    return (
        not is_header,
        reduced,
        _is_whole(snippet),
        bool(snippet.certain or _REPRO.search(f"{snippet.heading} {snippet.lead}")),
    )


def _is_whole(snippet: Snippet) -> bool:
    return snippet.ending != ".py" or bool(re.search(r"^(?:import|from|def|class) ", snippet.content, re.MULTILINE))


def _with_sequel(main: Snippet, sources: list[Snippet]) -> Snippet:
    """A script told in parts: the set-up, some words, then the call that crashes."""
    for later in sources[sources.index(main) + 1 :]:
        goes_on = (
            main.ending == later.ending
            and not later.name
            and re.search(r"(?i)\bthen\b|\bnow\b|crash|segfault|panic", later.lead)
        )
        if not (goes_on and (main.ending == ".sql" or not _is_whole(later))):
            break
        main = replace(main, content=f"{main.content}\n{later.content}")
    return main


def _is_input(snippet: Snippet, crash: Crash | None) -> bool:
    if snippet.certain:
        return True
    code = re.sub(r"(?m)^[ \t]*+(?:#(?!include|\w+ =)|//).*", "", snippet.content).strip()
    if code in ("", "...") or (len(code) < 80 and _PLACEHOLDER.search(code)):
        return False
    lead = snippet.lead.rpartition(". ")[2] if _CRASHES.search(snippet.lead) else snippet.lead
    if (_ASIDE.search(lead) and not (_CRASHES.search(lead) and _BETTER.search(lead))) or _ASIDE.search(snippet.heading):
        return bool(snippet.name and re.search(r"(?i)repro|test|bug|crash", snippet.name))
    return not _is_project_source(snippet, code, crash)


def _is_project_source(snippet: Snippet, code: str, crash: Crash | None) -> bool:
    """A piece out of a file, or a function that is in the trace but is never called here."""
    if snippet.name and re.match(r"(?:.*/)?(?:lib|include|compiler|crates)/|src/(?!main\.|lib\.)", snippet.name):
        return True
    if are_kin(snippet.ending or "", ".c") or snippet.ending in (".rs", ".go"):
        if re.search(r"\bmain ?\(|#include", code):
            return False
        if code.count("{") - code.count("}") > 0 and not re.search(r"template|struct|class", code):
            return True
        if re.match(r"(?:if|for|while|return|assert|auto \w+ =|let) ?\b", code) and not re.search(
            r"^\w[^\n=]*\) ?\{", code, re.MULTILINE
        ):
            return True
    frames = [crash.top_frame, *crash.frames[:12]] if crash else []
    for frame in frames:
        if frame and frame.function and are_kin(ending_of(frame.file or ".cpp"), snippet.ending or ""):
            name = re.escape(name_parts(frame.function)[-1])
            defined = re.search(rf"^(?:\s*def |[\w:<>*& ]+[ :*&]){name}\(", code[:5000], re.MULTILINE)
            if (
                defined
                and len(re.findall(rf"\b{name}\b", code)) == 1
                and not re.search(r"^(?:import|from) ", code, re.MULTILINE)
            ):
                return base_name(frame.file or "") != snippet.name and not name.startswith(("test", "main"))
    return False


def choose_command(offers: Sequence[Offer], post: int, snippets: Sequence[Snippet], project: Identity) -> list[Step]:
    """The steps that end in the crash, with those that make their input."""
    names = {base_name(snippet.name) for snippet in snippets if snippet.name}
    ranked = []
    for number, offer in enumerate(offers):
        commands = sorted(offer.commands, key=lambda command: command.line)[:MAX_COMMANDS]
        steps = [(command, step) for command in commands for step in steps_of(command.text, project)][:MAX_COMMANDS]
        for place, (command, step) in enumerate(steps):
            if step.runs:
                earlier = [step for other, step in steps[:place] if other.typed == command.typed]
                chain = _with_preparation(step, earlier[-MAX_PREPARATION:], snippets)
                if (score := _score(command, chain, names, snippets, project)) > 0:
                    ranked.append(((number == post and bool(snippets), score, -number, len(chain)), chain))
    return max(ranked, key=lambda entry: entry[0])[1] if ranked else []


def _with_preparation(last: Step, earlier: Sequence[Step], snippets: Sequence[Snippet]) -> list[Step]:
    chain = [last]
    for step in reversed(earlier):
        used = {word for later in chain for word in re.split(r"[\s=]|\./", later.text)}
        made = {name for later in chain[:-1] for name in later.outputs}
        scripts = [
            snippet.content
            for snippet in snippets
            if step.program == "python" and base_name(snippet.name or "") in step.inputs
        ]
        wanted = [name for later in chain for name in later.inputs if name not in step.inputs]
        feeds = (set(step.outputs) - made - set(last.outputs)) & used or any(
            name in script for script in scripts for name in wanted
        )
        if step.program == "export" or (feeds and step.text not in (later.text for later in chain)):
            chain.insert(0, step)
    return chain


def _score(
    command: Command, chain: Sequence[Step], names: Collection[str], snippets: Sequence[Snippet], project: Identity
) -> int:
    inputs = [name for step in chain for name in step.inputs]
    endings = [snippet.ending or "" for snippet in snippets]
    fits = any(name in names or any(are_kin(ending_of(name), ending) for ending in endings) for name in inputs)
    own = any(project.is_program(step.program) or any(map(project.is_program, step.words[1:3])) for step in chain)
    inline = any(word in ("-c", "-e", "-m") for word in chain[-1].words[:-1]) and chain[-1].program in (
        "python",
        "node",
        "ruby",
    )
    if not (inputs or inline or (own and len(chain[-1].words) > 1) or (command.crashed and len(chain[-1].words) > 1)):
        return 0
    works = bool(_WORKS.search(command.lead)) and not _CRASHES.search(command.lead) and not command.crashed
    return 1 + 4 * command.crashed + 3 * fits + 2 * own + command.typed + bool(inputs) - 5 * works
