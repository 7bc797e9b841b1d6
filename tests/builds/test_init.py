import subprocess
from pathlib import Path

import pytest
import yaml

from bot.builds.build_log import first_error
from bot.builds.proposing.build_systems import drafts_for, propose
from bot.builds.proposing.draft import Draft
from bot.builds.proposing.mending import known_mends, mend
from config.errors import InputError
from config.loading import load_config
from config.schema import RepoConfig
from tests.support.projects import CRASHING, TITLE, issue_body, tally_project
from tests.support.repos import Repo

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.mark.parametrize(
    ("example", "tools", "endings"),
    [
        ("cmake-library", ("cmake", "ninja"), [".c", ".cpp"]),
        ("rust-crate", ("rust",), [".rs"]),
        ("go-module", ("go",), [".go"]),
        ("python-extension", (), []),
    ],
)
def test_each_kind_of_checkout_gets_a_valid_config(example, tools, endings):
    config = RepoConfig.model_validate(propose(EXAMPLES / example))
    assert (config.tools, list(config.run)) == (tools, endings)


def test_a_pyproject_that_only_sets_up_tools_does_not_make_a_python_package(tmp_path):
    (tmp_path / "pyproject.toml").write_text("[tool.black]\nline-length = 99\n")
    with pytest.raises(InputError):
        propose(tmp_path)
    (tmp_path / "meson.build").touch()
    assert propose(tmp_path)["tools"] == ["meson", "ninja"]


def test_the_proposed_config_reproduces_a_crash_and_never_replaces_one(crashbot, tmp_path):
    tally = tally_project(tmp_path, fixed=False)
    makefile = "install:\n\tmkdir -p $(PREFIX)/bin && cc -g tally.c -o $(PREFIX)/bin/tally\n"
    commit = tally.repo.commit("Add a Makefile", {"Makefile": makefile, ".github/crashbot.yml": None})
    (tmp_path / "issue.md").write_text(f"{TITLE}\n\n{issue_body(commit)}")

    assert crashbot("init", "--write", cwd=tmp_path).returncode == 0
    assert load_config((tmp_path / ".github/crashbot.yml").read_text()).builds
    assert crashbot("triage", "issue.md", "--git", ".", "--json", cwd=tmp_path).json["verdict"] == "reproduced"
    assert crashbot("init", "--write", cwd=tmp_path).returncode == 2


INTERPRETER = """\
#include <stdio.h>
#include "lib/words.h"
int level;
int main(int count, char **words) {
    FILE *input = count > 1 ? fopen(words[1], "r") : NULL;
    return !input || fgetc(input) != FIRST_LETTER;
}
"""


def test_a_proved_config_has_what_was_built_and_what_the_build_needed(crashbot, tmp_path):
    library, repo = Repo(tmp_path / "words"), Repo(tmp_path / "quill")
    pinned = library.commit("Start", {"words.h": "#define FIRST_LETTER 's'\n"})
    makefile = "CFLAGS = -O2 -DNDEBUG\nall: out/qsh\n\tcc -x c check.txt -o unit-test\n"
    makefile += "out/qsh:\n\tmkdir -p out && cc $(CFLAGS) *.c -o $@\n"
    modules = '[submodule "a"]\npath = lib\nurl = ../words\n[submodule "b"]\npath = corpus\nurl = ../absent\n'
    files = {"Makefile": makefile, "main.c": INTERPRETER, "old.c": "int level;", ".gitmodules": modules}
    files |= {"check.txt": "int main() {}", "tests/a.quill": "say 1", "tests/run.py": "import os"}
    repo.commit("Start", files, day="2022-01-01")
    repo.move_submodule("corpus", pinned, "Add a corpus")
    old = repo.move_submodule("lib", pinned, "Add the library")
    checked = "#if defined NDEBUG || defined __OPTIMIZE__\n#error not a debug build\n#endif\n"
    repo.commit("Drop the second definition", {"old.c": checked}, day="2024-01-01", tag="quill-1_2")

    done = crashbot("init", repo.path, "--build", "--write", "--extras", stdin=subprocess.DEVNULL)

    assert done.returncode == 0, done.stderr
    text = (repo.path / ".github/crashbot.yml").read_text()
    config = load_config(text)
    assert (config.programs, config.run, config.tags) == (("qsh",), {".quill": "qsh {file}"}, ("quill-{version}",))
    current, earlier = config.builds
    assert current.submodules == ("lib",) and current.since == earlier.until == "2024-01-01"
    # AddressSanitizer doesn't watch common variables, so only the commits that need the flag get it.
    assert "-fcommon" in earlier.compiler_flags and "-fcommon" not in current.compiler_flags
    assert f"as far back as {old[:10]} (2022-01-01)" in text and "asan" in config.variants
    assert yaml.safe_load((repo.path / ".github/ISSUE_TEMPLATE/crash.yml").read_text())["name"] == "Crash"
    assert (repo.path / ".github/workflows/crashbot.yml").read_text() == (
        EXAMPLES / "workflows/crashbot.yml"
    ).read_text()


