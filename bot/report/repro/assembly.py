"""Makes one repro of a thread's offers: names the files, fits the command to them, and lists what is missing."""

import re
import shlex
import sys
from collections.abc import Sequence
from dataclasses import replace

from bot.model.crash import Crash
from bot.model.repro import Repair, Repro, ReproFile
from bot.report.crash.symbols import base_name
from bot.report.identity import Identity
from bot.report.repro.choosing import choose_command, choose_snippets
from bot.report.repro.indentation import restore_indentation
from bot.report.repro.languages import SETTINGS, SOURCES, are_kin, ending_of
from bot.report.repro.model import Offer, Snippet
from bot.report.repro.needs import data_files, made_files
from bot.report.repro.steps import Step
from bot.report.revision.mentions import clause, worked

MAX_FILES = 200  # that a command names, and that are searched for them

_INTERPRETERS = {".py": "python {file}", ".js": "node {file}", ".mjs": "node {file}", ".rb": "ruby {file}"}
_NOTEBOOK_LINE = re.compile(
    r"^(?:[!%](?:pip|conda|apt|wget|git|uv)|%(?:matplotlib|load_ext|autoreload)|%%time).*\n", re.M
)
_IMPORT = re.compile(r"^[ \t]*(?:import|from) (\w+)", re.MULTILINE)
_TEST = re.compile(r"^def test_\w*\(", re.MULTILINE)
_RUNS_ITSELF = re.compile(r"^(?:if __name__|while |for |\w[\w.]*\()", re.MULTILINE)
_ABOUT_OUTPUT = re.compile(r"(?i)output|error|\blog\b|expect|version|result|trace")
_ABOUT_INPUT = re.compile(r"(?i)input|\bfile\b|this|following|repro|code|test ?case|here")
_BINARY = re.compile(r"\.(?:onnx|np[yz]|pth?|pb|bin|bc|o|zip|gz|parquet|vmfb|wasm|png|pdf)$")
_FLAGS_FIELD = re.compile(r"(?i)(?:command.line (?:flags|options)|compile-flags|flags)\W*: *`?(-[^`\n]+)")
_WITH_FLAGS = re.compile(r"(?i)\b(?:with|using|flags?|options?|at):? `(--?[a-z][^`]{0,200})`")
_FLAG = re.compile(
    r"(?:^|(?<=[\s`]))--?[a-z][\w]*(?:-\w+)+(?:=[\w,.=-]+)?(?=[\s`]|$)|(?<=[\s`])-O[0-3sz]\b|(?<=[\s`])-std=[\w+]+"
)


def assemble(
    title: str, offers: Sequence[Offer], attached: Sequence[ReproFile], crash: Crash | None, project: Identity
) -> tuple[Repro, tuple[str, ...]]:
    """The repro, and the names of the files that it needs but the thread doesn't hold."""
    post, snippets = choose_snippets(offers, crash)
    steps = choose_command(offers, post, snippets, crash, project)
    made = {name for step in steps for name in step.outputs}
    inputs = list(dict.fromkeys(name for step in steps for name in step.inputs if name not in made))[:MAX_FILES]
    held = {base_name(file.name): file for file in attached}
    if len(inputs) == len(attached) == 1 and not snippets:  # whatever it was called when it was attached
        attached = [replace(attached[0], name=inputs[0])]
        held = {inputs[0]: attached[0]}
    if post == 0 and inputs and all(name in held for name in inputs):
        snippets = [snippet for snippet in snippets if snippet.name]  # an unnamed one is an excerpt of the attachment
    files = _named(snippets, inputs, [snippet for offer in offers for snippet in offer.snippets][:MAX_FILES])
    if not files and not inputs:
        sources = [file for file in attached if ending_of(file.name) in SOURCES - SETTINGS]
        files = {file.name: Snippet(file.content, ending_of(file.name)) for file in sources[:1]}
    repairs = [*_drop_notebook_lines(files), *_restore_indentation(files), *_point_at_attachments(files, held)]
    main = next((name for name, snippet in files.items() if snippet.ending not in (None, *SETTINGS)), None)

    command, inferred = _command(steps, files, main, project), False
    if command is None and main:
        command, inferred, inputs = _infer(main, files[main], title, offers[post], project), True, []
    scripts = [snippet.content for snippet in files.values() if snippet.ending not in (".mlir", ".ll", *SETTINGS)]
    scripts += [word[1:-1] for step in steps for word in step.words if " " in word]
    needed = [name for script in scripts for name in data_files(script)]
    generated = [
        name for name in inputs if len(steps) > 1 and any(name in script for script in scripts) and name not in needed
    ]
    present = {*map(base_name, files), *held, *made, *generated}
    if len(scripts) > 1:
        present.update(*map(made_files, scripts))
    missing = tuple(name for name in dict.fromkeys([*inputs, *needed]) if name not in present)

    result = {name: ReproFile(name, snippet.content) for name, snippet in files.items()}
    for file in attached if command else ():
        name = base_name(file.name) if base_name(file.name) in (*inputs, *needed) else file.name
        result.setdefault(name, replace(file, name=name))
    return Repro(
        tuple(_without_clashes(result)), command, inferred and command is not None, tuple(map(Repair, repairs))
    ), missing


