"""Makes one candidate of some blocks and a plan: names the files, fits the command to them, lists what is missing."""

import shlex
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from bot.model.crash import Crash
from bot.model.repro import Repair, Repro, ReproFile
from bot.report.crash.symbols import base_name
from bot.report.identity import Identity
from bot.report.repro import python_files, repairs
from bot.report.repro.commands import Plan, PostedStep, posted_steps, steps_inside
from bot.report.repro.contents import Block, PostContents
from bot.report.repro.data_files import files_made, files_read
from bot.report.repro.file_names import safe_name
from bot.report.repro.languages import DATABASES, INTERPRETERS, SCRIPTS, SETTINGS, SOURCES, ending_of
from bot.report.repro.mentioned_commands import flags_in_prose
from bot.report.repro.naming import argument_block, data_blocks, is_held, name_blocks
from bot.report.repro.python_files import Display
from bot.report.repro.ranking import Selection, has_elision, is_source
from bot.report.repro.steps import Step, adapt
from bot.report.rules import Rules

RULES = Rules("repro/commands")

MAX_FILES = 200  # that a command names, and blocks that are searched for them
_NAME_NO_FILES = {".mlir", ".ll", *SETTINGS, *SCRIPTS}  # strings in these that look like paths are not read


@dataclass(frozen=True)
class Material:
    """All that a thread offers to make candidates of."""

    title: str
    posts: Sequence[PostContents]
    attached: Sequence[ReproFile]
    crash: Crash | None
    project: Identity
    in_a_notebook: bool = False

    @cached_property
    def steps(self) -> list[PostedStep]:
        """List the steps of all commands."""
        return posted_steps(self.posts, self.project)

    @cached_property
    def blocks(self) -> list[Block]:
        """List the blocks of all posts."""
        return [block for post in self.posts for block in post.blocks][:MAX_FILES]


@dataclass(frozen=True)
class Assembled:
    """A candidate, and the names of the files that it needs but the thread doesn't hold."""

    repro: Repro
    missing: tuple[str, ...] = ()


def assemble(material: Material, selection: Selection, plan: Plan, display: Display | None = None) -> Assembled:
    """Make a candidate. `display` runs Python code so that it shows its values, whatever the thread suggests."""
    return _Assembly(material, selection, plan, display).result()