def test_commits_from_before_the_build_file_get_a_recipe_of_their_own(crashbot, tmp_path):
    tally = tally_project(tmp_path, fixed=False)
    old = tally.repo.commit("Add a script", {"build.sh": "cc tally.c -o tally\n", ".github/crashbot.yml": None})
    added = tally.repo.commit("Move to Make", {"build.sh": None, "Makefile": "tally: tally.c\n"})
    (tmp_path / "issue.md").write_text(f"{TITLE}\n\n{issue_body(old)}")

    assert crashbot("init", "--build", "--write", cwd=tmp_path, stdin=subprocess.DEVNULL).returncode == 0

    current, earlier = load_config((tmp_path / ".github/crashbot.yml").read_text()).builds
    assert (current.since, earlier.until) == (added, added) and "build.sh" in earlier.source
    found = crashbot("triage", "issue.md", "--git", ".", "--json", cwd=tmp_path).json
    assert (found["verdict"], found["reported"]["revision"], found["newest"]["outcome"]) == (
        "reproduced",
        old,
        "same-crash",
    )


def project_whose_program_moved(path):
    """Returns the repository, a crashing commit of six years before its tip, and the commit that moved the program."""
    repo = Repo(path)

    def makefile(folder, comment=""):
        return {"Makefile": f"{comment}all:\n\tmkdir -p {folder} && cc tally.c -o {folder}/tally\n"}

    old = repo.commit("Start", makefile("obj") | {"tally.c": CRASHING}, day="2020-02-01")
    repo.commit("Explain the Makefile", makefile("obj", "# Builds it.\n"), day="2023-03-01")
    moved = repo.commit("Move the program", makefile("out"), day="2023-04-01")
    repo.commit("Explain it again", makefile("out", "# Builds it.\n"), day="2023-05-01")
    repo.commit("Add a note", {"NOTES": "a"}, day="2023-09-01")
    repo.commit("Add to the note", {"NOTES": "b"}, day="2026-02-01")
    return repo, old, moved


def test_a_change_of_the_build_years_ago_is_found_and_the_commits_before_it_get_a_recipe(crashbot, tmp_path):
    _, old, moved = project_whose_program_moved(tmp_path)
    (tmp_path / "issue.md").write_text(f"{TITLE}\n\n{issue_body(old)}")

    assert crashbot("init", "--build", "--write", cwd=tmp_path, stdin=subprocess.DEVNULL).returncode == 0

    current, earlier = load_config((tmp_path / ".github/crashbot.yml").read_text()).builds
    assert (current.since, earlier.since, earlier.until) == (moved, None, moved)
    found = crashbot("triage", "issue.md", "--git", ".", "--json", cwd=tmp_path).json
    assert (found["verdict"], found["reported"]["revision"]) == ("reproduced", old)


