"""Ranks a thread's commands as ways to run some blocks, and finds the earlier commands that each depends on."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product, starmap

from bot.model.crash import Crash
from bot.model.repro import Repair
from bot.report.crash.symbols import base_name
from bot.report.identity import Identity
from bot.report.repro import repairs
from bot.report.repro.contents import Block, Command, PostContents
from bot.report.repro.data_files import files_read
from bot.report.repro.languages import SCRIPTS, SOURCES, are_kin, ending_of
from bot.report.repro.ranking import Selection, is_said_to_work
from bot.report.repro.steps import Purpose, Step, steps_of
from bot.report.rules import Rules

RULES = Rules("repro/commands")

MAX_STEPS = 60  # of one post
MAX_THREAD_STEPS = 200
MAX_PREPARATION = 12  # steps before the crashing one that may make its input

# What speaks for or against a step being the one that crashes.
CRASHED, TAKES_THE_REPRO, OWN_PROGRAM, SAID_TO_WORK = 4, 3, 2, -5


@dataclass(frozen=True, eq=False)
class PostedStep:
    """A step, with the post and the command that it comes from."""

    post: int
    command: Command
    step: Step

    @property
    def origin(self) -> tuple[int, bool, str | None]:
        """Return its post, whether it was typed, and its script. Only steps of one origin depend on each other."""
        return self.post, self.command.typed, self.command.script

    def shares_a_block_with(self, other: "PostedStep") -> bool:
        """Tell whether two steps stand in one block, or in one line."""
        in_one_block = self.command.block is not None and self.command.block == other.command.block
        return self.post == other.post and (in_one_block or self.command is other.command)


@dataclass(frozen=True)
class Plan:
    """Steps to run in turn. The last is the one that should crash."""

    steps: tuple[PostedStep, ...] = ()
    repairs: tuple[Repair, ...] = ()
    is_partial: bool = False


def posted_steps(posts: Sequence[PostContents], project: Identity) -> list[PostedStep]:
    """List the steps of all a thread's commands, in order, with one that runs each script which no command runs."""
    found: list[PostedStep] = []
    for number, post in enumerate(posts):
        in_post: list[PostedStep] = []
        for command in sorted(post.commands, key=lambda command: command.line)[:MAX_STEPS]:
            if len(in_post) < MAX_STEPS and len(found) < MAX_THREAD_STEPS:
                in_post += [PostedStep(number, command, step) for step in _steps_of(command, project)]
        found += in_post[:MAX_STEPS]
    run_by_name = {name for posted in found for name in posted.step.inputs}
    for script, inside in _steps_by_script(found).items():
        if base_name(script) not in run_by_name and len(inside) > 1:
            command = Command(f"bash {script}", inside[-1].command.line)
            found += [PostedStep(inside[0].post, command, step) for step in steps_of(command.text, project)]
    return found


def _steps_of(command: Command, project: Identity) -> list[Step]:
    """Split a command. A call such as `tally --help` is no repro as a rule, but it is one if it crashed."""
    steps = steps_of(command.text, project)
    if command.crashed and len(steps) == 1 and project.is_program(steps[0].program):
        return [replace(steps[0], purpose=Purpose.RUN)]
    return steps


def _steps_by_script(steps: Sequence[PostedStep]) -> dict[str, list[PostedStep]]:
    scripts: dict[str, list[PostedStep]] = {}
    for posted in steps:
        if posted.command.script:
            scripts.setdefault(posted.command.script, []).append(posted)
    return scripts


def steps_inside(posted: PostedStep, steps: Sequence[PostedStep]) -> list[PostedStep]:
    """List the steps of the script that a step runs, if the thread holds that script."""
    scripts = [name for name in posted.step.inputs if ending_of(name) in SCRIPTS]
    if not scripts or posted.step.program not in ("bash", "sh"):
        return []
    by_script = {base_name(script): inside for script, inside in _steps_by_script(steps).items()}
    return by_script.get(scripts[0], [])


