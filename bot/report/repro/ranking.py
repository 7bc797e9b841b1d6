"""Chooses the blocks that a thread presents as its repro. Wording only orders blocks; every block is a candidate."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from bot.model.crash import Crash, Frame
from bot.report.crash.symbols import base_name, name_parts
from bot.report.identity import Identity
from bot.report.repro import repairs
from bot.report.repro.contents import Block, PostContents
from bot.report.repro.languages import SCRIPTS, SETTINGS, are_kin, ending_of
from bot.report.repro.source_code import imported_modules, open_brackets
from bot.report.rules import Rules

RULES = Rules("repro/ranking")

MAX_RANKED = 50  # blocks of one post
MAX_PLACEHOLDER = 80  # characters of a template's "paste your code here"
OPENING_LINES = 5  # of a comment, which say what its code is if nothing stands right above that
NEAR_FRAMES = 12  # of the trace, whose functions a block may quote
MAX_QUOTED_SOURCE = 5_000  # characters in which such a function's definition is looked for


@dataclass(frozen=True)
class Selection:
    """Blocks of one post that are meant to run together."""

    post: int = 0
    blocks: tuple[Block, ...] = ()  # the main one first
    is_partial: bool = False  # the post has more that belongs to them

    @property
    def main(self) -> Block | None:
        """Return the block that is the program, if there is more than settings and data."""
        return next(filter(is_source, self.blocks), None)


def presented_repros(posts: Sequence[PostContents], crash: Crash | None, project: Identity) -> list[Selection]:
    """List what the thread calls its repro, best first. A comment's code comes first if the comment says it is one."""
    found: list[Selection] = []
    loose_files = Selection()
    for number, post in enumerate(posts):
        inputs = _inputs(post.blocks[:MAX_RANKED], crash, project, is_first_post=number == 0)
        sources = [block for block in inputs if is_source(block)]
        if not sources:
            if number == 0:
                loose_files = _without_a_known_source(inputs, project)
            continue
        selection = _selection(number, sources, inputs)
        if not found or _supersedes(selection.blocks[0], post, found[0].blocks[0]):
            found.insert(0, selection)
    return found or [loose_files]


def is_source(block: Block) -> bool:
    """Tell whether a block can be a repro's main file, unlike settings, a log or a script that runs the others."""
    if block.ending in (*SCRIPTS, ".log"):
        return False
    return block.is_file or block.is_session or block.ending not in (None, *SETTINGS)


def is_placeholder(block: Block) -> bool:
    """Tell whether a block is empty, or is what the issue's template put there."""
    code = _without_comments(block)
    is_prompt_to_fill = len(code) < MAX_PLACEHOLDER and RULES["placeholder"].search(code)
    return not block.is_file and (code in ("", "...") or bool(is_prompt_to_fill))


def is_about_output(block: Block) -> bool:
    """Tell whether the words above a block announce output, or versions."""
    return bool(RULES["about_output"].search(f"{block.heading} {block.lead}"))


def is_about_input(block: Block) -> bool:
    """Tell whether the words above a block may announce an input."""
    return bool(RULES["about_input"].search(f"{block.heading} {block.lead}")) and not is_about_output(block)


def is_called_the_repro(block: Block) -> bool:
    """Tell whether the words around a block call it the repro."""
    is_introduced = RULES["introduces_code"].search(block.lead or block.heading)
    is_called_so = is_introduced or RULES["concludes_code"].match(block.tail)
    return bool(is_called_so) and not is_about_output(replace(block, heading=""))


def is_said_to_work(words: str) -> bool:
    """Tell whether words say that what they introduce does not crash."""
    return bool(RULES["works"].search(words)) and not RULES["crashes"].search(words)


def embeds_the_project(block: Block, project: Identity) -> bool:
    """Tell whether a block is a program in the language that the config compiles against the project."""
    is_runnable = any(are_kin(block.ending, ending) for ending in project.config.run)
    return is_runnable and bool(RULES["host_program"].search(block.content))


def has_elision(block: Block) -> bool:
    """Tell whether the reporter put `...` in the place of some of the code."""
    rule = "python_elision" if are_kin(block.ending, ".py") else "elision"
    return bool(RULES[rule].search(block.content))


def joined(blocks: Sequence[Block]) -> Block:
    """Return the blocks as one, under the first one's name."""
    if len(blocks) == 1:
        return blocks[0]
    made = [repair for block in blocks for repair in block.repairs]
    return replace(
        blocks[0],
        content="\n".join(block.content for block in blocks),
        is_session=any(block.is_session for block in blocks),
        uncut=None,
        repairs=(*made, repairs.JoinedBlocks(str(len(blocks)))),
    )


def promise(block: Block) -> tuple[bool, ...]:
    """Return a key by which the likelier main file of a post sorts higher."""
    is_header = block.ending in (".h", ".hpp", *SETTINGS)
    is_called_a_repro = block.is_file or bool(RULES["repro"].search(f"{block.heading} {block.lead} {block.tail}"))
    is_reduced = bool(RULES["reduced"].search(block.lead))
    return not is_header, is_reduced, _is_whole(block), not RULES["works"].search(block.tail), is_called_a_repro


def _without_a_known_source(inputs: Sequence[Block], project: Identity) -> Selection:
    """Select a first post's named files or else, for the project's own language, its first text that looks like code.

    No words call that text the repro, so a pass of it proves nothing.
    """
    named = tuple(block for block in inputs if block.name)
    has_own_language = project.only_ending in project.config.input_endings
    if named or not has_own_language:
        return Selection(0, named)
    for block in inputs:
        is_code = RULES["code_line"].search(block.content) and not RULES["field_line"].match(block.content)
        if is_code and not block.ending and not is_about_output(block):
            return Selection(0, (replace(block, ending=project.only_ending),), is_partial=True)
    return Selection()