def test_a_commit_that_the_debug_flags_break_is_built_with_the_fallback_flags(crashbot, tmp_path):
    repo = Repo(tmp_path)
    only_in_release = "#ifndef NDEBUG\n#error the assertions have rotted\n#endif\n"
    makefile = "CFLAGS = -DNDEBUG\ntally: tally.c\n"
    broken = repo.commit("Start", {"Makefile": makefile, "tally.c": CRASHING + only_in_release})
    repo.commit("Mend the assertions", {"tally.c": CRASHING})
    (tmp_path / "issue.md").write_text(f"{TITLE}\n\n{issue_body(broken)}")

    assert crashbot("init", "--build", "--write", cwd=tmp_path, stdin=subprocess.DEVNULL).returncode == 0

    found = crashbot("triage", "issue.md", "--git", ".", "--json", cwd=tmp_path).json
    assert (found["verdict"], found["reported"]["revision"]) == ("reproduced", broken)
    assert "# If the build fails: export COMPILER_FLAGS='-g -w -fcommon'" in found["comment"]


def test_with_no_time_for_history_only_the_commit_of_a_year_ago_is_tried(crashbot, tmp_path):
    project_whose_program_moved(tmp_path)
    done = crashbot("init", "--build", "--history-minutes", "0", cwd=tmp_path, stdin=subprocess.DEVNULL)
    assert len(load_config(done.stdout).builds) == 1
    assert "(2023-09-01), at least" in done.stdout and "Older commits were not tried" in done.stdout


def test_a_checkout_that_cannot_be_built_gets_the_best_config_and_the_first_error(crashbot, tmp_path):
    Repo(tmp_path).commit("Start", {"Makefile": "a: a.c\n", "a.c": "#include <made_up.h>\n"})
    done = crashbot("init", tmp_path, "--build", "--write", stdin=subprocess.DEVNULL)
    assert done.returncode == 1 and not (tmp_path / ".github").exists()
    assert load_config(done.stdout).builds and "made_up.h: No such file" in done.stderr and "--shell" in done.stderr


FRAGMENTS = {
    "go-module": [
        'fmt.Println("start")\nslot := ring.Slot(3, 0)',
        "package ring\n\nfunc TestEmpty(t *testing.T) {\n\tSlot(3, 0)\n}",
        "func TestEmpty(t *testing.T) {\n\tring.Slot(3, noSize())\n}",
        "ring.Slot(3, len(text)-2)\n```\n\nThe text is `a[`.\n\n```\n",
    ],
    "rust-crate": [
        'let size = "0".parse::<u32>()?;\nslot(3, size)',
        "let sizes: HashSet<u32> = HashSet::new();\nring::slot(3, sizes.len() as u32);",
        "#![no_main]\nuse libfuzzer_sys::fuzz_target;\nfuzz_target!(|text: &str| {\n"
        "    ring::slot(3, text.trim().parse().unwrap_or(1));\n});\n```\n\nThe input file:\n\n```\n0",
        "slot(3, NONE);",
        "fn empty() {\n    slot(3, 0);\n}",
        "use super::*;\n\n#[test]\nfn empty() {\n    slot(3, 0);\n}",
        "#[cfg(test)]\nmod tests {\n    #[test]\n    fn empty() {\n        slot(3, no_size());\n    }\n}",
        "ring::slot(3, text.len() as u32 - 2);\n```\n\nThe text is `a[`.\n\n```\n",
    ],
}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("example", "endings"),
    [("cmake-library", [".c", ".cpp"]), ("rust-crate", [".rs"]), ("go-module", [".go"]), ("python-extension", [])],
)
def test_each_example_is_reproduced_with_the_config_that_init_proves(crashbot, tmp_path, example, endings):
    folder, repo = EXAMPLES / example, Repo(tmp_path / "ring")
    files = {str(path.relative_to(folder)): path.read_text() for path in folder.rglob("*") if path.is_file()}
    if "go.mod" in files:
        repo.commit("Start before modules", {"ring.go": files["ring.go"]}, day="2024-06-01")
        files["test/data/data.go"] = "package main\n"  # it has no `main`, so it can't be installed
        files["ring_test.go"] = "package ring\n\nfunc noSize() int {\n\treturn 0\n}\n"
    if "Cargo.toml" in files:
        renamed = files["Cargo.toml"].replace('"ring"', '"wheel"')
        repo.commit("Start under another name", files | {"Cargo.toml": renamed}, day="2024-06-01")
        files["src/sizes.rs"] = "pub const NONE: u32 = 0;\n"
        files["src/lib.rs"] += (
            "pub mod sizes;\n#[cfg(test)]\nmod tests {\n    fn no_size() -> u32 {\n        0\n    }\n}\n"
        )
    repo.commit("Add the ring", files, day="2026-01-05")
    done = crashbot("init", repo.path, "--build", "--write", stdin=subprocess.DEVNULL)
    assert done.returncode == 0, done.stderr
    assert "It fails on" not in done.stderr
    assert list(load_config((repo.path / ".github/crashbot.yml").read_text()).run) == endings
    result = crashbot("triage", folder / "issue.md", "--git", repo.path, "--date", "2026-01-06", "--json").json
    assert result["verdict"] == "reproduced", result["comment"]
    whole = (folder / "issue.md").read_text()
    for fragment in FRAGMENTS.get(example, []):
        code = whole.split("```")[1].partition("\n")[2]
        (tmp_path / "issue.md").write_text(whole.replace(code, f"{fragment}\n"))
        result = crashbot("triage", tmp_path / "issue.md", "--git", repo.path, "--date", "2026-01-06", "--json").json
        assert result["verdict"] == "reproduced", result["comment"]


