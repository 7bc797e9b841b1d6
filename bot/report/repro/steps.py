"""Rewrites a reporter's command so that it runs in the sandbox, in a folder that holds the files."""

import re
from dataclasses import dataclass

from bot.report.crash.symbols import base_name
from bot.report.identity import Identity
from bot.report.repro.languages import DATA, SOURCES, ending_of
from bot.report.repro.lines import TOOLS, program_of

MAX_COMMAND = 50_000  # characters
PLACEHOLDER = "poc"  # for an input that the command only hints at

_WHICH = re.compile(r"(?:\$\(|`)(?:\w+ )?which ([\w.-]+)[)`]")
_HINT = re.compile(r"(?i)@@|\$\{?(?:poc|file|input|crash|testcase)\w*\}?")
_WORD = re.compile(
    r"""&&|\|\||\|&?|;|[12&]?>>?(?:&[12])?|<(?![<(])|(?>(?:'[^']*'|"(?>(?:[^"\\]|\\.)*)"|\$\([^)]*\)|[^\s|;<>&]|<[<(]+)+)""",
    re.DOTALL,
)
_ASSIGNMENT = re.compile(r"([A-Za-z_]\w*)=(.*)", re.DOTALL)
_LOCAL_VARIABLE = re.compile(r"(?:\w*PATH|LD_PRELOAD|DYLD_\w+|\w*HOME|PYTHONFAULTHANDLER)$")
_SET_UP = re.compile(
    r"cd|ls|ll|dir|pwd|git|gh|pip[\d.x]*|conda|mamba|micromamba|apt(?:-get)?|brew|dnf|yum|pacman|npm|yarn|pnpm|rustup"
    r"|source|\.|mkdir|rm|cp|mv"
    r"|wget|curl|unzip|tar|gunzip|cmake|make|ninja|meson|configure|docker|podman|which|uname|ulimit|lsb_release"
    r"|sw_vers|nvidia-smi|ldd"
    r"|FileCheck|tee|head|tail|grep|less|wc|file|chmod|exit|for|done|while|if|fi|then|vim?|nano|virtualenv|activate"
    r"|coredumpctl|set|diff|(?:autogen|bootstrap|build|install)\.sh"
)
_NOT_A_RUN = re.compile(
    r"(?:^| )(?:--version|-V|-vV|--help|version|env)(?: --?\w+)?$|^\S+ -v$|-m (?:pip|venv)\b|__version__"
    r"|show_versions|collect_env"
    r"|^(?:uv|poetry|pixi|cargo|go) (?:add|pip|sync|venv|init|install|new|get|mod|python|tool)\b|setup\.py"
)
_WRAPPER = re.compile(
    r"(?:sudo|time|env|exec|nohup|not(?: --crash)?|do|xvfb-run|catchsegv|rr record|compute-sanitizer|timeout \S+|uvx"
    r"|npx|bundle exec"
    r"|(?:uv|poetry|pipenv|pixi|pdm|hatch|conda|pipx) run|valgrind|strace)"
    r"(?: (?:(?:--with|--python|-p|-n|--from|--extra|--group) \S+|-\S+))* "
    r"|\S*(?:gdb|lldb)\b.*? (?:--args|--) |\S*(?:gdb|lldb)(?: -q)? (?!-)"
)
_OUTPUT_FLAG = re.compile(
    r"-o|-M[FT]|>>?|1>|/Fo|--?[\w-]*(?:out(?:put)?|dump|save|log|reproducer|report|emit|export"
    r"|-to)(?:[-_](?:file|path|dir|name))?"
)
_FUZZED = re.compile(r"(?i)(?:\S*/)?(?:poc|crash-|id[:_]\d|testcase|clusterfuzz-)[\w:,+-]*")
_FILE = re.compile(r"[\w./\\~:$%{}+@ -]*\w\.[A-Za-z][A-Za-z0-9]{0,10}")


@dataclass(frozen=True)
class Step:
    """One command or pipeline."""

    words: tuple[str, ...]  # as the shell is to see them, with their quotes
    program: str
    inputs: tuple[str, ...] = ()
    outputs: tuple[str, ...] = ()
    runs: bool = True  # false for one that only prepares: `export`, `echo ... > file`

    @property
    def text(self) -> str:
        return " ".join(self.words)


def steps_of(command: str, project: Identity) -> list[Step]:
    """Without the steps that fetch, build or look around."""
    if len(command) > MAX_COMMAND:
        return []
    sequences: list[list[list[str]]] = [[[]]]
    for word in _WORD.findall(_WHICH.sub(r"\1", command)):
        if word.startswith("#"):
            break
        if word in ("&&", "||", ";"):
            sequences.append([[]])
        elif word in ("|", "|&"):
            sequences[-1].append([])
        else:
            sequences[-1][-1].append(word)
    pipelines = ([step for words in pipeline if (step := _simple(words, project))] for pipeline in sequences[:50])
    return [_piped(steps) for steps in pipelines if steps]