def _named(snippets: Sequence[Snippet], inputs: Sequence[str], everything: Sequence[Snippet]) -> dict[str, Snippet]:
    """A snippet without a name takes that of a fitting input of the command."""
    files: dict[str, Snippet] = {}
    taken = {base_name(snippet.name) for snippet in snippets if snippet.name}
    for snippet in snippets:
        free = [name for name in inputs if name not in taken and are_kin(ending_of(name), snippet.ending or "")]
        unused = not snippet.name or (len(snippets) == 1 and base_name(snippet.name) not in inputs)
        foreign = (
            [name for name in inputs if ending_of(name) not in SOURCES and snippet.ending != ".py"]
            if len(inputs) == 1
            else []
        )
        name = (
            next(iter(free if unused else ()), None)
            or snippet.name
            or next(iter(foreign), f"repro{snippet.ending or '.txt'}")
        )
        if (
            not snippet.name
            and snippet.ending == ".java"
            and (public := re.search(r"public class (\w+)", snippet.content))
        ):
            name = f"{public[1]}.java"
        taken.add(base_name(name))
        files[_safe(name)] = snippet
    for name in (name for name in inputs if name not in taken):  # given in another post, or in no known language
        fitting = [snippet for snippet in everything if snippet.name and base_name(snippet.name) == name] or [
            snippet
            for snippet in everything
            if not snippet.name and snippet not in snippets and _may_be(snippet, name) and snippet not in files.values()
        ]
        if fitting:
            files[_safe(name)] = replace(fitting[0], ending=ending_of(name))
    return files


def _may_be(snippet: Snippet, name: str) -> bool:
    introduction = f"{snippet.heading} {snippet.lead}"
    if _ABOUT_OUTPUT.search(introduction):
        return False
    if snippet.ending:
        return snippet.ending in SETTINGS and are_kin(snippet.ending, ending_of(name))
    return not _BINARY.search(name) and bool(_ABOUT_INPUT.search(introduction))


def _safe(name: str) -> str:
    """A relative path that stays in the folder and can't pass for an option."""
    name = name.replace("\\", "/").removeprefix("./")
    if not re.fullmatch(r"(?:\w[\w.+-]*/){0,8}[\w.][\w.+ -]*", name) or name.endswith(".") or len(name) > 200:
        name = re.sub(r"[^\w.+-]", "_", base_name(name))[-100:].strip("-.")
    return name or "repro"


def _without_clashes(files: dict[str, ReproFile]) -> list[ReproFile]:
    return [file for name, file in files.items() if not any(other.startswith(f"{name}/") for other in files)]


def _drop_notebook_lines(files: dict[str, Snippet]) -> list[str]:
    repairs = []
    for name, snippet in files.items():
        if ending_of(name) == ".py" and _NOTEBOOK_LINE.search(snippet.content):
            files[name] = replace(snippet, content=_NOTEBOOK_LINE.sub("", snippet.content))
            repairs.append(f"dropped the notebook commands in `{name}`")
    return repairs