@pytest.mark.parametrize("rule", known_mends()["rules"], ids=lambda rule: rule["pattern"][:20])
def test_each_rule_mends_its_own_sample(rule):
    mended = mend(Draft("Make", ("make",), tools=("cmake",)), [rule["sample"]], [rule["sample"]], []).draft
    words = {*mended.tools, *mended.compiler_flags, mended.build[0]}
    assert words >= {*rule.get("add_tools", ()), *rule.get("add_flags", ()), *rule.get("first_lines", ())}
    assert words.isdisjoint([*rule.get("remove_tools", ()), *rule.get("remove_flags", ())])


@pytest.mark.parametrize(
    ("line", "change"),
    [
        ("a.c:1:10: fatal error: zlib.h: No such file or directory", "the library zlib"),
        ("/usr/bin/ld: cannot find -lpng: No such file or directory", "the library libpng"),
        ("  Could NOT find BISON (missing: BISON_EXECUTABLE)", "the tool bison"),
        ("make: rake: No such file or directory", "the tool ruby"),
        ("./configure: line 9: AX_LIB_RING: command not found", "the tool autoconf-archive"),
        ("Error: nasm is not installed.", "the tool nasm"),
        ("/bin/sh: 1: gperf: not found", "the tool gperf"),
        ("./configure: error: no PCRE library found", "the library pcre2"),
        ("ModuleNotFoundError: No module named 'Cython'", "the wheel cython"),
        ("configure: error: a newer libc is required, which you must go and get", None),
    ],
)
def test_what_is_missing_is_read_from_the_error(line, change):
    mended = mend(Draft("Make", ("make",)), [line], [line], [])
    assert (mended and mended.change) == change


def test_a_probe_for_an_optional_library_is_not_the_first_error(tmp_path):
    lines = ["-- Check for libbsd: not found", *["-- Looking for a header"] * 40, "CMake Error: m4 was not found"]
    (tmp_path / "log").write_text("\n".join(lines))
    assert first_error(tmp_path / "log")[-1] == lines[-1]


def test_of_a_cargo_workspace_only_the_main_crate_and_its_programs_are_built(tmp_path):
    (tmp_path / "Cargo.toml").write_text('[workspace]\nmembers = ["ring*", "examples/*"]\n')
    for folder, source in {"ring": "lib", "ring-cli": "main", "ring-py": "lib", "examples/hello": "main"}.items():
        (tmp_path / folder / "src").mkdir(parents=True)
        (tmp_path / folder / f"src/{source}.rs").touch()
        (tmp_path / folder / "Cargo.toml").write_text(f'[package]\nname = "{Path(folder).name}"\n')
    assert "cargo build -p ring -p ring-cli $CARGO_FLAGS " in propose(tmp_path)["builds"][0]["source"]


