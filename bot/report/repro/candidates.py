"""Lists the candidates for a thread's repro: first the repro as posted, then its other forms, then guesses."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice

from bot.model.repro import Repro, ReproFile
from bot.report.repro import repairs, variations
from bot.report.repro.assembly import Assembled, Material, assemble
from bot.report.repro.commands import Plan, as_posted, in_turn, ranked_plans, unranked_plans, with_omissions
from bot.report.repro.contents import Block
from bot.report.repro.file_names import name_for_glob, safe_name
from bot.report.repro.languages import SCRIPTS, SETTINGS, SOURCES, are_kin, ending_of
from bot.report.repro.mentioned_commands import files_called_empty, tells_of_an_empty_file
from bot.report.repro.python_files import DISPLAYED_BY, has_values, imports_the_project, is_python
from bot.report.repro.ranking import (
    Selection,
    embeds_the_project,
    is_about_output,
    is_placeholder,
    is_source,
    joined,
    presented_repros,
)
from bot.report.repro.scraps import code_in_paragraph
from bot.report.repro.steps import Purpose

MAX_CANDIDATES = 24
MAX_ASSEMBLED = 2 * MAX_CANDIDATES  # some turn out to be the same
MAX_OTHER_COMMANDS = 3
MAX_OTHER_BLOCKS = 10
MAX_EMPTY_FILES = 5
MAX_JOINED = 12  # blocks


@dataclass(frozen=True)
class Candidates:
    """What a thread offers to run."""

    first: Repro  # the repro as posted; empty if the thread presents none
    missing: tuple[str, ...]  # the files that it needs and the thread doesn't hold
    alternatives: tuple[Repro, ...]


def find_candidates(material: Material) -> Candidates:
    """Return a thread's candidates, likeliest first and each once."""
    presented = presented_repros(material.posts, material.crash, material.project)
    selection = _in_the_projects_language(presented[0], material)
    plans = _plans(material, selection)
    first = _as_posted(material, selection, plans)
    guesses = _guesses(material, selection, plans)
    others = chain(
        _other_forms(material, selection, plans, first.repro),
        (_best(material, other) for other in presented[1:]),
        (replace(guess, guessed=True) for guess in _with_variations(material, first, guesses)),
    )
    distinct = {_identity(first.repro): first.repro}
    for repro in islice(others, MAX_ASSEMBLED):
        if (repro.files or repro.command) and len(distinct) < MAX_CANDIDATES:
            distinct.setdefault(_identity(repro), repro)
    return Candidates(first.repro, first.missing, tuple(distinct.values())[1:])


def _identity(repro: Repro) -> tuple[frozenset[ReproFile], str | None]:
    return frozenset(repro.files), repro.command


def _plans(material: Material, selection: Selection) -> list[Plan]:
    return ranked_plans(material.steps, selection, material.crash, material.project)


def _best(material: Material, selection: Selection) -> Repro:
    return _as_posted(material, selection, _plans(material, selection)).repro


def _as_posted(material: Material, selection: Selection, plans: Sequence[Plan]) -> Assembled:
    """Run the best command with all the lines of its block, unless those need files that the thread doesn't hold."""
    if not plans:
        return assemble(material, selection, Plan())
    whole = assemble(material, selection, as_posted(plans[0], material.steps))
    if not whole.missing:
        return whole
    needed_only = assemble(material, selection, with_omissions(plans[0], material.steps))
    if len(needed_only.missing) < len(whole.missing):
        return needed_only
    return whole


def _with_main(selection: Selection, block: Block) -> Selection:
    return replace(selection, blocks=(block, *selection.blocks[1:]))


def _in_the_projects_language(selection: Selection, material: Material) -> Selection:
    """Let the config's only `run` ending win over a mere guess at the main block's language."""
    main, ending = selection.main, material.project.only_ending
    if main is None or ending is None:
        return selection
    is_stated = main.name or main.is_tagged
    uses_the_library = imports_the_project(main, material.project) or embeds_the_project(main, material.project)
    if is_stated or uses_the_library or are_kin(main.ending, ending):
        return selection
    return _with_main(selection, replace(main, ending=ending))


