"""A small C project with planted bugs: `tally` adds up the numbers in a file, one to a line."""

from dataclasses import dataclass

from tests.support.repos import Repo

CONFIG = """\
builds:
  - source: mkdir -p $PREFIX/bin && cc -g -O0 $CFLAGS tally.c -o $PREFIX/bin/tally
programs: [tally]
limits: {seconds: 20}
"""

_PROGRAM = """\
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int parse_weight(const char *line) {
    const char *colon = strchr(line, ':');
    %(guard)s
    return atoi(colon + 1);
}

static void read_header(const char *line) {
    %(header)s
}

int main(int argc, char **argv) {
    char line[200];
    int total = 0;
    FILE *input = fopen(argv[argc - 1], "r");
    if (!input) { fprintf(stderr, "error: no such file\\n"); return 1; }
    read_header(argv[argc - 1]);
    while (fgets(line, sizeof line, input))
        total += line[0] == 'w' ? parse_weight(line) : atoi(line);
    fclose(input);
    printf("%%d\\n", total);
    return 0;
}
"""
SOUND = _PROGRAM % {"guard": "if (!colon) return 0;", "header": ""}
CRASHING = _PROGRAM % {"guard": "if (*colon != ':') return 0;", "header": ""}  # on a `w` line without a colon
REFUSING = _PROGRAM % {
    "guard": 'if (!colon) { fputs("error: a weight needs a colon\\n", stderr); exit(1); }',
    "header": "",
}
LEAKING = _PROGRAM % {"guard": "if (!colon) return strdup(line) == 0;", "header": ""}
CRASHING_ELSEWHERE = _PROGRAM % {"guard": "if (!colon) return 0;", "header": "*(volatile int *)0 = 1;"}
BROKEN = CRASHING + "this does not compile\n"

TITLE = "tally segfaults on a weight without a value"
TRACE = """\
```
Program received signal SIGSEGV, Segmentation fault.
#0  0x00005555555551d5 in parse_weight (line=0x7fffffffdd00 "weight\\n") at tally.c:7
#1  0x00005555555552a1 in main (argc=2, argv=0x7fffffffdef8) at tally.c:22
```
"""


def issue_body(commit=None, *, trace=True, lines="1\nweight\n2\n"):
    revision = f"I built commit {commit} on Linux.\n\n" if commit else ""
    repro = (
        f"`numbers.txt`:\n\n```\n{lines}```\n\n```console\n$ tally numbers.txt\nSegmentation fault (core dumped)\n```\n"
    )
    return revision + repro + ("\n" + TRACE if trace else "")


@dataclass
class Tally:
    repo: Repo
    good: str  # before the bug
    cause: str
    reported: str  # has the bug
    fix: str | None


def tally_project(path, *, fixed=True, config=CONFIG):
    """good, cause, reported, [a later commit, fix, newest]. The config is committed."""
    repo = Repo(path)
    good = repo.commit("Add tally", {"tally.c": SOUND, ".github/crashbot.yml": config})
    cause = repo.commit("Tidy the colon check (#7)", {"tally.c": CRASHING})
    reported = repo.commit("Describe the format", {"README": "One number to a line.\n"})
    fix = None
    if fixed:
        repo.commit("Add a licence", {"LICENCE": "Free to use.\n"})
        fix = repo.commit("Fix the segfault in parse_weight when a weight has no value (#9)", {"tally.c": SOUND})
        repo.commit("Describe weights", {"README": "One number, or weight:N, to a line.\n"})
    return Tally(repo, good, cause, reported, fix)