def test_an_interpreter_without_tests_is_tried_on_its_own_library(crashbot, tmp_path):
    files = {"Makefile": "qsh: qsh.c\n", "qsh.c": INTERPRETER, "lib/words.h": "#define FIRST_LETTER 's'\n"}
    Repo(tmp_path).commit("Start", files | {"lib/list.quill": "say 1", "logo.svg": "<svg/>"})
    done = crashbot("init", tmp_path, "--build", stdin=subprocess.DEVNULL)
    assert load_config(done.stdout).run == {".quill": "qsh {file}"}


def test_a_package_with_cython_sources_gets_cython(tmp_path):
    (tmp_path / "setup.py").write_text("setup(name='ring')")
    assert "cython" not in propose(tmp_path)["builds"][1]["requirements"]
    (tmp_path / "ring.pyx").touch()
    assert "cython" in propose(tmp_path)["builds"][1]["requirements"]


def test_build_files_below_the_top_are_found_but_not_an_examples(tmp_path):
    for folder in ("examples/a", "projects/make", "projects/make.mac"):
        (tmp_path / folder).mkdir(parents=True)
        (tmp_path / folder / "Makefile").touch()
    assert propose(tmp_path)["builds"][0]["source"].startswith("(cd projects/make && make")


CONVERTER = """\
#include <stdio.h>
int main(int count, char **words) {
    FILE *input = count > 1 ? fopen(words[1], "r") : stdin;
    for (int letter; input && (letter = fgetc(input)) != EOF;) putchar(letter);
}
"""


def test_a_program_that_converts_any_text_gets_a_run_entry(crashbot, tmp_path):
    Repo(tmp_path).commit("Start", {"Makefile": "tohtml: tohtml.c\n", "tohtml.c": CONVERTER})
    done = crashbot("init", tmp_path, "--build", stdin=subprocess.DEVNULL)
    assert load_config(done.stdout).run == {".txt": "tohtml {file}"}


def test_a_repro_links_at_a_commit_whose_library_had_another_name_and_gets_the_reporters_sanitizer(crashbot, tmp_path):
    def library(name):
        return {
            "Makefile": f"lib{name}.a: ring.o\n\tar rcs $@ $^\ninstall:\n\tmkdir -p $(PREFIX)/lib $(PREFIX)/include\n"
            f"\tcp *.a $(PREFIX)/lib; cp ring.h $(PREFIX)/include\n"
        }

    repo = Repo(tmp_path / "ring")
    source = {
        "ring.h": "int ring_grow(int);\n",
        "ring.c": "int ring_grow(int size) {\n    return size + 2000000000;\n}\n",
    }
    old = repo.commit("Start", source | library("ringbuffer"))
    repo.commit("Rename the library", library("ring"))
    (tmp_path / "issue.md").write_text(
        f"Overflow in ring_grow\n\nAt commit {old}:\n\n"
        "```c\n#include <ring.h>\nint main(void) { ring_grow(2000000000); }\n```\n\n"
        "```\nring.c:2:17: runtime error: signed integer overflow: 2000000000 + 2000000000 cannot be represented in "
        "type 'int'\n```\n"
    )
    assert crashbot("init", repo.path, "--build", "--write", stdin=subprocess.DEVNULL).returncode == 0
    found = crashbot("triage", tmp_path / "issue.md", "--git", repo.path, "--json", "--stop-after", "reported").json
    assert (found["verdict"], found["reported"]["revision"]) == ("reproduced", old), found["comment"]
    assert "ubsan" in found["comment"]

    harness = 'int main(int c, char **argv) {\n    int n;\n    if (c > 1 && fscanf(fopen(argv[1], "r"), "%d", &n)) ring_grow(n);\n}'
    whole = (tmp_path / "issue.md").read_text()
    with_input = f"#include <stdio.h>\n{harness}\n```\n\nThe input file:\n\n```\n2000000000"
    (tmp_path / "issue.md").write_text(whole.replace("int main(void) { ring_grow(2000000000); }", with_input))
    found = crashbot("triage", tmp_path / "issue.md", "--git", repo.path, "--json", "--stop-after", "reported").json
    assert found["verdict"] == "reproduced", found["comment"]