def _other_forms(material: Material, selection: Selection, plans: Sequence[Plan], first: Repro) -> Iterator[Repro]:
    """Yield the repro that the thread presents, in each other way that it may be meant."""
    best = as_posted(plans[0], material.steps) if plans else Plan()
    yield from variations.with_variables(first, [material.title, *material.posts[selection.post].prose])
    if plans:
        yield from _other_ways_to_run(material, selection, plans)
    main = selection.main
    if main is None:
        return
    for display in DISPLAYED_BY:
        if main.ending == ".py" and has_values(main.content, display):
            yield assemble(material, selection, best, display).repro
    if main.uncut:
        yield assemble(material, _with_main(selection, replace(main, content=main.uncut, repairs=())), best).repro
    by_the_config = [assemble(material, selection, Plan()).repro, *_under_known_endings(material, selection, main)]
    for repro in by_the_config:  # these lack the flags of the thread's own command
        yield replace(repro, partial=repro.partial or bool(plans))


def _other_ways_to_run(material: Material, selection: Selection, plans: Sequence[Plan]) -> Iterator[Repro]:
    """Yield the best command without the lines around it, a script's commands one by one, and a block as a script."""
    last = plans[0].steps[-1]
    from_scripts = [plan for plan in plans if plan.steps[-1].command.script]
    for plan in from_scripts[:1]:
        yield assemble(material, selection, as_posted(plan, material.steps)).repro
    needed_only = assemble(material, selection, with_omissions(plans[0], material.steps)).repro
    yield needed_only
    script = material.posts[last.post].shell_blocks.get(last.command.block or -1)
    in_block = [posted for posted in material.steps if posted.shares_a_block_with(last)]
    is_all_commands = not (last.command.crashed or last.command.starts_session)
    is_a_script = is_all_commands and len(in_block) > 1
    if script and is_a_script and needed_only.repairs:
        others = [file for file in needed_only.files if file.name != "repro.sh"]
        yield Repro((ReproFile("repro.sh", script), *others), "bash -e repro.sh", partial=selection.is_partial)


def _under_known_endings(material: Material, selection: Selection, main: Block) -> Iterator[Repro]:
    """Yield the main file under each ending that the config can run, unless the thread names it with one."""
    config = material.project.config
    if main.ending in config.run and main.name:
        return
    endings = [ending for ending in config.run if are_kin(ending, main.ending)]  # people tag C++ as C
    if main.ending not in config.run:
        is_in_another_language = main.is_tagged and main.ending in SOURCES
        endings += config.input_endings or ([] if is_in_another_language else config.compiled_endings)
    for ending in endings:
        renamed = replace(main, ending=ending, name=None)
        if ending != main.ending:
            repro = assemble(material, _with_main(selection, renamed), Plan()).repro
            if main.name:
                repro = repro.with_repair(repairs.RenamedFile(safe_name(main.name), repro.files[0].name))
            # A tool that is given the wrong language may well pass.
            yield replace(repro, partial=repro.partial or len(config.run) > 1)


def _with_variations(material: Material, first: Assembled, guesses: Iterator[Repro]) -> Iterator[Repro]:
    """Yield the guesses, and the likeliest candidate under the conditions that any of the posts names."""
    prose = [material.title, *(line for post in material.posts for line in post.prose)]
    yield from _with_empty_files(first, prose)
    likeliest = first.repro
    if not likeliest.files:
        likeliest = next(guesses, likeliest)
        yield likeliest
    likeliest = variations.with_some_command(likeliest, material.project)
    yield from variations.with_variables(likeliest, prose)
    yield from variations.with_flags(likeliest, prose, material.project)
    yield from guesses
    yield from variations.repeated(likeliest, prose)


def _with_empty_files(first: Assembled, prose: Sequence[str]) -> Iterator[Repro]:
    """Yield the posted repro with the files that the words call empty, rather than show."""
    names = files_called_empty(prose)[:MAX_EMPTY_FILES]
    if first.missing and tells_of_an_empty_file(prose):
        names.append(name_for_glob(first.missing[0]))
    repro = first.repro
    for name in map(safe_name, names):
        if name not in repro.contents:
            repro = replace(repro, files=(*repro.files, ReproFile(name, ""))).with_repair(repairs.MadeEmptyFile(name))
    if repro != first.repro:
        yield repro


