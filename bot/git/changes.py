"""Reads many commits at once: their messages, the files that they change, and their patches.

A partial clone is used as it is. What it lacks is left out, and named, so that the commit can be read again later.
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from unidiff.errors import UnidiffParseError
from unidiff.patch import Hunk, PatchSet

from bot.git.process import GitError
from bot.git.repository import Repository

SUBMODULE_MODE = "160000"
MAX_BLOB_BYTES = 1_000_000
MAX_CHARACTERS_PER_FILE = 40_000

Parents = Mapping[str, str]  # each commit's hash, with its parents' hashes between spaces

_MAX_RENAME_CANDIDATES = 400
_MAX_CODE_CHARACTERS = 300
# Lines that open a function or a class, and lines that only look so, in a syntax that both git and Python read.
_DEFINITIONS = (
    r"^[ \t]*((pub|pub\(crate\)|async|unsafe|export) )*(def|fn|func|function|class|struct|impl) .*",  # pub fn grow() {
    r"^[A-Za-z_][^=(]*\(.*",  # void Table::rehash(int count) {
    r"^[ \t]{1,12}[A-Za-z_][A-Za-z0-9_:<>,*& ]{0,120}[A-Za-z0-9_>][ *&]+[A-Za-z_][A-Za-z0-9_]*\(.*",  # a method
)
_NO_DEFINITION = r"^[ \t]*(return|else|if|for|while|switch|case|new|throw|raise|assert|with|yield|elif|await)[ (]|;$"
_OPENS_DEFINITION = re.compile("|".join(_DEFINITIONS))
_OPENS_NO_DEFINITION = re.compile(_NO_DEFINITION)
_SETTINGS = {
    "core.attributesFile": str(Path(__file__).with_name("functions.gitattributes")),
    "diff.functions.xfuncname": f"!{_NO_DEFINITION}\n({_OPENS_DEFINITION.pattern})".replace(r"\t", "\t"),
}
_DEFINED_NAME = re.compile(r"\b(?:class|struct|impl) +(\w+)|\b(\w+) ?(?:<[^()]{0,200}>)?\((?<!func \()|\b(\w+)$")
_COMMIT_LINE = re.compile(r"^([0-9a-f]{40,64})$", re.MULTILINE)
_NEW_PATH = re.compile(r"^\+\+\+ (?!/dev/null)([^\t\n]*)", re.MULTILINE)
_PATCH_OPTIONS = ("--patch", "--no-ext-diff", "--no-textconv", "--no-prefix", "--ignore-submodules")


class Change(NamedTuple):
    """What one commit does to one path."""

    status: str  # A, D, M or R, as git has them
    is_submodule: bool
    old_object: str
    new_object: str
    old_path: str
    path: str

    @property
    def blobs(self) -> list[str]:
        """List the objects that hold the file before and after."""
        if self.is_submodule:
            return []
        return [name for name in (self.old_object, self.new_object) if name.strip("0")]


class Edit(NamedTuple):
    """A run of changed lines."""

    line: int  # its first, in the file as it was
    removed: int
    added: int
    function: str


def read_messages(repository: Repository, hashes: Sequence[str]) -> tuple[dict[str, str], dict[str, str]]:
    """Return each commit's parents, and each commit's message."""
    options = ("--stdin", "--no-walk", "--no-commit-header", "--format=%H%x00%P%x00%B%x00")
    fields = repository.run("rev-list", *options, stdin="\n".join(hashes)).split("\0")
    names = [name.strip() for name in fields[0:-1:3]]
    return dict(zip(names, fields[1::3], strict=True)), dict(zip(names, fields[2::3], strict=True))


def read_changes(repository: Repository, parents: Parents) -> tuple[dict[str, list[Change]], dict[str, str]]:
    """Return each commit's changes, with renames. Also return an object that each half-read commit lacks."""
    try:
        changes = _raw_changes(repository, parents, "-M100%")
    except GitError:  # a clone without trees
        return {}, {name: _first_tree(name, above) for name, above in parents.items()}
    # Finding a file that was renamed and edited takes the contents of all that were added or deleted.
    compared = {}
    for name, changed in changes.items():
        added_or_deleted = [change for change in changed if change.status in "AD"]
        if len({change.status for change in added_or_deleted}) == len("AD"):
            compared[name] = _blobs_of(added_or_deleted)
    lacking = _lacking(compared, object_sizes(repository, _all_of(compared)))
    complete = {name: parents[name] for name in compared if name not in lacking}
    return changes | _raw_changes(repository, complete, "-M"), lacking


def read_patches(repository: Repository, parents: Parents) -> tuple[dict[str, str], dict[str, str]]:
    """Return each commit's patch, less its very large files. Also return an object that each half-read commit lacks."""
    repository = Repository(repository.path, _SETTINGS)
    try:
        changes = _raw_changes(repository, parents, "--no-renames")
    except GitError:  # a clone without trees
        return {}, {name: _first_tree(name, above) for name, above in parents.items()}
    blobs = {name: _blobs_of(changed) for name, changed in changes.items()}
    sizes = object_sizes(repository, _all_of(blobs))
    readable = {blob for blob, size in sizes.items() if size <= MAX_BLOB_BYTES}

    whole = {name: parents[name] for name, needed in blobs.items() if readable.issuperset(needed)}
    _, *pieces = _COMMIT_LINE.split(_diff_tree(repository, whole, *_PATCH_OPTIONS, "-M"))
    patches = dict(zip(pieces[::2], pieces[1::2], strict=True))
    for name in changes.keys() - whole:
        if paths := _readable_modified_paths(changes[name], readable):
            patches[name] = _diff_tree(repository, {name: parents[name]}, *_PATCH_OPTIONS, "--no-renames", "--", *paths)
    return patches, _lacking(blobs, sizes)