@pytest.mark.parametrize(
    "files",
    [
        {
            "src/ring.h": '#include "parts/slot.h"\n',
            "main.c": "int main(void) {}\n",
            "src/parts/slot.h": "static inline int ring_slot(int *slots) { return *slots; }\n",
        },
        {
            "ring.h": "int ring_slot(int *);\n",
            "ring.c": "int ring_slot(int *slots) { return *slots; }\n",
            "check.c": "int main(void) {}\n",
            "Makefile": "ring.o: ring.c\n",
        },
    ],
    ids=["only headers", "only objects"],
)
def test_a_library_that_its_users_compile_themselves_is_linked(crashbot, tmp_path, files):
    repo = Repo(tmp_path / "ring")
    commit = repo.commit("Start", files)
    (tmp_path / "issue.md").write_text(f"Segfault\n\nAt commit {commit}:\n\n```c\nring_slot(NULL);\n```\n")
    assert crashbot("init", repo.path, "--build", "--write", stdin=subprocess.DEVNULL).returncode == 0
    found = crashbot("triage", tmp_path / "issue.md", "--git", repo.path, "--json", "--stop-after", "reported").json
    assert found["verdict"] == "reproduced", found["comment"]
    assert "from the repository" not in found["comment"]


@pytest.mark.parametrize(
    ("rule", "call"),
    [("all: tohtml check\ncheck:\n\tfalse\n", "make -j$(nproc) tohtml "), ("all: tohtml\n\tfalse\n", "make -i ")],
)
def test_a_test_that_make_runs_by_default_does_not_stop_the_build(crashbot, tmp_path, rule, call):
    Repo(tmp_path).commit("Start", {"Makefile": rule + "tohtml: tohtml.c\n", "tohtml.c": CONVERTER})
    done = crashbot("init", tmp_path, "--build", stdin=subprocess.DEVNULL)
    assert done.returncode == 0 and load_config(done.stdout).builds[0].source.startswith(call)


def test_the_first_error_of_a_python_package_is_not_uvs_announcement_of_it(tmp_path):
    lines = ["error: Failed to build `ring @ file:///src`", *["  Downloaded a crate"] * 40, "  error[E0554]: unstable"]
    (tmp_path / "log").write_text("\n".join(lines))
    assert first_error(tmp_path / "log")[-1] == lines[-1]


def test_an_option_that_depends_on_another_is_switched_off_too(tmp_path):
    (tmp_path / "CMakeLists.txt").write_text('cmake_dependent_option(RING_EXAMPLES "Examples" ON "IS_TOP" OFF)\n')
    assert "-DRING_EXAMPLES=OFF" in propose(tmp_path)["builds"][0]["source"]


SUBCOMMANDS = """\
#include <stdio.h>
#include <string.h>
int main(int count, char **words) {
    FILE *input = count == 3 && !strcmp(words[1], "x") ? fopen(words[2], "r") : NULL;
    if (!input) puts("usage: qsh <command>\\n  v          show the version\\n  x [file]   compile and execute it");
    return !input || fgetc(input) != 's';
}
"""


def test_the_subcommand_that_runs_a_file_is_read_from_the_usage(crashbot, tmp_path):
    Repo(tmp_path).commit("Start", {"Makefile": "qsh: qsh.c\n", "qsh.c": SUBCOMMANDS, "tests/a.quill": "say 1"})
    done = crashbot("init", tmp_path, "--build", stdin=subprocess.DEVNULL)
    assert load_config(done.stdout).run == {".quill": "qsh x {file}"}


@pytest.mark.parametrize(
    ("build", "error", "mended"),
    [
        ("meson setup $BUILD", "ERROR: you can turn it off with -Dx11=false.", "meson setup -Dx11=false $BUILD"),
        ("./configure -q", "configure: error: no ring; use --without-ring", "./configure --without-ring -q"),
        ("./configure -q", "error: in-tree builds are not supported", "mkdir -p .out && cd .out && ../configure -q"),
    ],
)
def test_the_advice_of_a_configure_step_is_taken_once(build, error, mended):
    draft = mend(Draft("any", (build, "make")), [error], [error], []).draft
    assert draft.build == (mended, "make")
    assert mend(draft, [error], [error], []) is None


