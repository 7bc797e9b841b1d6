"""Makes a repro smaller while it keeps the same crash."""

import hashlib
import json
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial

from bot.investigate.cuts.flags import cut_flags, without_argument
from bot.investigate.cuts.syntax_tree import breaks_grammar, cut_syntax_tree
from bot.investigate.cuts.text import Keep, cut_blocks, cut_lines, cut_long_lines, cut_tokens, drop_chunks
from bot.investigate.cuts.words import shorten_words, squeeze_spaces
from bot.investigate.repairs.editing import files_ending_in
from bot.model.repro import Repro, ReproFile

_Cut = Callable[[str, Keep], None]


def reduce(
    repro: Repro,
    still_crashes: Callable[[Repro], bool],
    *,
    seconds: float,
    improved: Callable[[Repro], None] = lambda _: None,
) -> Repro:
    """Return the smallest repro that `still_crashes` accepted. No test starts after `seconds`.

    `improved` hears of each gain.
    """
    reduction = _Reduction(repro, still_crashes, time.monotonic() + seconds, improved)
    with suppress(_OutOfTimeError):
        reduction.run()
    return reduction.best


def _size(repro: Repro) -> int:
    return len(repro.command or "") + sum(len(file.content) + 1 for file in repro.files)


class _OutOfTimeError(Exception):
    pass


class _Reduction:
    def __init__(
        self, repro: Repro, still_crashes: Callable[[Repro], bool], deadline: float, improved: Callable[[Repro], None]
    ) -> None:
        self.best = repro
        self._still_crashes, self._deadline, self._improved = still_crashes, deadline, improved
        self._tried: set[bytes] = set()

    def run(self) -> None:
        """Repeat all cuts until none gains anything."""
        start = None
        while self.best is not start:
            start = self.best
            self._drop_files()
            if self.best.command:
                cut_flags(self.best.command, lambda command: self._offer(replace(self.best, command=command)))
            for file in sorted(files_ending_in(self.best, ""), key=lambda file: -len(file.content)):
                self._cut_file(file.name)

    def _cut_file(self, name: str) -> None:
        """Make each cut in turn, the coarse ones first, since they gain the most for a run."""
        by_structure: list[_Cut] = [partial(cut_syntax_tree, name)]
        if breaks_grammar(self._file(name)) is not False:  # we have no grammar for it, or it does not keep to that
            by_structure.append(cut_blocks)
        for cut in (cut_lines, *by_structure, cut_long_lines, squeeze_spaces, shorten_words, cut_tokens):
            cut(self._file(name).content, partial(self._keep_content, name))

    def _file(self, name: str) -> ReproFile:
        return next(file for file in self.best.files if file.name == name)

    def _drop_files(self) -> None:
        for name in drop_chunks([file.name for file in self.best.files], self._keep_files):
            others = tuple(file for file in self.best.files if file.name != name)
            command = self.best.command and without_argument(self.best.command, name)
            self._offer(replace(self.best, files=others, command=command))

    def _keep_files(self, names: list[str]) -> bool:
        return self._offer(replace(self.best, files=tuple(file for file in self.best.files if file.name in names)))

    def _keep_content(self, name: str, content: str) -> bool:
        self._check_the_time()
        old, new = self._file(name), ReproFile(name, content)
        if breaks_grammar(old) is False and breaks_grammar(new):
            return False  # it is not worth a run
        files = list(self.best.files)
        files[files.index(old)] = new
        return self._offer(replace(self.best, files=tuple(files)))

    def _check_the_time(self) -> None:
        if time.monotonic() >= self._deadline:
            raise _OutOfTimeError

    def _offer(self, repro: Repro) -> bool:
        """Take a repro as the best if it is smaller, new and still crashes. Tell whether it was taken."""
        self._check_the_time()
        digest = hashlib.sha256(
            json.dumps([repro.command, [[file.name, file.content] for file in repro.files]]).encode()
        ).digest()
        if _size(repro) >= _size(self.best) or digest in self._tried:
            return False
        self._tried.add(digest)
        if not self._still_crashes(repro):
            return False
        self.best = repro
        self._improved(repro)
        return True
