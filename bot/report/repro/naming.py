"""Decides which block is saved under which name, so that a command finds its inputs."""

from collections.abc import Sequence
from dataclasses import replace
from fnmatch import fnmatchcase

from bot.report.crash.symbols import base_name
from bot.report.repro import repairs
from bot.report.repro.contents import Block
from bot.report.repro.data_files import files_read, reads_its_argument
from bot.report.repro.file_names import default_name, name_for_glob, safe_name
from bot.report.repro.languages import BINARY, SCRIPTS, SETTINGS, SOURCES, are_kin, ending_of
from bot.report.repro.ranking import is_about_input, is_about_output, is_source
from bot.report.repro.source_code import imported_modules

MAX_WILDCARDS = 2  # in a glob


def name_blocks(chosen: Sequence[Block], inputs: Sequence[str], others: Sequence[Block]) -> dict[str, Block]:
    """Map file names to the chosen blocks, and to those of the thread's other blocks that the inputs call for."""
    files: dict[str, Block] = {}
    named = [block.name for block in chosen if block.name]
    sources = list(filter(is_source, chosen))
    for block in chosen:
        is_used = _is_among(block, inputs)
        if block.ending in (*SCRIPTS, ".log") and not is_used:
            continue
        free = [wanted for wanted in inputs if not is_held(wanted, [*named, *files])]
        may_be_renamed = not block.name or (sources == [block] and not is_used)
        name, block = _under_its_name(block, free if may_be_renamed else [])
        files[name] = block
    for wanted in inputs:
        if not is_held(wanted, list(files)) and (other := _block_for(wanted, others, [*chosen, *files.values()])):
            files[safe_name(name_for_glob(wanted))] = other
    return files


def data_blocks(files: dict[str, Block], others: Sequence[Block]) -> dict[str, Block]:
    """Map the names of the files that the chosen code opens to the thread's other blocks of their kind."""
    found: dict[str, Block] = {}
    for wanted in (name for block in files.values() for name in files_read(block.content)):
        taken = [block.content for block in (*files.values(), *found.values())]
        free = [block for block in others if not block.name and block.content not in taken]
        fitting = [block for block in free if block.is_tagged and block.ending == ending_of(wanted)]
        fitting += [block for block in free if _may_be(block, wanted)]
        if fitting and not is_held(wanted, [*files, *found]):
            found[safe_name(wanted)] = fitting[0]
    return found


def argument_block(files: dict[str, Block], others: Sequence[Block]) -> dict[str, Block]:
    """Name the block that is the input of a lone program which opens its first argument, if the thread has one."""
    if len(files) != 1:
        return {}
    (program,) = files.values()
    if not reads_its_argument(program.content):
        return {}
    for block in others:
        is_data = block.ending not in SCRIPTS and not are_kin(block.ending, program.ending)
        if is_data and block.content != program.content and is_about_input(block):
            return {safe_name(block.name or f"input{block.ending or ''}"): block}
    return {}


def _is_among(block: Block, inputs: Sequence[str]) -> bool:
    return any(is_held(wanted, [block.name or ""]) for wanted in inputs)


def _under_its_name(block: Block, free: Sequence[str]) -> tuple[str, Block]:
    """Name a block after the free input that it fits, or else as the thread does."""
    fitting = _fitting_input(block, free)
    name = safe_name(fitting or block.name or default_name(block.content, block.ending))
    if fitting and block.name:
        block = replace(block, repairs=(*block.repairs, repairs.RenamedFile(safe_name(block.name), name)))
    return name, block


def is_held(wanted: str, names: Sequence[str]) -> bool:
    """Tell whether one of the files is the input that a name or a glob asks for."""
    if 0 < wanted.count("*") <= MAX_WILDCARDS:
        return any(fnmatchcase(base_name(name), wanted) for name in names)
    return wanted in map(base_name, names)


def _fitting_input(block: Block, free: Sequence[str]) -> str | None:
    """Return the name of the command's input that a block may be."""
    for wanted in free:
        if are_kin(ending_of(wanted), block.ending):
            return name_for_glob(wanted)
    unfit = SCRIPTS if block.is_file else BINARY | SCRIPTS
    texts = [wanted for wanted in free if ending_of(wanted) not in unfit]
    if len(texts) != 1 or block.name or block.is_session:
        return None
    if block.ending == ".py" and (block.is_tagged or imported_modules(block.content)):
        return None  # it is likelier to make the input than to be it
    is_another_language = block.is_tagged and ending_of(texts[0]) in SOURCES
    if is_another_language:
        return None
    return name_for_glob(texts[0])


def _block_for(wanted: str, blocks: Sequence[Block], taken: Sequence[Block]) -> Block | None:
    """Find an input that stands in another post, or is in no known language."""
    for block in blocks:
        if block.name and is_held(wanted, [block.name]):
            return block
    contents = [block.content for block in taken]
    for block in blocks:
        is_free = not block.name and not any(block.content in content for content in contents)
        if is_free and _may_be(block, wanted):
            return replace(block, ending=ending_of(wanted))
    return None


def _may_be(block: Block, wanted: str) -> bool:
    if block.ending:
        return block.ending in SETTINGS and are_kin(block.ending, ending_of(wanted)) and not is_about_output(block)
    return ending_of(wanted) not in BINARY and is_about_input(block)