def test_a_c_file_that_cython_would_make_is_made_first():
    error = ["cc1: fatal error: ring/_core.c: No such file or directory"]
    mended = mend(Draft("Python", ("uv pip install .",), requirements=("Cython",)), error, error, [])
    assert mended.draft.build == ("cython ring/_core.pyx", "uv pip install .")


def test_a_program_without_a_build_file_is_compiled_from_its_folder(crashbot, tmp_path):
    repo = Repo(tmp_path / "tohtml")
    repo.commit("Start", {"src/main.c": CONVERTER, "src/tags.h": "\n"})
    done = crashbot("init", repo.path, "--build", stdin=subprocess.DEVNULL)
    assert load_config(done.stdout).run == {".txt": "tohtml {file}"}


OPTIONAL_PARSER = {
    "Cargo.toml": '[package]\nname = "ring"\nversion = "0.1.0"\nedition = "2021"\n[features]\nsizes = []\n'
    '[profile.dev]\npanic = "abort"\n',
    "src/lib.rs": 'pub struct Ring(u32);\nimpl Ring {\n    #[cfg(feature = "sizes")]\n'
    "    pub fn parse(text: &str) -> Ring {\n        Ring(8 % text.trim().parse::<u32>().unwrap_or(1))\n    }\n}\n",
}
GENERIC_PARSER = OPTIONAL_PARSER | {
    "src/lib.rs": "pub struct Range(u32);\nimpl Range {\n\n    pub fn parse<S: AsRef<str>>(text: S, strict: bool) -> Range {\n"
    "        Range(8 % text.as_ref().parse::<u32>().unwrap_or(1))\n    }\n}\n"
}
GO_PARSER = {
    "go.mod": "module example.org/ring\n\ngo 1.15\n",
    "ring.go": "package ring\n\nfunc Parse(text string, into interface{}) int {\n\treturn 8 % int(text[0]-'0')\n}\n",
}
RUST_PANIC = "thread 'main' panicked at src/lib.rs:5:14:\nattempt to calculate the remainder with a divisor of zero"
GO_PANIC = "panic: runtime error: integer divide by zero\n\ngoroutine 1 [running]:\nexample.org/ring.Parse(...)\n\t/r/ring.go:4"
GO_THAT_OPENS_A_FILE = 'Then:\n```go\ndata, _ := os.ReadFile("size.txt")\nring.Parse(string(data), nil)\n```\n'


@pytest.mark.slow
@pytest.mark.parametrize(
    ("files", "code", "panic"),
    [
        (OPTIONAL_PARSER, "", RUST_PANIC),
        (GENERIC_PARSER, "", RUST_PANIC),
        (GO_PARSER, "", GO_PANIC),
        (GO_PARSER, GO_THAT_OPENS_A_FILE, GO_PANIC),
    ],
    ids=[
        "a driver for a crate's optional feature",
        "a driver for a generic function",
        "a driver for a Go package",
        "a Go program that opens a file",
    ],
)
def test_an_input_reaches_a_librarys_parser(crashbot, tmp_path, files, code, panic):
    repo = Repo(tmp_path / "ring")
    commit = repo.commit("Start", files)
    body = f"Panic\n\nAt commit {commit}, with this input file:\n```\n0\n```\n{code}\n```\n{panic}\n```\n"
    (tmp_path / "issue.md").write_text(body)
    assert crashbot("init", repo.path, "--build", "--write", stdin=subprocess.DEVNULL).returncode == 0
    found = crashbot("triage", tmp_path / "issue.md", "--git", repo.path, "--json", "--stop-after", "reported").json
    assert found["verdict"] == "reproduced", found["comment"]
    assert ("wrote a program" in found["comment"]) == (not code)