class _Assembly:
    """The files and the command of one candidate, while they are fitted to each other."""

    def __init__(self, material: Material, selection: Selection, plan: Plan, display: Display | None) -> None:
        self.material, self.project = material, material.project
        self.selection, self.plan, self.display = selection, plan, display
        self.steps = [posted.step for posted in plan.steps]
        in_scripts = [inner for posted in plan.steps for inner in steps_inside(posted, material.steps)]
        self.all_steps = self.steps + [inner.step for inner in in_scripts]
        self.whole_scripts = {inner.command.script for inner in in_scripts}
        self.made = {name for step in self.all_steps for name in step.outputs}
        self.made |= {block.base_name for block in material.blocks if block.script in self.whole_scripts}
        read = dict.fromkeys(name for step in self.all_steps for name in step.inputs)
        self.inputs = [name for name in read if name not in self.made][:MAX_FILES]
        self.attached = self._attachments()
        self.files = self._files()
        self.main = next((name for name, block in self.files.items() if is_source(block)), None)
        self.repairs: list[Repair] = []
        self.runner: list[ReproFile] = []

    def result(self) -> Assembled:
        """Return the candidate."""
        command = self._posted_command()
        is_inferred = command is None
        if command is None:
            self.plan, self.all_steps, self.inputs = Plan(), [], []
            command = self._inferred_command()
        needed = self._data_files()
        files = self._repro_files(needed, with_attachments=bool(command or self.main))
        of_files = [repair for block in self.files.values() for repair in block.repairs]
        repro = Repro(
            files=files,
            command=command,
            inferred=is_inferred and command is not None,
            repairs=tuple(dict.fromkeys([*of_files, *self.plan.repairs, *self.repairs])),
            partial=self._is_partial(),
        )
        return Assembled(repro, self._missing(needed))

    def _attachments(self) -> dict[str, ReproFile]:
        """Map base names to attached files. A command's one input is the one attachment, whatever that is called."""
        attached = self.material.attached
        if len(self.inputs) == len(attached) == 1 and not self.selection.blocks and "*" not in self.inputs[0]:
            return {self.inputs[0]: replace(attached[0], name=safe_name(self.inputs[0]))}
        return {base_name(file.name): file for file in attached}

    def _files(self) -> dict[str, Block]:
        blocks = [block for block in self.selection.blocks if block.script not in self.whole_scripts]
        is_all_attached = self.inputs and all(name in self.attached for name in self.inputs)
        if is_all_attached and self.selection.post == 0:  # a block without a name is an excerpt of the attachment
            blocks = [block for block in blocks if block.name]
        not_attached = [name for name in self.inputs if name not in self.attached]
        wanted = not_attached
        if blocks:
            wanted = self.inputs
        files = name_blocks(blocks, wanted, self.material.blocks)
        files |= data_blocks(files, self.material.blocks)
        files |= argument_block(files, self.material.blocks)
        if not files and not self.inputs:
            sources = [file for file in self.attached.values() if ending_of(file.name) in SOURCES - SETTINGS]
            files = {file.name: Block(file.content, ending_of(file.name)) for file in sources[:1]}
        held = {*self.attached, *files}
        return {name: _runnable(name, block, held) for name, block in files.items()}

    def _posted_command(self) -> str | None:
        """Return the thread's command, or None if it has none, or only one that has nothing to do with the files."""
        if not self.steps:
            return None
        folders = [name for step in self.steps for name in _folders_made(step)]
        steps = self.steps
        if folders or any("/" in name for name in self.files):  # the steps took every file to be in the top folder
            steps = [adapt(step.statement, self.project, [*self.files, *folders]) for step in steps]
        texts = [self._with_trace_flags(step) for step in steps]
        if self.main and not self._uses_the_files(self.main):
            last = self._with_main_file(texts[-1], steps[-1], self.main)
            if last is None:
                return None
            texts[-1] = last
        elif self.main and texts[-1].endswith(f"python {self.main}"):
            texts[-1] = texts[-1].removesuffix(self.main) + self._python_arguments(self.main)
        self.repairs += [repair for step in steps for repair in step.repairs]
        return " && ".join(texts)

    def _uses_the_files(self, main: str) -> bool:
        if self.files[main].is_session and not is_held(main, self.inputs):
            return False
        words = [*self.inputs, *(base_name(word) for step in self.all_steps for word in step.arguments)]
        return bool(self.whole_scripts) or any(is_held(word, list(self.files)) for word in words)

    def _with_main_file(self, text: str, step: Step, main: str) -> str | None:
        """Give the main file to a command that does not name it. Return None if the command is not meant for it."""
        block = self.files[main]
        if block.ending == ".py" and step.program == "python" and not self.inputs:
            if not RULES["inline_program"].match(" ".join(["python", *step.arguments])):
                return f"{text} {self._python_arguments(main)}"
        elif python_files.imports_the_project(block, self.project) and step.program not in ("pytest", "python"):
            return None
        if RULES["builds_its_folder"].search(text):
            if ending_of(main) in self.project.config.run:
                return None
            return text
        has_its_input = any(ending_of(name) not in DATABASES for name in self.inputs) and not block.is_session
        if has_its_input or step.statement.is_compound or _quoted_programs(step):
            return text
        self.repairs.append(repairs.PassedFile(main))
        if block.is_session or block.ending == ".sql":
            return f"{text} < {shlex.quote(main)}"
        return f"{RULES['folder_at_the_end'].sub('', text)} {shlex.quote(main)}"

    def _with_trace_flags(self, step: Step) -> str:
        """Add the option without which the project's program prints no trace."""
        words = step.text.split(" ")
        for program, flag in self.project.config.trace_flags.items():
            if program in words and flag not in words:
                words.insert(words.index(program) + 1, flag)
                self.repairs.append(repairs.AskedForTrace(flag))
        return " ".join(words)

    def _inferred_command(self) -> str | None:
        """Return the config's `run` with the flags that the reporter names, or else the language's interpreter."""
        if self.main is None:
            return None
        block, ending, file = self.files[self.main], ending_of(self.main), shlex.quote(self.main)
        template = self.project.config.run.get(ending)
        is_for_python = block.is_session or template in (None, "python {file}")
        if ending == ".py" and is_for_python:
            return self._python_command(self.main)
        if template is None:
            if ending in INTERPRETERS:
                return f"{INTERPRETERS[ending]} {file}"
            return None
        if self.project.is_program(template.partition(" ")[0]) and not set(template) & set("|&;<"):
            named = flags_in_prose(self.material.title, block, self.material.posts[self.selection.post].prose)
            flags = [shlex.quote(flag) for flag in dict.fromkeys(named) if flag not in template.split()]
            template = template.replace("{file}", " ".join([*flags, "{file}"]), 1)
        return template.replace("{file}", file)

    def _python_command(self, main: str) -> str | None:
        block = self.files[main]
        if ".py" not in self.project.config.run and python_files.is_a_tools_input(block, self.project):
            return None
        if python_files.is_only_tests(block.content):
            return f"python -m pytest {shlex.quote(main)}"
        return f"python {self._python_arguments(main)}"

    def _python_arguments(self, main: str) -> str:
        """Return what Python is given: the file, after the runner if the reporter saw its values displayed."""
        block = self.files[main]
        display = self.display
        if block.is_session:
            display = display or "session"
        elif self.material.in_a_notebook:
            display = display or "cell"
        if display is None or not python_files.has_values(block.content, display):
            return shlex.quote(main)
        self.runner = [python_files.echo_runner()]
        self.repairs.append(repairs.DisplayedValues(main, python_files.DISPLAYED_BY[display]))
        return f"{self.runner[0].name} {display} {shlex.quote(main)}"

    @cached_property
    def _programs_text(self) -> list[str]:
        """List the code of the files, and the programs that stand in a command's quotes."""
        in_files = [block.content for block in self.files.values() if block.ending not in _NAME_NO_FILES]
        in_quotes = [code for step in self.all_steps for code in _quoted_programs(step)]
        return in_files + in_quotes

    def _data_files(self) -> list[str]:
        return [name for code in self._programs_text for name in files_read(code)]

    def _missing(self, needed: Sequence[str]) -> tuple[str, ...]:
        present = [*self.files, *self.attached, *self.made]
        code = "\n".join(self._programs_text)
        if len(self._programs_text) > 1:
            present += [name for text in self._programs_text for name in files_made(text)]
        if len(self.all_steps) > 1:  # an earlier step may generate an input that its code names
            present += [name for name in set(self.inputs) - set(needed) if name in code]
        present += _stores_made(self.all_steps)
        if RULES["creates_tables"].search(code):
            present += [name for name in self.inputs if ending_of(name) in DATABASES]
        return tuple(name for name in dict.fromkeys([*self.inputs, *needed]) if not is_held(name, present))

    def _repro_files(self, needed: Sequence[str], *, with_attachments: bool) -> tuple[ReproFile, ...]:
        in_order = sorted(self.files, key=lambda name: name not in self.whole_scripts and name != self.main)
        files = {name: ReproFile(name, self.files[name].content) for name in in_order}
        for name, file in self.attached.items() if with_attachments else ():
            is_wanted = name in self.inputs or name in needed
            file = replace(file, name=safe_name(name)) if is_wanted else file
            files.setdefault(file.name, file)
        if with_attachments and len(self.attached) < len(self.material.attached):  # those that share a base name
            files = files | {file.name: file for file in self.material.attached if file.name not in files}
        folders = {name.rpartition("/")[0].partition("/")[0] for name in files}
        return (*(file for name, file in files.items() if name not in folders), *self.runner)

    def _is_partial(self) -> bool:
        is_given_nothing = not self.files and not any(step.arguments for step in self.all_steps)
        if is_given_nothing:
            return bool(self.all_steps)
        is_elided = any(has_elision(block) for block in self.files.values() if is_source(block))
        return self.selection.is_partial or self.plan.is_partial or is_elided