def _piped(steps: list[Step]) -> Step:
    words = [word for step in steps for word in ("|", *step.words)][1:]
    inputs = tuple(name for step in steps for name in step.inputs)
    outputs = tuple(name for step in steps for name in step.outputs)
    return Step(tuple(words), steps[-1].program, inputs, outputs, any(step.runs for step in steps))


def _simple(words: list[str], project: Identity) -> Step | None:
    exported = words[:1] in (["export"], ["set"])
    variables, words = _unwrapped(words[exported:], project)
    if not words:
        return Step(("export", *variables), "export", runs=False) if variables and exported else None
    program = program_of(words[0])
    if words[1:] and base_name(words[1]) != words[1] and program_of(words[1]) == program:
        # A launcher logs the name, then the path.
        words = words[1:]
    if _SET_UP.fullmatch(program) and not project.is_program(program):
        return None
    if _NOT_A_RUN.search(" ".join([program, *words[1:]])) or not re.fullmatch(r"[\w.+-]+", program):
        return None
    local = re.match(r"\.[\\/][^\\/]+$", words[0]) and not (project.is_program(program) or TOOLS.fullmatch(program))
    is_script = ending_of(program) in (".py", ".sh")
    kept = [
        *(["python" if program.endswith(".py") else "sh"] if is_script else []),
        f"./{program}" if local and not is_script else program,
    ]
    inputs = [program] if is_script else []
    outputs: list[str] = []
    arguments = iter(words[1:])
    for word in arguments:
        if re.match(r"[2&]>", word):  # the crash is wanted on standard error
            if "&1" not in word:
                next(arguments, None)
            continue
        if _HINT.fullmatch(word):
            word = f"./{PLACEHOLDER}"
        flag, equals, value = word.partition("=") if word.startswith("-") else ("", "", word)
        path = value.strip("\"'").lstrip("@").split("=")[-1].lstrip("@").partition("::")[0]
        if flag and (
            path.lower().endswith((".exe", ".dll")) or (flag.endswith("linker-path") and path.startswith("/"))
        ):
            continue  # one of the reporter's own programs
        is_output = _OUTPUT_FLAG.fullmatch(flag or kept[-1]) and not path.startswith("/dev/")
        if path and (is_output or _is_input(path, flag, kept[-1], program)):
            (outputs if is_output else inputs).append(base_name(path) or "out")
            word = flag + equals + value.replace(path, base_name(path) or "out")
        kept.append(word)
    if not outputs and program in ("gcc", "g++", "cc", "c++", "clang", "clang++", "gfortran", "rustc", "javac"):
        outputs = ["a.out", *(name.rpartition(".")[0] + ending for name in inputs for ending in ("", ".o"))]
    return Step(
        (*variables, *kept),
        "python" if program.endswith(".py") else program,
        tuple(inputs),
        tuple(outputs),
        program not in ("echo", "printf", "cat", "touch"),
    )


def _is_input(path: str, flag: str, previous: str, program: str) -> bool:
    if (
        not (_FILE.fullmatch(path) or (not flag and _FUZZED.fullmatch(path)))
        or "://" in path
        or (previous == "-m" and not DATA.search(path))
        or previous in ("-I", "-L", "-isystem", "-include-pch", "-main-file-name", "-e")
    ):
        return False
    if program in ("echo", "printf") or (" " in path and not re.match(r"/|[A-Z]:", path)):
        return False
    known = ending_of(path) in SOURCES or bool(DATA.search(path))
    return known or not (
        flag or previous == "-c" or program == "java" or path.endswith((".so", ".a", ".dylib", ".lib"))
    )


def _unwrapped(words: list[str], project: Identity) -> tuple[list[str], list[str]]:
    """The variables that the command sets, and the command without debuggers and launchers in front."""
    variables = []
    for _ in range(40):
        if words and (assignment := _ASSIGNMENT.fullmatch(words[0])):
            if not _LOCAL_VARIABLE.match(assignment[1]) and not re.match(r"[\"']?(?:[/~$]|[A-Z]:\\)", assignment[2]):
                variables.append(words[0])
            words = words[1:]
            continue
        masked = " ".join(re.sub(r"\s", "_", word) for word in words[:60]) + " "
        if built := re.match(r"(?:cargo(?: \+\S+)? run|bazel run)\b(.*?) -- ", masked):
            target = re.search(r"(?:--bin|-p) (\S+)|:([\w-]+)", built[1])
            program = (target[1] or target[2]) if target else project.names[0] if project.names else "cargo"
            words = [program, *words[built[0].count(" ") :]]
        elif wrapper := _WRAPPER.match(masked):
            launcher, words = words[0], words[wrapper[0].count(" ") :]
            if launcher in ("uvx", "npx") and words:
                words[0] = re.split(r"@|==", words[0])[0] or words[0]
        else:
            break
    return variables, words