@pytest.mark.parametrize(
    ("files", "place", "line"),
    [
        ({"ring.go": "", "README.md": "go get github.com/acme/ring"}, 0, "go mod init github.com/acme/ring\n"),
        ({"configure.ac": "", "autoconf.sh": ""}, 1, "NOCONFIGURE=1 sh autoconf.sh"),
        ({"CMakeLists.txt": 'option(RING_BUILD_PYTHON "" ON)'}, 0, "-DRING_BUILD_PYTHON=OFF"),
        ({"Makefile": "PLATS= bsd linux\nhelp:\n$(PLATS):\n"}, 1, "make -j$(nproc) linux "),
        ({"configure.ac": "", "configure": ""}, 0, "AUTOMAKE=true"),
        ({"Makefile": "default: ring\nall: ring extras tests\n"}, 0, "make -j$(nproc) PREFIX="),
    ],
)
def test_a_draft_follows_the_projects_own_habit(tmp_path, files, place, line):
    folder = tmp_path / "ring"
    folder.mkdir()
    for name, content in files.items():
        (folder / name).write_text(content)
    assert line in drafts_for(folder)[place].source_entry()["source"]


def test_a_build_program_in_c_is_compiled_and_run(crashbot, tmp_path):
    build = '#include <stdlib.h>\nint main(void) { return system("cc tohtml.c -o tohtml"); }\n'
    Repo(tmp_path).commit("Start", {"build.c": build, "tohtml.c": CONVERTER})
    done = crashbot("init", tmp_path, "--build", stdin=subprocess.DEVNULL)
    assert load_config(done.stdout).run == {".txt": "tohtml {file}"}


def test_an_application_whose_build_made_nothing_is_not_taken_for_a_library(crashbot, tmp_path):
    repo = Repo(tmp_path / "tohtml")
    makefile = "help:\n\t@echo make all\nall:\n\tcc src/*.c -o tohtml\n"
    repo.commit("Start", {"Makefile": makefile, "src/main.c": CONVERTER, "src/tags.c": "int tags;", "src/tags.h": "\n"})
    done = crashbot("init", repo.path, "--build", stdin=subprocess.DEVNULL)
    assert load_config(done.stdout).run == {".txt": "tohtml {file}"}


def test_a_module_for_another_program_gets_no_config_that_cannot_load_it(crashbot, tmp_path):
    repo = Repo(tmp_path / "ring")
    repo.commit("Start", {"Makefile": "ring.so:\n\tcc -shared ring.c -o $@\n", "ring.c": "int size;", "ring.h": "\n"})
    done = crashbot("init", repo.path, "--build", stdin=subprocess.DEVNULL)
    assert done.returncode == 1 and "no library that links" in done.stderr


def test_a_crate_that_has_a_program_too_is_still_linked(tmp_path):
    (tmp_path / "Cargo.toml").write_text('[package]\nname = "ring"\n')
    (tmp_path / "src").mkdir()
    (tmp_path / "src/main.rs").touch()
    assert "run" not in propose(tmp_path)
    (tmp_path / "src/lib.rs").touch()
    assert (propose(tmp_path)["programs"], list(propose(tmp_path)["run"])) == (["ring"], [".rs"])


def test_cpp_that_lacks_an_include_is_built_beside_c(crashbot, tmp_path):
    repo = Repo(tmp_path)
    files = {"Makefile": "tally: tally.o a.o b.o\n\tc++ $^ -o $@\n", "tally.c": CRASHING, "b.cpp": "\n"}
    old = repo.commit("Start", files | {"a.cpp": 'int size = std::strlen("a");\n'})
    repo.commit("Add the include", {"a.cpp": '#include <cstring>\nint size = std::strlen("a");\n'})
    (tmp_path / "issue.md").write_text(f"{TITLE}\n\n{issue_body(old)}")
    assert crashbot("init", "--build", "--write", cwd=tmp_path, stdin=subprocess.DEVNULL).returncode == 0
    found = crashbot("triage", "issue.md", "--git", ".", "--json", "--stop-after", "reported", cwd=tmp_path).json
    assert (found["verdict"], found["reported"]["revision"]) == ("reproduced", old)


def test_a_missing_tool_is_read_from_a_later_error_too():
    log = ["error: failed to run custom build command", "  configure: error: No usable m4 in $PATH"]
    assert mend(Draft("Cargo", ("cargo build",)), log[:1], log, []).change == "the tool m4"


def test_a_link_that_fails_is_not_passed_over():
    log = ["collect2: error: ld returned 1 exit status", "make: *** [Makefile:3: tally] Error 1"]
    assert mend(Draft("Make", ("make",)), log, log, []) is None