def ranked_plans(
    steps: Sequence[PostedStep], selection: Selection, crash: Crash | None, project: Identity
) -> list[Plan]:
    """List a plan for each step that may be the crashing one, likeliest first. Each has only the steps it needs."""
    plans, scores = {}, {}
    for position, posted in enumerate(steps):
        if posted.step.purpose == Purpose.RUN:
            plans[posted] = _with_preparation(posted, steps[:position], selection.blocks)
            score = _score(plans[posted], selection.blocks, project)
            scores[posted] = score or int(_is_in_the_trace(posted.step, crash))
    for posted in plans:  # a script as it was posted comes before any of its commands
        best_inside = max((scores.get(inner, 0) for inner in steps_inside(posted, steps)), default=0)
        if best_inside:
            scores[posted] = max(scores[posted], best_inside + 1)

    def rank(posted: PostedStep) -> tuple[int, ...]:
        is_beside_the_blocks = posted.post == selection.post and bool(selection.blocks)
        return is_beside_the_blocks, scores[posted], -posted.post, len(plans[posted].steps)

    likely = [posted for posted in plans if scores[posted] > 0]
    return [plans[posted] for posted in sorted(likely, key=rank, reverse=True)]


def unranked_plans(steps: Sequence[PostedStep], ranked: Sequence[Plan]) -> list[Plan]:
    """List a plan for each other run of a program. It may be the project's, under a name that only its build tells."""
    taken = {posted for plan in ranked for posted in plan.steps}
    runs = [posted for posted in steps if posted.step.purpose == Purpose.RUN and posted.step.arguments]
    return [Plan((posted,)) for posted in runs if posted not in taken]


def _is_in_the_trace(step: Step, crash: Crash | None) -> bool:
    if crash is None or step.program not in crash.text:
        return False
    return step.program in RULES["program_in_a_trace"].findall(crash.text)


def as_posted(plan: Plan, steps: Sequence[PostedStep]) -> Plan:
    """Add the other steps of the plan's block, so that only set-up and runs for comparison are left out."""
    last = plan.steps[-1]
    block = _block_of(last, steps)
    kept = {*plan.steps, *(posted for posted in block if _belongs_to_the_repro(posted, last))}
    whole = [posted for posted in steps if posted in kept]
    while whole[-1].step.purpose != Purpose.RUN:
        whole.pop()
    return with_omissions(replace(plan, steps=tuple(whole)), steps)


def with_omissions(plan: Plan, steps: Sequence[PostedStep]) -> Plan:
    """Put on record what the plan leaves out of its last step's block."""
    last = plan.steps[-1]
    block = _block_of(last, steps)
    left_out = [posted for posted in block if posted not in plan.steps]
    is_partial = last.command.after_unread or any(_belongs_to_the_repro(posted, last) for posted in left_out)
    made: list[Repair] = []
    if last.command.script:
        made.append(repairs.UnpackedScript(last.command.script))
    if any(posted.step.purpose < Purpose.RUN for posted in left_out):
        made.append(repairs.SkippedSetUp())
    if is_partial or any(posted.step.purpose == Purpose.RUN for posted in left_out):
        made.append(repairs.SkippedCommands())
    return Plan(plan.steps, tuple(made), is_partial)


def in_turn(steps: Sequence[PostedStep], post: int) -> Plan:
    """Return a plan that runs all the commands which were typed in one post, whatever blocks they stand in."""
    typed = [posted for posted in steps if posted.origin == (post, True, None)]
    return Plan(tuple(posted for posted in typed if posted.step.purpose > Purpose.SET_UP))


def _block_of(last: PostedStep, steps: Sequence[PostedStep]) -> list[PostedStep]:
    """List the steps in the block of `last`. Those after it count only if nothing shows that it is the last."""
    block = [posted for posted in steps if posted.shares_a_block_with(last)]
    if last.command.crashed or last.command.starts_session:
        return block[: block.index(last) + 1]
    return block