def _selection(post: int, sources: Sequence[Block], inputs: Sequence[Block]) -> Selection:
    main = max(sources, key=promise)
    parts = _with_sequels(main, sources)
    named = {block.name: block for block in inputs if block.name not in (None, main.name)}
    unnamed = [block for block in sources if not block.name]
    left_out = [block for block in unnamed if block not in parts]
    is_partial = any(_may_belong_to(main, block) for block in left_out) or is_said_to_work(main.lead)
    return Selection(post, (joined(parts), *named.values()), is_partial)


def _may_belong_to(main: Block, other: Block) -> bool:
    """Tell whether two blocks may be parts of one program, since one of them can't stand alone."""
    both_stand_alone = _is_a_program(main) and _is_a_program(other)
    return are_kin(main.ending, other.ending) and not both_stand_alone and not is_said_to_work(other.tail)


def _supersedes(block: Block, post: PostContents, earlier: Block) -> bool:
    introduction = block.lead or " ".join(post.prose[:OPENING_LINES])
    claims = RULES["better_repro"].search(introduction) and not RULES["doubts"].search(introduction)
    if earlier.ending in (None, *SETTINGS):
        return True
    return bool(claims) and (_is_whole(block) or not _is_whole(earlier))


def _with_sequels(main: Block, sources: Sequence[Block]) -> list[Block]:
    """List the parts of a script that is told in pieces: the set-up, some words, then the call that crashes."""
    parts = [main]
    for later in sources[sources.index(main) + 1 :]:
        goes_on = main.ending == later.ending and not later.name and RULES["goes_on"].search(later.lead)
        stands_alone = main.ending != ".sql" and _is_whole(later)
        if not goes_on or stands_alone:
            break
        parts.append(later)
    return parts


def _is_whole(block: Block) -> bool:
    if block.ending != ".py":
        return True
    return bool(imported_modules(block.content) or RULES["python_definition"].search(block.content))


def _is_a_program(block: Block) -> bool:
    return bool(imported_modules(block.content) or RULES["entry_point"].search(block.content))


def _inputs(blocks: Sequence[Block], crash: Crash | None, project: Identity, *, is_first_post: bool) -> list[Block]:
    """List the blocks of a post that are meant as input, unlike workarounds, output and the project's own source."""
    possible = [block for block in blocks if not is_placeholder(block)]
    inputs = [block for block in possible if _is_input(block, crash)]
    if any(block.ending for block in inputs):
        return inputs
    if is_first_post and (code := _despite_the_wording(possible, crash)):
        return inputs + code
    return [_in_the_projects_language(block, project) for block in inputs]


def _despite_the_wording(blocks: Sequence[Block], crash: Crash | None) -> list[Block]:
    """List a report's whole programs, or its one piece of code, though words about what works stand above them."""
    code = [block for block in blocks if block.ending]
    code = [block for block in code if not RULES["no_repro"].search(block.lead)]
    if len(code) == 1 and not _is_project_source(code[0], crash):
        return code
    return list(filter(_is_a_program, code))


def _in_the_projects_language(block: Block, project: Identity) -> Block:
    """Give an ending to text in no known language, if the words around it call it the repro."""
    if block.name or not is_called_the_repro(block):
        return block
    return replace(block, ending=project.only_ending or ".txt")


def _is_input(block: Block, crash: Crash | None) -> bool:
    if block.is_file:
        return True
    if _is_an_aside(block):
        return bool(RULES["repro_name"].search(block.name or ""))
    return not _is_project_source(block, crash)


def _is_an_aside(block: Block) -> bool:
    lead = block.lead
    if RULES["crashes"].search(lead):
        lead = lead.rpartition(". ")[2]
    lead = RULES["turn"].split(lead)[-1]  # what went before "but" was about the last block
    is_a_better_repro = RULES["crashes"].search(lead) and RULES["better_repro"].search(lead)
    if RULES["aside"].search(block.heading):
        return True
    return bool(RULES["aside"].search(lead)) and not (is_a_better_repro or RULES["reduced"].search(lead))


def _without_comments(block: Block) -> str:
    return RULES["comment"].sub("", block.content).strip()


def _is_project_source(block: Block, crash: Crash | None) -> bool:
    """Tell whether a block is a piece out of a file, or a function that is in the trace but is never called here."""
    if RULES["source_path"].match(block.name or ""):
        return True
    code = _without_comments(block)
    if are_kin(block.ending, ".c") or block.ending in (".rs", ".go"):
        if RULES["whole_file"].search(code):
            return False
        if _is_an_excerpt(code):
            return True
    if crash is None:
        return False
    frames = [crash.top_frame or Frame(), *crash.frames[:NEAR_FRAMES]]
    return any(_quotes(block, code, frame) for frame in frames)


def _is_an_excerpt(code: str) -> bool:
    if open_brackets(code) > 0 and not RULES["type_definition"].search(code):
        return True
    return bool(RULES["statement"].match(code)) and not RULES["function_definition"].search(code)


def _quotes(block: Block, code: str, frame: Frame) -> bool:
    """Tell whether code only defines a frame's function, and never calls it."""
    if not frame.function or not are_kin(ending_of(frame.file or "a.cpp"), block.ending):
        return False
    name = name_parts(frame.function)[-1]
    is_the_repros_own = base_name(frame.file or "") == block.name or name.startswith(("test", "main"))
    if is_the_repros_own or f"{name}(" not in code[:MAX_QUOTED_SOURCE] or imported_modules(code):
        return False
    is_defined = name in RULES["defined_function"].findall(code[:MAX_QUOTED_SOURCE])
    return is_defined and RULES["name"].findall(code).count(name) == 1