def _guesses(material: Material, selection: Selection, plans: Sequence[Plan]) -> Iterator[Repro]:
    """Yield what the thread does not call its repro: joins, other blocks, other commands, and unfenced lines."""
    for join in _joins(material, selection):
        yield _best(material, join)
    for other in islice(_other_blocks(material, selection), MAX_OTHER_BLOCKS):
        yield _best(material, other)
    for plan in plans[1 : 1 + MAX_OTHER_COMMANDS]:
        yield assemble(material, selection, with_omissions(plan, material.steps)).repro
    every_command = in_turn(material.steps, selection.post)
    if sum(posted.step.purpose == Purpose.RUN for posted in every_command.steps) > 1:
        yield assemble(material, selection, every_command).repro
    for plan in unranked_plans(material.steps, plans)[:MAX_OTHER_COMMANDS]:
        yield assemble(material, Selection(), plan).repro
    for file in material.attached[:MAX_OTHER_BLOCKS]:
        if ending_of(file.name) not in SCRIPTS:
            attachment = Block(file.content, ending_of(file.name), file.name, is_file=True)
            yield _best(material, Selection(0, (attachment,)))
    for number, post in enumerate(material.posts):
        for scrap in post.scraps:
            yield _best(material, _alone(scrap, number, material, selection))
    yield from _with_calls_in_prose(material, selection)


def _with_calls_in_prose(material: Material, selection: Selection) -> Iterator[Repro]:
    """Yield the code that only the title shows, and the main file followed by each call that a sentence shows."""
    in_title = [Block(text + "\n", None) for text in code_in_paragraph([material.title], material.project)]
    scraps = [*material.posts[selection.post].scraps, *in_title]
    calls = [scrap for scrap in scraps if scrap.content.rstrip().endswith((")", ";", "]"))]
    for call in calls[:MAX_OTHER_COMMANDS]:
        if selection.main:
            yield _best(material, _with_main(selection, joined([selection.main, call])))
        else:
            yield _best(material, _alone(call, selection.post, material, selection))
    for scrap in in_title:
        is_a_span = f"`{scrap.content.strip()}`" in material.title  # a whole title with brackets is still only a title
        if is_a_span and not selection.main:
            yield _best(material, _alone(scrap, selection.post, material, selection))


def _joins(material: Material, selection: Selection) -> Iterator[Selection]:
    """Yield the blocks in the main one's language as one file: those of its post, then those of the whole thread."""
    main = selection.main
    ending = main.ending if main else None
    in_post = _joinable(material.posts[selection.post].blocks, ending, material)
    in_thread = _joinable(material.blocks, ending, material)
    for blocks in (in_post, in_thread):
        if len(blocks) > 1:
            yield _alone(joined(blocks[:MAX_JOINED]), selection.post, material, selection)
    if main and len(in_thread) > 2:  # a shared set-up, then one of several calls
        for later in in_thread[1 : 1 + MAX_OTHER_COMMANDS]:
            yield _alone(joined([in_thread[0], later]), selection.post, material, selection)


def _joinable(blocks: Sequence[Block], ending: str | None, material: Material) -> list[Block]:
    if ending == ".py":  # a line or two without a tag show no language, but they can be tried
        return [block for block in blocks if _may_be_a_part(block) and is_python(block)]
    endings = {ending}
    if ending not in SOURCES or ending == material.project.only_ending:  # such text need not look like anything
        endings.add(None)
    kin = [block for block in blocks if block.ending in endings]
    return list(filter(_may_be_a_part, kin))


def _may_be_a_part(block: Block) -> bool:
    is_output = not block.ending and is_about_output(block)
    return not (block.name or is_output or is_placeholder(block))


def _other_blocks(material: Material, selection: Selection) -> Iterator[Selection]:
    """Yield each block as the main file. Code comes before unknown text, and what is called output comes last."""
    numbered = [(number, block) for number, post in enumerate(material.posts) for block in post.blocks]
    numbered.sort(key=lambda entry: (not is_source(entry[1]), is_about_output(entry[1])))
    for number, block in numbered:
        if block.ending not in SCRIPTS and block != selection.main and not is_placeholder(block):
            yield _alone(block, number, material, selection)


def _alone(block: Block, post: int, material: Material, selection: Selection) -> Selection:
    """Put a block in the place of the main file. The named files beside that stay."""
    if block.ending is None or (block.ending in SETTINGS and not block.name):
        block = replace(block, ending=block.ending or material.project.only_ending or ".txt")
    others = [other for other in selection.blocks if other != selection.main]
    beside = [other for other in others if other.name != block.name]
    return Selection(post, (replace(block, is_file=True), *beside))