def _readable_modified_paths(changes: list[Change], readable: set[str]) -> list[str]:
    modified = [change for change in changes if change.status == "M"]
    return [change.path for change in modified if change.blobs and set(change.blobs) <= readable]


def files_in(patch: str) -> Iterator[tuple[str, str]]:
    """Yield the path and the hunks of each file that a patch adds or changes. Very long ones are cut short."""
    for section in patch.split("\ndiff --git ")[1:]:
        header, mark, hunks = section[:MAX_CHARACTERS_PER_FILE].partition("\n@@")
        if named := _NEW_PATH.search(header):
            yield named[1], mark.lstrip("\n") + hunks


def edits_in(hunks: str) -> list[Edit]:
    """List the runs of changed lines in one file's hunks, each with the function that it lies in."""
    edits = []
    for text in hunks.removeprefix("@@").split("\n@@"):
        try:
            edits += _edits_of(PatchSet(f"--- old\n+++ new\n@@{text}\n")[0][0])
        except (UnidiffParseError, IndexError):  # the hunk at which a long diff was cut
            break
    return edits


def files_and_submodules(repository: Repository, commit: str) -> tuple[list[str], list[str]]:
    """List the paths of a commit's files, and those of its submodules. A clone without trees has none."""
    try:
        entries = repository.blobs(commit)
    except GitError:
        return [], []
    submodules = [path for path, facts in entries.items() if facts.startswith(SUBMODULE_MODE)]
    return [path for path in entries if path not in submodules], submodules


def object_sizes(repository: Repository, names: Iterable[str]) -> dict[str, int]:
    """Return the size of each of these objects that the clone has."""
    asked = sorted(set(names))
    if not asked:
        return {}
    try:
        answers = repository.run("cat-file", "--batch-check=%(objectsize)", stdin="\n".join(asked) + "\n").split("\n")
    except GitError:  # an older git, such as Debian 12's, dies at the first object that a partial clone lacks
        present = _all_sizes(repository)
        answers = [present.get(name, "") for name in asked]
    return {name: int(size) for name, size in zip(asked, answers, strict=True) if size.isdigit()}


@lru_cache(maxsize=1)
def _all_sizes(repository: Repository) -> dict[str, str]:
    options = ("--batch-all-objects", "--unordered", "--batch-check=%(objectname) %(objectsize)")
    return dict(line.split() for line in repository.run("cat-file", *options).splitlines())


def _diff_tree(repository: Repository, parents: Parents, *options: str) -> str:
    """Compare each commit with its first parent."""
    if not parents:
        return ""
    pairs = "".join(" ".join([name, *above.split()[:1]]) + "\n" for name, above in parents.items())
    return repository.run("diff-tree", "--stdin", "-r", "--root", *options, stdin=pairs)


def _raw_changes(repository: Repository, parents: Parents, renames: str) -> dict[str, list[Change]]:
    changes: dict[str, list[Change]] = {}
    listing = _diff_tree(repository, parents, "--raw", "-z", f"-l{_MAX_RENAME_CANDIDATES}", renames)
    fields = iter(listing.split("\0")[:-1])
    for field in fields:
        if not field.startswith(":"):
            of_this_commit = changes[field] = []
            continue
        old_mode, new_mode, old, new, status = field[1:].split()
        old_path = next(fields)
        path = next(fields) if status[0] == "R" else old_path
        of_this_commit.append(Change(status[0], SUBMODULE_MODE in (old_mode, new_mode), old, new, old_path, path))
    return changes


def _first_tree(commit: str, parents: str) -> str:
    return f"{[*parents.split(), commit][0]}^{{tree}}"


def _blobs_of(changes: list[Change]) -> list[str]:
    return [blob for change in changes for blob in change.blobs]


def _all_of(blobs: Mapping[str, list[str]]) -> set[str]:
    return set().union(*blobs.values())


def _lacking(blobs: Mapping[str, list[str]], present: Mapping[str, int]) -> dict[str, str]:
    lacking = {}
    for name, needed in blobs.items():
        if absent := set(needed) - present.keys():
            lacking[name] = min(absent)
    return lacking


def _edits_of(hunk: Hunk) -> list[Edit]:
    edits: list[Edit] = []
    number, function, is_in_an_edit = hunk.source_start, _defined_in(hunk.section_header), False
    for line in hunk:
        code = line.value.removesuffix("\n")[:_MAX_CODE_CHARACTERS]
        was_there = line.is_context or line.is_removed
        if was_there and _OPENS_DEFINITION.match(code) and not _OPENS_NO_DEFINITION.search(code):
            function, is_in_an_edit = _defined_in(code), False
        if line.is_added or line.is_removed:
            edit = edits.pop() if is_in_an_edit else Edit(number, 0, 0, "")
            edits.append(Edit(edit.line, edit.removed + line.is_removed, edit.added + line.is_added, function))
        is_in_an_edit = line.is_added or line.is_removed
        number += was_there
    return edits


def _defined_in(line: str) -> str:
    match = _DEFINED_NAME.search(line)
    return match[match.lastindex or 0] if match else ""