def _quoted_programs(step: Step) -> list[str]:
    return [word[1:-1] for word in step.arguments if " " in word]


def _stores_made(steps: Sequence[Step]) -> list[str]:
    """List the files that one command fills and a later one uses, as in `tool a.kv put k v`, then `tool a.kv get k`."""
    stores = [step.inputs[0] for step in steps if len(step.inputs) == 1 and step.arguments[:1] == step.inputs]
    has_operands = all(len(step.arguments) > 1 for step in steps if step.inputs)
    return [name for name in stores if has_operands and stores.count(name) > 1 and ending_of(name) not in SOURCES]


def _folders_made(step: Step) -> list[str]:
    if step.program != "mkdir":
        return []
    relative = [word for word in step.arguments if not word.startswith(("-", "/", "~", "$", "."))]
    return [path.partition("/")[0] for path in relative]


def _runnable(name: str, block: Block, held: set[str]) -> Block:
    """Mend what keeps a file from running in the sandbox's folder. A shell script stays as it was posted."""
    if ending_of(name) == ".py":
        block = python_files.as_script(name, block)
    if block.ending in _NAME_NO_FILES:
        return block
    for wanted, path in files_read(block.content).items():
        if path != wanted and wanted in held:
            repair = repairs.PointedAtLocalFile(name, wanted)
            block = replace(block, content=block.content.replace(path, wanted), repairs=(*block.repairs, repair))
    return block
