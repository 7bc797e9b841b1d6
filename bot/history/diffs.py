"""Reads what is costly to know of a commit: the lines and functions that it changes."""

import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from bot.git.process import GitError
from bot.git.repository import Repository
from bot.history.commits import Commit, diff_tree, object_sizes, read_changes
from bot.history.words import terms_of, terms_of_prose

MAX_FILES = 60  # a commit that changes more is judged by its message and paths
MAX_BLOB_BYTES = 1_000_000
MAX_CHARACTERS_PER_FILE = 40_000

# A line that opens a function or a class, in the syntax that both git and Python read.
_NO_DEFINITION = r"^[ \t]*(return|else|if|for|while|switch|case|new|throw|raise|assert|with|yield|elif|await)[ (]|;$"
_DEFINITION = (
    r"^[ \t]*((pub|pub\(crate\)|async|unsafe|export) )*(def|fn|func|function|class|struct|impl) .*"
    r"|^[A-Za-z_][^=(]*\(.*"
    r"|^ {1,4}[A-Za-z_][A-Za-z0-9_:<>,*& ]*[A-Za-z0-9_>][ *&]+[A-Za-z_][A-Za-z0-9_]*\(.*"
)
_SETTINGS = {
    "core.attributesFile": str(Path(__file__).with_name("functions.gitattributes")),
    "diff.functions.xfuncname": f"!{_NO_DEFINITION}\n({_DEFINITION})".replace(r"\t", "\t"),
}
_HUNK = re.compile(r"@@ -(\d+)\S* \S+ @@ ?(.*)")
_DEFINED = re.compile(r"\b(?:class|struct|impl) +(\w+)|(\w+)\s*(?:<[^()]*>)?\((?<!func \()|(\w+)$")
_TEST = re.compile(r"(?:^|[/_.-])(?:unit)?test(?:s|ing|data|suite)?[/_.-]|[a-z]Tests?\.", re.IGNORECASE)
_PATCH = ("--patch", "--no-ext-diff", "--no-textconv", "--no-prefix", "--ignore-submodules")


class Edit(NamedTuple):
    """A run of changed lines."""

    line: int  # its first, in the file as it was
    removed: int
    added: int
    function: str


class Diff(NamedTuple):
    """A row of the index."""

    hash: str
    lacks: str  # as in Commit
    message_terms: str
    changed_terms: str
    context_terms: str
    test_terms: str  # of lines added to tests
    lines: int  # changed, outside tests
    edits: str  # JSON: each path's list of Edit

    def edits_by_path(self) -> dict[str, list[Edit]]:
        return {path: [Edit(*edit) for edit in edits] for path, edits in json.loads(self.edits).items()}


def is_test(path: str) -> bool:
    return bool(_TEST.search(path))


def read_diffs(repository: Repository, commits: Sequence[Commit]) -> list[Diff]:
    """Files that are too large, or that the clone lacks, are left out."""
    repository = Repository(repository.path, _SETTINGS)
    parents = {commit.hash: commit.parents for commit in commits if 0 < commit.files <= MAX_FILES}
    try:
        changes = read_changes(repository, parents, "--no-renames")
    except GitError:  # a clone without trees
        return [_diff(commit, f"{commit.hash}~^{{tree}}", "") for commit in commits]
    blobs = {name: [blob for change in changed for blob in change.blobs] for name, changed in changes.items()}
    sizes = object_sizes(repository, (blob for needed in blobs.values() for blob in needed))
    readable = {blob for blob, size in sizes.items() if size <= MAX_BLOB_BYTES}

    whole = {name: parents[name] for name, needed in blobs.items() if readable.issuperset(needed)}
    _, *pieces = re.split(r"(?m)^([0-9a-f]{40,64})$", diff_tree(repository, whole, *_PATCH, "-M"))
    patches = dict(zip(pieces[::2], pieces[1::2], strict=True))
    for name in changes.keys() - whole:
        if paths := [c.path for c in changes[name] if c.status == "M" and c.blobs and readable.issuperset(c.blobs)]:
            patches[name] = diff_tree(repository, {name: parents[name]}, *_PATCH, "--no-renames", "--", *paths)
    lacking = {name: blob for name, needed in blobs.items() for blob in needed if blob not in sizes}
    return [_diff(commit, lacking.get(commit.hash, commit.lacks), patches.get(commit.hash, "")) for commit in commits]


def _diff(commit: Commit, lacks: str, patch: str) -> Diff:
    changed, context, tests, edits = [], [], [], {}
    for section in patch.split("\ndiff --git ")[1:]:
        header, _, hunks = section[:MAX_CHARACTERS_PER_FILE].partition("\n@@")
        if not (named := re.search(r"^\+\+\+ (?!/dev/null)(.*?)\t?$", header, re.MULTILINE)):
            continue
        lines = f"@@{hunks}".split("\n")
        edits[named[1]] = _edits(lines)
        if is_test(named[1]):
            tests += [line for line in lines if line.startswith("+")]
        else:
            changed += [line for line in lines if line.startswith(("+", "-"))]
            context += [line for line in lines if line.startswith((" ", "@"))]
    return Diff(
        commit.hash,
        lacks,
        message_terms=" ".join(terms_of_prose(commit.body)),
        changed_terms=" ".join(terms_of("\n".join(changed))),
        context_terms=" ".join(terms_of("\n".join(context))),
        test_terms=" ".join(terms_of("\n".join(tests))),
        lines=len(changed),
        edits=json.dumps(edits, separators=(",", ":")),
    )


def _edits(lines: list[str]) -> list[Edit]:
    edits: list[Edit] = []
    number, function, in_edit = 0, "", False
    for line in lines:
        mark, code = line[:1], line[1:300]
        if mark == "@" and (hunk := _HUNK.match(line)):
            number, function, in_edit = int(hunk[1]), _defined_in(hunk[2]), False
            continue
        if mark in (" ", "-") and re.match(_DEFINITION, code) and not re.search(_NO_DEFINITION, code):
            function, in_edit = _defined_in(code), False
        if mark in ("+", "-"):
            first, removed, added, _ = edits.pop() if in_edit else Edit(number, 0, 0, "")
            edits.append(Edit(first, removed + (mark == "-"), added + (mark == "+"), function))
        in_edit = mark in ("+", "-")
        number += mark in (" ", "-")
    return edits


def _defined_in(line: str) -> str:
    match = _DEFINED.search(line)
    return match[match.lastindex or 0] if match else ""
