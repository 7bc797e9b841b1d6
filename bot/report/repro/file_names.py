"""The names that a thread gives its blocks, and safe names for the sandbox's folder."""

from collections.abc import Container, Sequence

from bot.report.crash.symbols import base_name
from bot.report.repro.languages import SOURCES, are_kin, ending_of
from bot.report.rules import Rules

RULES = Rules("repro/file_names")

MAX_PATH = 200  # characters
MAX_NAME = 100


def name_in_lead(lead: str, ending: str | None, *, is_tagged: bool) -> str | None:
    """Return the name that the words above a block give it. A name wins over a mere guess at the language."""
    lead = RULES["no_name"].sub("", lead).replace("<code>", "`").replace("</code>", "`")
    if hidden := RULES["hidden_file"].search(lead):
        return hidden[1]
    names: list[str] = RULES["file_name"].findall(lead)
    if pointed_at := RULES["following"].search(lead):
        found = RULES["file_name"].match(lead, pointed_at.end())
        if found and (not is_tagged or are_kin(ending_of(found[1]), ending)):
            return found[1]
    kin = [name for name in names if are_kin(ending_of(name), ending)]
    if kin:
        return kin[-1]
    if not names or (is_tagged and not is_only_a_name(lead)):
        return None
    # A name of another kind counts only if it is the last thing said, or nearly.
    last_line = lead.rpartition("\n")[2]
    before, name, after = last_line.rpartition(names[-1])
    is_introduced = name and RULES["after_a_name"].fullmatch(after)
    if is_introduced and not RULES["before_output"].search(before):
        return name
    return None


def is_only_a_name(lead: str) -> bool:
    """Tell whether the line above a block holds nothing but a file's name, as a caption does."""
    caption = lead.rpartition("\n")[2].strip("`*: ")
    return bool(RULES["file_name"].fullmatch(caption))


def name_in_tail(tail: str) -> str | None:
    """Return the name in words below a block such as "Save it as `a.py`"."""
    saved = RULES["saved_as"].search(tail)
    name = saved and RULES["file_name"].match(tail[saved.end() :])
    if name:
        return name[1]
    return None


def names_in_comments(lines: Sequence[str], own_endings: Container[str]) -> dict[int, str]:
    """Return the names, by their line, in a block that consists of files which each begin with a comment."""
    names = {}
    for number, line in enumerate(lines):
        comment = RULES["name_comment"].match(line[:MAX_PATH])
        ending = ending_of(comment[1]) if comment else ""
        if comment and (ending in SOURCES or ending in own_endings or ending in (".txt", ".cfg")):
            names[number] = comment[1]
        elif not names and line[:2] not in ("", "#!"):
            break
    is_one_test = any("split-file" in line for line in lines)  # lit cuts such a test apart itself
    if is_one_test:
        return {}
    return names


def safe_name(name: str) -> str:
    """Return a relative path that stays in the folder and can't pass for an option."""
    name = name.replace("\\", "/").removeprefix("./")
    if len(name) > MAX_PATH or name.endswith(".") or not RULES["safe_path"].fullmatch(name):
        name = RULES["unsafe_character"].sub("_", base_name(name))[-MAX_NAME:].strip("-.")
    return name or "repro"


def name_for_glob(glob: str) -> str:
    """Return a name that a glob matches: `*.py` gives `repro.py`. A plain name stays as it is."""
    return glob.replace("*", "repro", 1).replace("*", "").replace("?", "x")


def default_name(content: str, ending: str | None) -> str:
    """Return the name for a block that the thread gives none."""
    if ending == ".java" and (public := RULES["public_class"].search(content)):
        return f"{public[1]}.java"
    return f"repro{ending or '.txt'}"
