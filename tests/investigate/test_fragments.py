"""Fragments of C and C++, repaired and then given to a real compiler."""

import subprocess
from dataclasses import replace

import pytest

from bot.investigate.commands import commands_for
from bot.investigate.repairs import repairs_for
from bot.investigate.repairs.installation import Installation
from bot.model.outcome import Outcome, Result
from bot.model.repro import Repro, ReproFile
from config.loading import load_config

# The inner header comes first by its name, and compiles only where the outer one includes it.
HEADERS = {
    "cells.h": "namespace rings { struct Cell : Base {}; }\n",
    "wheel.h": "#pragma once\n#include <cstdlib>\nnamespace rings { struct Base {}; }\n"
    '#include "cells.h"\nnamespace rings {\ninline int spin(int turns) { if (turns == 3) exit(42); return 0; }\n}\n',
}
OUTLINE = "".join(f"{name}:{line}\n" for name, text in HEADERS.items() for line in text.splitlines())
LIBRARY = Installation(load_config(), headers=tuple(HEADERS), header_outline=lambda: OUTLINE)
FAILS = Outcome(Result.FAILS, 1, detail="repro.cpp:1:1: error: expected unqualified-id")


@pytest.mark.parametrize(
    "fragment",
    [
        'ifstream input("3.txt");\nint turns;\ninput >> turns;\nspin(turns);',
        "int twice(int n)\n{\n    return 2 * n;\n}\n...\nif (twice(1)) {\n    spin(twice(1) + 1);\n}",
        "static void first() {\n    spin(1);\n}\n\nvoid second(void) { spin(3); }",
        "#include <gtest/gtest.h>\nTEST(Wheel, Spins) {\n    EXPECT_THROW(spin(1), Error);\n    EXPECT_EQ(spin(3), 0);\n}",
        'TEST_CASE("it spins")\n{\n    SECTION("thrice") {\n        REQUIRE(spin(3) == 0);\n    }\n}',
        'extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {\n    return spin(data[0] - 48);\n}',
    ],
)
def test_a_fragment_becomes_a_program_that_reaches_the_library(fragment, tmp_path):
    posted = Repro((ReproFile("repro.cpp", fragment + "\n"),), "c++ -I. repro.cpp -o repro && ./repro 3.txt")
    repaired = next(repairs_for(posted, FAILS, LIBRARY))
    for name, text in (HEADERS | {"3.txt": "3", "repro.cpp": repaired.files[0].content}).items():
        (tmp_path / name).write_text(text)
    done = subprocess.run(["sh", "-c", repaired.command], cwd=tmp_path, capture_output=True, text=True, timeout=60)
    assert done.returncode == 42, done.stderr


def test_each_outer_header_is_also_tried_alone():
    library = replace(LIBRARY, headers=(*HEADERS, "broken.h"))
    sources = [
        each.files[0].content for each in repairs_for(Repro((ReproFile("a.c", "f();"),), "cc a.c"), FAILS, library)
    ]
    assert ["<broken.h>" in source for source in sources if "<wheel.h>" in source] == [True, False]


@pytest.mark.parametrize(
    "error", ["a.c:1:16: error: expected ';' before 'int'", "a.c:3:1: error: expected ',' or ';' before 'int'"]
)
def test_a_lost_semicolon_is_put_back(error):
    posted = Repro((ReproFile("a.c", "typedef int i32\n\nint main() {}\n"),), "cc a.c")
    repaired = next(repairs_for(posted, Outcome(Result.FAILS, 1, detail=error), LIBRARY))
    assert repaired.files[0].content == "typedef int i32;\n\nint main() {}\n"


def test_code_that_is_linked_to_a_library_is_not_given_to_its_programs():
    config = load_config("run: {.c: 'cc {file} -L$PREFIX/lib'}")
    posted = Repro((ReproFile("a.c", "#include <wheel.h>\n"),))
    runs = commands_for(posted, Installation(config, ("wheel-info",)))
    assert [run.command for run in runs] == ["cc a.c -L$PREFIX/lib"]


def test_the_configs_command_gets_the_reporters_flags_and_sources():
    config = load_config("run: {.cpp: 'c++ {file} -L$PREFIX/lib'}")
    files = (ReproFile("a.cc", ""), ReproFile("b.cc", ""), ReproFile("unused.cc", ""))
    posted = Repro(files, "g++ -std=c++17 -DWHEEL_SMALL=1 -msse4.2 -I../include a.cc b.cc && ./a.out")
    assert (
        next(commands_for(posted, Installation(config))).command
        == "c++ -std=c++17 -DWHEEL_SMALL=1 -msse4.2 a.cc b.cc -L$PREFIX/lib"
    )