def _restore_indentation(files: dict[str, Snippet]) -> list[str]:
    repairs = []
    for name, snippet in files.items():
        if ending_of(name) == ".py" and (restored := restore_indentation(snippet.content)):
            files[name] = replace(snippet, content=restored)
            repairs.append(f"restored the indentation of `{name}`")
    return repairs


def _point_at_attachments(files: dict[str, Snippet], held: dict[str, ReproFile]) -> list[str]:
    repairs = []
    for name, snippet in files.items():
        for wanted, path in data_files(snippet.content).items():
            if path != wanted and (wanted in held or wanted in files):
                files[name] = replace(files[name], content=files[name].content.replace(path, wanted))
                repairs.append(f"made `{name}` read `{wanted}` from its own folder")
    return repairs


def _command(steps: Sequence[Step], files: dict[str, Snippet], main: str | None, project: Identity) -> str | None:
    """None if the thread has no command, or only one that has nothing to do with its files."""
    if not steps:
        return None
    paths = {base_name(name): name for name in files}
    texts = [" ".join(paths.get(word, word) for word in _with_trace_flags(step, project)) for step in steps]
    inputs = [name for step in steps for name in step.inputs]
    if main and not any(name in paths for name in inputs):
        last = steps[-1]
        if _imports(files[main], project) and last.program not in ("pytest", "python"):
            return None
        if not inputs and not any(" " in word for word in last.words):
            if last.program in ("cargo", "go") and last.words[-1] in ("run", "build", "test", "check"):
                return None if ending_of(main) in project.config.run else " && ".join(texts)
            texts[-1] = texts[-1].removesuffix(" .") + (" < " if main.endswith(".sql") else " ") + shlex.quote(main)
    return " && ".join(texts)


def _with_trace_flags(step: Step, project: Identity) -> list[str]:
    words = list(step.words)
    for program, flag in project.config.trace_flags.items():
        if program in words and flag not in words:
            words.insert(words.index(program) + 1, flag)
    return words


def _imports(snippet: Snippet, project: Identity) -> bool:
    modules = _IMPORT.findall(snippet.content)
    return snippet.ending == ".py" and any(map(project.is_name, modules))


def _is_a_tools_input(snippet: Snippet, project: Identity) -> bool:
    """Python code that can't reach the project is meant for it to check or format. Running it would prove nothing."""
    modules = set(_IMPORT.findall(snippet.content))
    reaches = modules - sys.stdlib_module_names or any(name in snippet.content.lower() for name in project.names)
    return bool(project.names) and not reaches and not project.is_name("python")


def _flags_in_prose(prose: Sequence[str]) -> list[str]:
    """As in "compile with `-O2 -g`"."""
    for line in prose[:200]:
        for found in _WITH_FLAGS.finditer(line):
            if not worked(*clause(line, found.start(), found.end())):
                return found[1].split()
    return []


def _infer(name: str, snippet: Snippet, title: str, offer: Offer, project: Identity) -> str | None:
    """From the config's `run`, with the flags that the reporter names, or else from the file's ending."""
    ending = ending_of(name)
    template = project.config.run.get(ending)
    if template is None and ending == ".py" and _is_a_tools_input(snippet, project):
        return None
    if template is None:
        is_test = _TEST.search(snippet.content) and not _RUNS_ITSELF.search(snippet.content)
        template = "python -m pytest {file}" if is_test else _INTERPRETERS.get(ending)
    elif project.is_program(template.partition(" ")[0]) and not re.search(r"[|&;<]", template):
        field = _FLAGS_FIELD.search("\n".join([*offer.prose, snippet.content[:500]]))
        flags = field[1].split() if field else _FLAG.findall(f"{title}\n{snippet.lead}")
        flags = flags or _flags_in_prose(offer.prose)
        added = [shlex.quote(flag) for flag in dict.fromkeys(flags) if flag not in template.split()]
        template = template.replace("{file}", " ".join([*added, "{file}"]), 1)
    return template and template.replace("{file}", shlex.quote(name))
