"""The test that a diff adds. Changes to the project's own source are no repro."""

import re
from collections.abc import Iterator, Sequence

from bot.report.crash.symbols import base_name
from bot.report.repro.languages import ending_of
from bot.report.repro.model import Snippet

HEADER = re.compile(r"diff --git |--- (?:a/|/dev/null)")
LINE = re.compile(r"[ +\\-]|@@ |diff --git |index \w+\.\.|(?:new|deleted) file mode|$")
_TEST = re.compile(r"(?:^|/)(?:tests?|testsuite|testdata|examples?)/|(?:^|/)(?:test_|repro)|_test\.")


def added_files(lines: Sequence[str], start: int) -> Iterator[Snippet]:
    added: dict[str, list[str]] = {}
    new: set[str] = set()
    path = previous = ""
    for line in lines:
        if line.startswith("+++ "):
            path = line[4:].partition("\t")[0].strip().removeprefix("b/")
            added[path] = []
            if previous.startswith("--- /dev/null"):
                new.add(path)
        elif path and (line.startswith("+") or (line.startswith(" ") and "RUN:" in line)):
            added[path].append(line[1:])
        previous = line
    for path, content in added.items():
        if content and (_TEST.search(path) or (path in new and "/" not in path)):
            text = re.sub(r"\A\s*// ----- *\n", "", "\n".join(content)).strip("\n")
            yield Snippet(text + "\n", ending_of(path), base_name(path), line=start, certain=True)
