"""Makes a repro smaller while it keeps the same crash."""

import hashlib
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial

from bot.investigate.cuts import Keep, cut_flags, cut_lines, cut_long_lines, cut_tokens, drop_chunks, without_argument
from bot.model.repro import Repro


def reduce(
    repro: Repro,
    still_crashes: Callable[[Repro], bool],
    *,
    seconds: float,
    improved: Callable[[Repro], None] = lambda _: None,
) -> Repro:
    """The smallest repro that `still_crashes` accepted. No test starts after `seconds`; `improved` hears each gain."""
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
        """Coarse cuts are repeated until they gain nothing; only then is time spent on tokens."""
        while True:
            start = self.best
            self._drop_files()
            if self.best.command:
                cut_flags(self.best.command, lambda command: self._offer(replace(self.best, command=command)))
            self._cut_files(cut_lines)
            for finer in (cut_long_lines, cut_tokens):
                if self.best is start:
                    self._cut_files(finer)
            if self.best is start:
                return

    def _drop_files(self) -> None:
        for name in drop_chunks([file.name for file in self.best.files], self._keep_files):
            others = tuple(file for file in self.best.files if file.name != name)
            command = self.best.command and without_argument(self.best.command, name)
            self._offer(replace(self.best, files=others, command=command))

    def _keep_files(self, names: list[str]) -> bool:
        return self._offer(replace(self.best, files=tuple(file for file in self.best.files if file.name in names)))

    def _cut_files(self, cut: Callable[[str, Keep], None]) -> None:
        for file in sorted(self.best.files, key=lambda file: -len(file.content)):
            cut(file.content, partial(self._keep_content, file.name))

    def _keep_content(self, name: str, content: str) -> bool:
        files = tuple(replace(file, content=content) if file.name == name else file for file in self.best.files)
        return self._offer(replace(self.best, files=files))

    def _offer(self, repro: Repro) -> bool:
        if time.monotonic() >= self._deadline:
            raise _OutOfTimeError
        digest = hashlib.sha256(ascii((repro.command, repro.files)).encode()).digest()
        if _size(repro) >= _size(self.best) or digest in self._tried:
            return False
        self._tried.add(digest)
        if not self._still_crashes(repro):
            return False
        self.best = repro
        self._improved(repro)
        return True