def _belongs_to_the_repro(posted: PostedStep, last: PostedStep) -> bool:
    if posted.step.purpose == Purpose.SET_UP or posted.step.program == "mkdir":  # a folder that is used is in the plan
        return False
    return posted.step.text != last.step.text and not _is_a_control(posted, last)


def _is_a_control(posted: PostedStep, last: PostedStep) -> bool:
    """Tell whether a run is shown only for comparison: it is said to work, or it came first on the same source."""
    if posted.command.lead != last.command.lead and is_said_to_work(posted.command.lead):
        return True
    on_sources = {ending_of(name) for name in last.step.inputs} & SOURCES
    is_a_rerun = posted.step.inputs == last.step.inputs and not posted.step.outputs
    return last.command.crashed and bool(on_sources) and is_a_rerun


def _with_preparation(last: PostedStep, earlier: Sequence[PostedStep], blocks: Sequence[Block]) -> Plan:
    nearby = [posted for posted in earlier if posted.origin == last.origin]
    chain = [last]
    for posted in reversed(nearby[-MAX_PREPARATION:]):
        later = [other.step for other in chain]
        if posted.step.purpose == Purpose.SET_UP or posted.step.text in [step.text for step in later]:
            continue
        if posted.step.purpose == Purpose.ENVIRONMENT or _feeds(posted.step, later, blocks):
            chain.insert(0, posted)
    return Plan(tuple(chain))


def _feeds(step: Step, later: Sequence[Step], blocks: Sequence[Block]) -> bool:
    """Tell whether a step, or the script that it runs, makes a file that the later ones use."""
    made_later = {name for other in later for name in other.outputs}
    still_needed = set(step.outputs) - made_later
    if still_needed and any(still_needed.intersection(_names_in(other)) for other in later):
        return True
    scripts = _python_scripts(step, blocks)
    if not scripts:
        return False
    wanted = {name for other in later for name in other.inputs} - set(step.inputs)
    for other in later:
        wanted.update(*map(files_read, _python_scripts(other, blocks)))
    return any(name in script for script in scripts for name in wanted.difference(files_read(script)))


def _names_in(step: Step) -> list[str]:
    return RULES["between_names"].split(step.statement.edited({}))


def _python_scripts(step: Step, blocks: Sequence[Block]) -> list[str]:
    if step.program != "python":
        return []
    return [block.content for block in blocks if block.base_name in step.inputs]


def _score(plan: Plan, blocks: Sequence[Block], project: Identity) -> int:
    """Weigh the signs that a plan's last step crashes. Return 0 or less for one that can't be the repro's command."""
    command, last = plan.steps[-1].command, plan.steps[-1].step
    inputs = [name for posted in plan.steps for name in posted.step.inputs]
    is_own = any(_runs_the_project(posted.step, project) for posted in plan.steps)
    if not (inputs or _runs_without_a_file(command, last, is_own=is_own)):
        return 0
    takes_the_repro = command.starts_session or any(starmap(_may_name, product(inputs, blocks)))
    is_a_control = is_said_to_work(command.lead) and not command.crashed
    signs = CRASHED * command.crashed + TAKES_THE_REPRO * takes_the_repro + OWN_PROGRAM * is_own
    return 1 + signs + SAID_TO_WORK * is_a_control + command.typed + bool(inputs)


def _runs_without_a_file(command: Command, step: Step, *, is_own: bool) -> bool:
    if command.starts_session or RULES["inline_program"].match(" ".join([step.program, *step.arguments])):
        return True
    is_fed_text = step.programs[0] in ("echo", "printf")  # as in `echo 1 | tally`
    if step.arguments:
        return is_own or command.crashed or is_fed_text
    return is_own and command.crashed


def _runs_the_project(step: Step, project: Identity) -> bool:
    return any(map(project.is_program, (*step.programs, *step.arguments[:2])))  # as in `python -X -m tool`


def _may_name(name: str, block: Block) -> bool:
    return name == block.base_name or are_kin(ending_of(name), block.ending)
