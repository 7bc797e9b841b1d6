"""The candidates that a thread gives for its repro, and what is put on record about each."""

import subprocess
import sys

import pytest

from bot.model.report import Thread
from bot.model.repro import ReproFile
from bot.report.reader import read_report, replace_repro
from bot.report.repro import repairs
from bot.report.repro.candidates import MAX_CANDIDATES
from bot.report.text.saved_thread import split_thread
from config.loading import load_config

ONE_ENDING = "run: {.fern: 'fern {file}'}"
WITH_LIBRARY = "run: {.fern: 'fern {file}', .c: 'cc {file} -L$PREFIX/lib'}"


def report(body, config=""):
    return read_report(split_thread(f"# Segfault\n\n{body}\n"), load_config(config), "acme/fern")


def fenced(text, tag=""):
    return f"```{tag}\n{text}\n```\n"


def files(repro):
    return {file.name: file.content for file in repro.files}


def run(repro, folder):
    for name, data in repro.contents.items():
        (folder / name).write_bytes(data)
    command = repro.command.replace("python", sys.executable, 1)
    return subprocess.run(["sh", "-c", command], cwd=folder, capture_output=True, text=True, timeout=30)


@pytest.mark.parametrize(
    ("body", "config", "name", "command"),
    [
        (fenced("grow 3 leaves", "fern"), ONE_ENDING, "repro.fern", "fern repro.fern"),
        (fenced("grow 3 leaves", "fern"), "", "repro.fern", None),
        ("To reproduce:\n" + fenced("grow 3 leaves"), ONE_ENDING, "repro.fern", "fern repro.fern"),
        ("To reproduce:\n" + fenced("grow 3 leaves"), "", "repro.txt", None),
        (fenced("x = grow(3)"), ONE_ENDING, "repro.fern", "fern repro.fern"),
        ("`a.4th`:\n" + fenced("x = grow(3)") + fenced("$ fern a.4th"), "", "a.4th", "fern a.4th"),
        ("in.log:\n" + fenced("grow 3 leaves") + fenced("$ fern in.log"), "", "in.log", "fern in.log"),
        (fenced("x = grow(3)") + fenced("$ fern ~/t/b.lua"), "", "b.lua", "fern b.lua"),
        (fenced("fern check *.cfg") + "The file:\n" + fenced("grow 3"), "", "repro.cfg", "fern check *.cfg"),
        ("Node is fine with this:\n" + fenced("[].at(-1)", "js"), "", "repro.js", "node repro.js"),
        (fenced("fern -q <<END\ngrow 3\nEND"), "", "repro.txt", "fern -q < repro.txt"),
        (fenced("$ fern --repl\nFern 2.0\nfern[1]> grow 3\nok"), "", "repro.txt", "fern --repl < repro.txt"),
        (fenced("→ grow 3\nok"), ONE_ENDING, "repro.fern", "fern repro.fern"),
        (fenced("$ fern\n> grow 3\nok"), ONE_ENDING, "repro.fern", "fern < repro.fern"),
        (fenced("$ fern new.db\nsqlite> CREATE TABLE t(a);"), "", "repro.sql", "fern new.db < repro.sql"),
        (fenced("grow(3)", "lua") + fenced("ana on main ❯ fern -O2 a.lua"), "", "a.lua", "fern -O2 a.lua"),
        ("The input\n\n" + fenced("grow 3 leaves"), ONE_ENDING, "repro.fern", "fern repro.fern"),
        (fenced("grow 3 leaves") + "triggers an assertion.", ONE_ENDING, "repro.fern", "fern repro.fern"),
        (
            "This script kills it, and causes a core dump:\n" + fenced("grow 3"),
            WITH_LIBRARY,
            "repro.fern",
            "fern repro.fern",
        ),
        (fenced("fn main() { grow(3) }"), WITH_LIBRARY, "repro.fern", "fern repro.fern"),
        (fenced("#include <fern.h>\nint main() { grow(3); }"), WITH_LIBRARY, "repro.c", "cc repro.c -L$PREFIX/lib"),
        (
            "fern dies if a Leaf has no size, as in this a.cfg file:\n\nLeaf: oak\n\n$ fern a.cfg",
            "",
            "a.cfg",
            "fern a.cfg",
        ),
        ("I found this snippet:\n\n`grow 3\ncut`\n\nIt dies.", ONE_ENDING, "repro.fern", "fern repro.fern"),
        (
            "With the following a.cfg, and any b.c:\n" + fenced("grow(3)") + fenced("$ fern a.cfg"),
            "",
            "a.cfg",
            "fern a.cfg",
        ),
        (fenced("/*\n$ fern -O2 a.c\nAborted\n*/\n\nint main(void) {\n}"), "", "a.c", "fern -O2 a.c"),
        ("This code:\n" + fenced("#define GROW(a, a)", "C"), "", "repro.c", None),
        (
            "The following file seems to cause a use after free and makes fern die:\n" + fenced("grow 3"),
            "",
            "repro.txt",
            None,
        ),
        ("Put this in a file:\n" + fenced("grow 3") + "Run `cat ./mine | fern`", "", "mine", "cat ./mine | fern"),
        ("With `a.pl` consisting of:\n" + fenced("grow 3") + fenced("$ fern a.pl"), "", "a.pl", "fern a.pl"),
        ("<summary><code>a.fern</code></summary>\n\n" + fenced("grow 3"), ONE_ENDING, "a.fern", "fern a.fern"),
        (fenced("# a.fern\ngrow 3"), ONE_ENDING, "a.fern", "fern a.fern"),
        ("When I run the script below, it dies. I don't know why.\n" + fenced("grow 3"), "", "repro.txt", None),
        ("My code:\n`\n#include <a.h>\n\nint main() {}\n`\nThanks.", "", "repro.c", None),
        (">>import fern\n>>fern.grow(3)", "", "repro.py", "python echo_values.py session repro.py"),
        (fenced("grow(3)", "lua") + "Run `fern` on it with `--jit`.", "", "repro.lua", "fern --jit repro.lua"),
    ],
)
def test_the_first_candidate(body, config, name, command):
    found = report(body, config)
    names = [name for name in files(found.repro) if name != "echo_values.py"]
    assert (names, found.repro.command, found.missing) == ([name], command, ())
    assert not found.repro.guessed


@pytest.mark.parametrize(
    ("body", "command"),
    [
        ("From the forum:\n\n> $ printf 'x' > in\n> $ fern in\n> Segmentation fault", "printf 'x' > in && fern in"),
        ("Found by fuzzing:\n* echo -n x | fern sort\n* fern is slow too", "echo -n x | fern sort"),
        (fenced("> echo 1 | fern\nSegmentation fault", "bash"), "echo 1 | fern"),
        ("It dies.\necho Zw== | base64 -d | fern\n\nEvery time.", "echo Zw== | base64 -d | fern"),
        ('Run this:\n>fern eval "grow 3"\n\nIt dies.', 'fern eval "grow 3"'),
        (fenced("$ echo 1 | cargo run compile -f\nSegmentation fault"), "echo 1 | fern compile -f"),
        ("Notes:\n* fern is slow", None),
        (fenced("$ fern --help\nSegmentation fault"), "fern --help"),
        (fenced("$ fern --help\nusage: fern FILE"), None),
        (fenced("        Signal: 11 (SEGV)\n  Command Line: fern --help --wide"), "fern --help --wide"),
    ],
)
def test_a_command_that_needs_no_file(body, command):
    assert report(body).repro.command == command


def test_a_command_that_only_the_title_shows():
    found = read_report(split_thread("`fern -o` segfaults\n\nEvery time."), load_config(""), "acme/fern")
    assert found.repro.command == "fern -o"


def test_any_span_that_the_reporter_entered_is_a_guess():
    assert {"repro.fern": "N=\n"} in map(files, report("Start it, and enter `N=`.", ONE_ENDING).candidates)


def test_code_on_the_line_of_its_fence_is_kept():
    found = report('To reproduce:\n```grow "oak", 3\ncut\n```', ONE_ENDING)
    assert files(found.repro) == {"repro.fern": 'grow "oak", 3\ncut\n'}


def test_a_program_between_a_panic_and_its_stack_is_not_part_of_the_trace():
    program = "package main\n\nfunc main() { grow(3) }"
    stack = "goroutine 1 [running]:\nfern.grow(0x3)\n\t/go/fern/grow.go:8 +0x1d"
    found = report(f"panic: no leaves\n\nMy program:\n{fenced(program)}\nThe stack:\n{fenced(stack)}")
    assert files(found.repro) == {"repro.go": f"{program}\n"}


def test_the_version_of_an_inputs_format_is_not_the_projects():
    assert report("This file crashes:\n" + fenced("tree a {\n  fern-version 1.1;\n}")).version is None


@pytest.mark.parametrize(
    "body",
    [
        "Reproduced for 3fa91c07d2aa commit on Linux.",
        "On the stable branch (3fa91c07d2aa at the moment) it dies.",
        " - Version of the code: 3fa91c07d2aa",
        "After `go get example.org/acme/fern/leaf@v0.1.2-0.20210107192922-3fa91c07d2aa`",
        "It panics at /go/pkg/mod/gopkg.in/fern.v3@v3.0.0-20210107192922-3fa91c07d2aa/grow.go:8",
        "It panics at /home/a/.cargo/git/checkouts/fern-0123456789abcdef/3fa91c07d2aa/src/lib.rs:8",
    ],
)
def test_a_commit_that_is_named_in_passing(body):
    assert report(body).commit == "3fa91c07d2aa"


def test_a_path_on_the_line_of_a_fence_is_no_code():
    assert files(report("```src/main.rs\nfn main() {\n    let a = 1;\n}\n```").repro) == {
        "repro.rs": "fn main() {\n    let a = 1;\n}\n"
    }


def test_a_script_gets_the_block_that_is_the_kind_of_file_it_opens():
    script = "import fern\nfern.load(open('page.html'))"
    candidates = report(fenced("<p>", "html") + fenced(script, "python")).candidates
    assert {"repro.py": f"{script}\n", "page.html": "<p>\n"} in map(files, candidates)


@pytest.mark.parametrize("body", ["code:\n∵△ □", "With the following file:\n" + fenced("∵△ □", "sh")])
def test_text_after_a_label_is_a_guess(body):
    assert {"repro.fern": "∵△ □\n"} in map(files, report(body, ONE_ENDING).candidates)


def test_code_that_no_words_introduce_is_run_in_the_projects_language_but_its_pass_proves_nothing():
    repro = report("Hello.\n" + fenced("fern 1.2.0 (Linux)") + "Oh well.\n" + fenced("grow(3)\ncut"), ONE_ENDING).repro
    assert (files(repro), repro.guessed, repro.partial) == ({"repro.fern": "grow(3)\ncut\n"}, False, True)


def test_a_version_after_a_titles_tag():
    assert (
        read_report(split_thread("[BUG] v2.1.2 segfaults\n\nAlways."), load_config(""), "acme/fern").version == "2.1.2"
    )


@pytest.mark.parametrize(
    ("title", "guesses"),
    [("Entering `grow 3` segfaults", [{"repro.fern": "grow 3\n"}]), ("Segfault (size = 0) on start", [])],
)
def test_only_a_code_span_of_the_title_is_guessed_to_be_an_input(title, guesses):
    found = read_report(split_thread(f"{title}\n\nEvery time."), load_config(ONE_ENDING), "acme/fern")
    assert list(map(files, found.candidates)) == guesses


def test_an_answer_on_the_line_of_its_question_belongs_to_it():
    found = report("- What version of Fern are you using? : 3fa91c07d2\n- What version of Go are you using? : 1.22.1")
    assert (found.commit, found.version) == ("3fa91c07d2", None)


def test_a_session_is_what_was_typed():
    repro = report(fenced("fern:1> grow 3\n=> 3\nfern:2> cut\n... all\nSegmentation fault")).repro
    assert files(repro) == {"repro.txt": "grow 3\ncut\nall\n"}


SCRIPT = "#!/bin/bash\nulimit -s 256\nfor n in 1 2; do\n  echo $n >> deep.txt\ndone\n./out/fern deep.txt\n"


@pytest.mark.parametrize("words", ["`run.sh`:\n{}" + fenced("$ bash run.sh"), "run.sh\n{}"])
def test_a_script_runs_whole_before_its_commands_do(words):
    whole, adapted, *_ = report(words.format(fenced(SCRIPT.strip(), "bash"))).candidates
    assert (files(whole), whole.command, whole.repairs) == ({"run.sh": SCRIPT}, "bash run.sh", ())
    assert adapted.command == "ulimit -s 256 && for n in 1 2; do\n  echo $n >> deep.txt\ndone && fern deep.txt"
    assert repairs.UnpackedScript in map(type, adapted.repairs)


def test_only_set_up_is_left_out_of_a_block_of_commands():
    lines = "git clone https://example.org/fern && cd fern\nmake\nulimit -s 64 && cp a.lua b.lua\n./fern b.lua | tail"
    repro = report("a.lua:\n" + fenced("grow(3)", "lua") + fenced(lines, "sh")).repro
    assert (repro.command, repro.partial) == ("ulimit -s 64 && cp a.lua b.lua && fern b.lua", False)
    assert set(map(type, repro.repairs)) == {repairs.SkippedSetUp, repairs.ShortenedPaths, repairs.KeptOutput}


def test_a_candidate_without_an_earlier_command_is_partial():
    whole, shorter, *_ = report(fenced("$ fern init --force\n$ fern grow --all\nSegmentation fault")).candidates
    assert (whole.command, whole.partial) == ("fern init --force && fern grow --all", False)
    assert (shorter.command, shorter.partial) == ("fern grow --all", True)
    assert list(map(type, shorter.repairs)) == [repairs.SkippedCommands]


def test_blocks_are_joined_as_a_guess_and_one_alone_is_partial():
    body = fenced("import fern\na = fern.Leaf()", "py") + "\n<!-- comment -->\n" + fenced("print(a.cut())", "py")
    [join] = [repro for repro in report(body).candidates if repairs.JoinedBlocks in map(type, repro.repairs)]
    assert (files(join), join.guessed) == ({"repro.py": "import fern\na = fern.Leaf()\n\nprint(a.cut())\n"}, True)
    assert report(body.replace("<!-- comment -->", "")).repro.partial


@pytest.mark.parametrize(
    ("code", "is_partial"), [("import fern\n...\nfern.cut()", True), ("import fern\nclass A:\n    ...", False)]
)
def test_elided_code_is_partial(code, is_partial):
    assert report(fenced(code, "py")).repro.partial is is_partial


@pytest.mark.parametrize(
    "body", ["As a workaround:\n" + fenced("cut(3);", "fern"), "It went wrong.\n\ncut(3);", "Try `cut(3);` once."]
)
def test_what_the_thread_does_not_present_is_still_a_guess(body):
    found = report(body, ONE_ENDING)
    assert found.repro.files == ()
    assert [(files(repro), repro.guessed) for repro in found.candidates] == [({"repro.fern": "cut(3);\n"}, True)]


def test_code_is_cut_at_output_but_not_at_a_ruler():
    code = 'import fern\nhelp = """\nUsage\n=====\nerror: none\n"""\n'
    assert files(report(fenced(code.strip(), "py")).repro) == {"repro.py": code}
    repro = report(fenced(code + "=========\n==7==ERROR: AddressSanitizer: SEGV on unknown address 0x0", "py")).repro
    assert (files(repro), list(map(type, repro.repairs))) == ({"repro.py": code}, [repairs.CutOutput])


def test_variables_in_a_sentence_are_set_unless_they_avoid_the_crash():
    body = fenced("$ fern grow --all") + "It needs `FERN_JIT=1`. With `FERN_SAFE=1` it works."
    assert report(body).candidates[1].command == "export FERN_JIT=1 && fern grow --all"


LOUD = "class Loud:\n    def __repr__(self): return 'as text'\n    def _repr_html_(self): print('as a page')\n"


def test_a_python_session_echoes_its_values_and_goes_on_after_an_error(tmp_path):
    done = run(report(fenced(">>> 6 * 7\n42\n>>> 1 / 0\n>>> __name__")).repro, tmp_path)
    assert (done.stdout, done.returncode) == ("42\n'__main__'\n", 1)
    assert 'File "repro.py", line 2' in done.stderr


def test_a_notebooks_cell_displays_its_last_value(tmp_path):
    code = f"# fern\n{LOUD}6 * 7\nLoud()"
    repro = report("In Jupyter:\n" + fenced(code, "py")).repro
    assert repro.files[0] == ReproFile("repro.py", code + "\n")
    assert run(repro, tmp_path).stdout == "as text\nas a page\n"


def test_a_trimmed_diff_gives_its_test():
    diff = "--- a/test/a.lua\n+++ b/test/a.lua\n@@ -9,6 +9,40 @@\n old()\n+grow(3)\n--- a/src/b.c\n+++ b/src/b.c\n@@ -1 +1 @@\n+int b;"
    assert files(report(fenced(diff, "diff")).repro) == {"a.lua": "grow(3)\n"}


def test_candidates_are_distinct_and_limited():
    body = "".join(fenced(f"grow({n});", "fern") + fenced(f"$ fern -O{n} a.fern") + f"`cut({n});`\n" for n in range(40))
    candidates = report(body, ONE_ENDING).candidates
    assert len({(repro.files, repro.command) for repro in candidates}) == len(candidates) == MAX_CANDIDATES


def test_a_comment_with_only_a_block_replaces_every_candidate():
    old = report(fenced("grow 1", "fern") + fenced("grow 2", "fern") + fenced("$ fern --jit a.fern"))
    new = replace_repro(old, "/repro\n" + fenced("cut all"), load_config())
    assert (files(new.repro), new.repro.command) == ({"a.fern": "cut all\n"}, "fern --jit a.fern")
    assert {file.content for repro in new.candidates for file in repro.files} == {"cut all\n"}


@pytest.mark.parametrize(
    "posted",
    [
        fenced("Base64: Z3Jvd/8A", "sh"),
        "The input, in base64:\n" + fenced("Z3Jv\nd/8A"),
        fenced("00000000: 6772 6f77 ff00                           grow.."),
    ],
)
def test_a_binary_input_is_decoded(posted):
    repro = report(posted + fenced("$ fern crash.bin")).repro
    assert (repro.contents, list(map(type, repro.repairs))) == ({"crash.bin": b"grow\xff\0"}, [repairs.DecodedInput])


@pytest.mark.parametrize(
    ("body", "command"),
    [
        (
            fenced('CC=gcc CFLAGS="-O1 -g" make\ncd out/\n./fern\nfern:1:> (grow)\nsegmentation fault'),
            "fern < repro.txt",
        ),
        (
            fenced("echo Z3Jvdw== | base64 -d > poc") + fenced("$ /opt/fern ./poc"),
            "echo Z3Jvdw== | base64 -d > poc && fern ./poc",
        ),
        ("# PoC input\n" + fenced("a=[]\na.zip(a)") + "Command : fern --jit poc.rb", "fern --jit poc.rb"),
    ],
)
def test_a_fuzzers_report(body, command):
    found = report(body)
    assert (found.repro.command, found.missing) == (command, ())


@pytest.mark.parametrize(
    ("body", "config", "command", "content"),
    [
        ("Put `grow [] 3` in `a.fern`, and run `fern a.fern`.", "", "fern a.fern", "grow [] 3\n"),
        ("Create b.fern containing `grow 1` and run it.", ONE_ENDING, "fern b.fern", "grow 1\n"),
        ("Evaluating `grow 1 2` segfaults.", ONE_ENDING, "fern repro.fern", "grow 1 2\n"),
        ("This program dies:\n\n1 2 swap\n\ndup .\n\nThat is all.", ONE_ENDING, "fern repro.fern", "1 2 swap\n\ndup .\n"),
        ("Input:\n\n> push 1\n> pop 2\n\nIt dies.", ONE_ENDING, "fern repro.fern", "push 1\npop 2\n"),
        (fenced("?- grow(X).\nX = 1."), ONE_ENDING, "fern repro.fern", "grow(X).\n"),
        (fenced("push 1\n\nfern --jit t.fern\nSegmentation fault"), "", "fern --jit t.fern", "push 1\n"),
        ("`a.log`:\n" + fenced("error: no soil") + fenced("$ fern a.log"), "", "fern a.log", "error: no soil\n"),
        ("`fern e.fern` dies on an empty file.", "", "fern e.fern", ""),
        ("The bytes are `47 52 00`.\n" + fenced("$ fern a.bin"), "", "fern a.bin", "GR\0"),
        (fenced("$ hexdump -C a.bin\n00000000  47 52  |GR|\n00000002\n$ fern a.bin"), "", "fern a.bin", "GR"),
        (fenced("$ xxd a.bin\n00000000: 4752  GR\n$ fern a.bin"), "", "fern a.bin", "GR"),
        (fenced("push 1") + fenced("$ fern check src/"), "", "fern check repro.txt", "push 1\n"),
        (fenced("fern  *.lua --all") + fenced("f()", "lua"), "", "fern  *.lua --all", "f()\n"),
        (fenced("f()", "lua") + fenced("$ fern a.lua" + " " * 30 + "2s => 14:32"), "", "fern a.lua", "f()\n"),
        (fenced("f()", "lua") + fenced("$ python src/fern/__main__.py a.lua"), "", "python -m fern a.lua", "f()\n"),
        (fenced("f()", "lua") + fenced("FROM debian\nRUN fern -j a.lua", "dockerfile"), "", "fern -j a.lua", "f()\n"),
        ("With `DEBUG=1`, `fern check` dies on:\n" + fenced("push 1"), "", "export DEBUG=1 && fern check repro.txt", "push 1\n"),
        ("Set FERN_OPT to 2 for this:\n" + fenced("push 1"), "", "export FERN_OPT=2 && fern repro.txt", "push 1\n"),
        (fenced("push 1") + "<!-- comment -->\nI use `--level 3`.", ONE_ENDING, "fern --level 3 repro.fern", "push 1\n"),
        (fenced("import fern", "py") + "Now `fern.cut(4)` dies.", "", "python repro.py", "import fern\n\nfern.cut(4)\n"),
        (fenced("import fern", "py") + "\n" + fenced("fern.a[0]"), "", "python repro.py", "import fern\n\nfern.a[0]\n"),
    ],
)  # fmt: skip
def test_some_candidate_is_the_one_that_a_maintainer_would_try(body, config, command, content):
    candidates = report(body, config).candidates
    assert (command, content) in [(each.command, each.files[0].content) for each in candidates if each.files]


def test_a_store_that_the_commands_fill_is_not_missing():
    assert report(fenced("$ fern a.kv put k 1\n$ fern a.kv compact\nSegmentation fault")).missing == ()


def test_a_crash_that_takes_several_runs_gets_them_in_one_process(tmp_path):
    script = "import sys\nsys.runs = getattr(sys, 'runs', 0) + 1\nif sys.runs == 9: sys.exit(7)  # fern"
    candidates = report(fenced(script, "python") + "It dies if I run it over and over.").candidates
    assert [run(candidate, tmp_path).returncode for candidate in (candidates[0], candidates[-1])] == [0, 7]


def test_the_projects_build_script_is_no_repro_and_only_its_feature_options_are_kept():
    build = "./tools/build.py --debug --enable-asan --with-tests --trace-jit=ON --enable-threads"
    found = report(fenced(build, "sh") + fenced("boom()", "fern"), ONE_ENDING)
    assert (found.repro.command, found.missing) == ("fern repro.fern", ())
    assert found.build_options == ("--trace-jit=ON", "--enable-threads")


@pytest.mark.parametrize(
    ("block", "command"),
    [
        (fenced("# fern -e 'grow 3'\nSegmentation fault"), "fern -e 'grow 3'"),
        (fenced("# fern -e 'grow 3'\ngrowing", "console"), "fern -e 'grow 3'"),
        (fenced("# fern -e 'grow 1'\nfern -e 'grow 3'", "sh"), "fern -e 'grow 3'"),
    ],
    ids=["above a crash", "in a console", "a comment beside a command"],
)
def test_a_hash_may_be_roots_prompt(block, command):
    assert report(block).repro.command == command


def test_an_extra_may_stand_between_the_name_and_the_version():
    assert report("I use fern[gpu] 1.4.2").version == "1.4.2"


def test_a_file_that_a_comment_calls_empty_is_made():
    found = report(fenced("import fern\nfern.grow()", "python") + "<!-- comment -->\nMy `soil.py` is empty.")
    assert any(files(repro).get("soil.py") == "" for repro in found.candidates)


def test_a_command_that_only_reads_a_build_script_is_no_build():
    command = """python -c "import fern; fern.load('setup.py')\""""
    assert report(fenced(f"$ {command}\nSegmentation fault")).repro.command == command


def test_a_program_of_another_name_is_the_repro_if_it_is_fed_text_and_otherwise_a_guess():
    assert report("Run `echo 3 | frn -w x` to see it.").repro.command == "echo 3 | frn -w x"
    (guess,) = [repro for repro in report(fenced("$ frn --grow 3")).candidates if repro.command]
    assert (guess.command, guess.guessed) == ("frn --grow 3", True)


@pytest.mark.parametrize("block", [fenced("import soil\ngrow()", "python"), fenced("opt 1")], ids=["tagged", "terse"])
def test_a_caption_names_its_block_whatever_that_looks_like(block):
    found = report(f"`a.4th`:\n{block}" + fenced("$ fern a.4th"))
    assert (list(files(found.repro)), found.missing) == (["a.4th"], ())


def test_a_here_string_is_an_argument():
    assert report(fenced("fern - <<<'grow 3'\nSegmentation fault")).repro.command == "fern - <<<'grow 3'"


def test_a_prompt_may_be_a_wide_character():
    assert report(fenced("\N{FULLWIDTH PERCENT SIGN} fern -e grow\nSegmentation fault")).repro.command == "fern -e grow"


def test_a_block_under_which_the_crash_does_not_happen_comes_second():
    crashing, control = fenced("import fern\nfern.grow()", "py"), fenced("import fern\nfern.grow(1)", "py")
    found = report(f"On Linux,\n{crashing}gets a segfault. The segfault does *not* happen if I do:\n{control}")
    assert ["grow(1)" in files(each)["repro.py"] for each in (found.candidates[0], found.candidates[-1])] == [
        False,
        True,
    ]


@pytest.mark.parametrize(
    "session",
    [
        "$ fern\nFern 2.0\n| ?- grow(3).\nyes\n| ?- cut(3).\nSegmentation fault",
        "$ rlwrap -n ./fern\nFern 2.0\n\n  grow(3).\n  cut(3).\nSegmentation fault",
        "$ fern -q\ngrow(3).\ncut(3).\nSegmentation fault",
    ],
)
def test_the_lines_between_a_programs_start_and_its_crash_may_have_been_typed(session):
    guess = next(each for each in report(fenced(session), ONE_ENDING).candidates if each.files)
    assert (files(guess), guess.guessed) == ({"repro.fern": "grow(3).\ncut(3).\n"}, True)
    assert guess.command in ("fern < repro.fern", "fern -q < repro.fern")


def test_any_text_above_a_crash_may_be_in_the_projects_own_language():
    config = "run: {.fern: 'fern {file}', .txt: 'fern {file}'}"
    (guess,) = report(fenced("2 2 grow cut 4\n\nSegmentation fault"), config).candidates
    assert (files(guess), guess.guessed) == ({"repro.fern": "2 2 grow cut 4\n"}, True)


def test_a_block_that_is_tagged_as_c_is_also_compiled_as_cpp():
    config = "run: {.c: 'cc {file} -L$PREFIX/lib', .cpp: 'c++ {file} -L$PREFIX/lib'}"
    candidates = report(fenced("int main() { fern::grow(); }", "c"), config).candidates
    assert [each.files[0].name for each in candidates] == ["repro.c", "repro.cpp"]


def test_a_redirection_that_gdb_shows_stays_one():
    body = "`in.txt`:\n" + fenced("grow 3") + fenced("Starting program: /opt/bin/fern < in.txt")
    assert report(body).repro.command == "fern < in.txt"


@pytest.mark.parametrize(
    "gap", ["// ... 10000 lines", "# 500 more lines like this", "/* repeated 300 times */", "-- ..."]
)
def test_a_comment_that_stands_for_lines_that_are_left_out_makes_a_pass_prove_nothing(gap):
    assert report(fenced(f"grow 1\n{gap}\ngrow 1", "fern"), ONE_ENDING).repro.partial
    assert not report(fenced("grow 1\n// 2 lines follow\ngrow 1", "fern"), ONE_ENDING).repro.partial


def test_an_untagged_block_that_is_called_a_file_is_the_one_that_the_code_opens():
    code = 'package main\nfunc main() { fern.Load(os.Open("rows.csv")) }'
    found = report("Given this csv file:\n" + fenced("a,1,2") + "and this code:\n" + fenced(code, "go"))
    assert (files(found.repro)["rows.csv"], found.missing) == ("a,1,2\n", ())


def test_text_in_no_known_language_is_not_compiled_where_a_program_reads_it():
    candidates = report(fenced("grow 3 leaves", "scheme"), WITH_LIBRARY.replace("{.f", "{.seed: 'fern {file}', .f"))
    assert {each.files[0].name for each in candidates.candidates} == {"repro.scheme", "repro.seed", "repro.fern"}


@pytest.mark.parametrize(
    "posted", ["It takes these raw bytes:[0x67, 0xff]", fenced("Output of `std::fmt::Debug`:\n\n\t[103, 255]")]
)
def test_a_list_of_bytes_may_be_the_input(posted):
    assert b"g\xff" in [file.data for each in report(posted).candidates for file in each.files]


def test_code_that_is_tagged_as_another_language_is_not_compiled_against_a_library():
    config = "run: {.c: 'cc {file} -L$PREFIX/lib', .cpp: 'c++ {file} -L$PREFIX/lib'}"
    assert [each.files[0].name for each in report(fenced("fern.grow(3)", "lua"), config).candidates] == ["repro.lua"]


def test_a_number_at_the_end_of_a_listed_programs_name_is_no_version():
    body = fenced("grow 3") + fenced("$ fern-6502 a.fern\nSegmentation fault")
    assert report(body, "programs: [fern-6502]").repro.command == "fern-6502 a.fern"
    assert report(body).repro.command == "fern a.fern"


@pytest.mark.parametrize(
    ("body", "inputs"),
    [
        ('Both `a[` and "1 +" do it.', ("a[", "1 +")),
        ("An empty file does it.", ("",)),
        ("Give it the bytes 0x67, 0xff and it dies.", ("g\udcff",)),
        ("Give it `g\\x00\\r`.", ("g\0\r", "g\\x00\\r")),
        ("In `Ring::grow()` of `src/ring.c`, with `--fast`, at `1.2.3`, `abc1234` or 'the old one'.", ()),
        ("### Version\n\nSystem: Linux\n\nThanks!", ()),
    ],
)
def test_loose_inputs_are_the_pieces_that_are_no_words_or_names(body, inputs):
    assert report(body, ONE_ENDING).loose_inputs == inputs


@pytest.mark.parametrize(("words", "version"), [("That fixed it, thanks:", None), ("I see it too:", "2.4.1")])
def test_the_version_in_a_reply_that_confirms_the_fix_is_not_the_crashing_one(words, version):
    reply = f"{words}\n" + fenced("$ fern --version\nfern 2.4.1")
    assert read_report(Thread("Segfault", fenced("grow 3"), (reply,)), load_config(), "acme/fern").version == version


def test_a_panic_of_go_may_follow_output_that_lacks_its_line_end():
    output = "no such filepanic: runtime error: integer divide by zero\n\ngoroutine 1 [running]:\nmain.grow()\n\t/a/fern/a.go:4"
    crash = report(fenced(output)).crash
    assert (crash.kind, crash.message) == ("panic", "runtime error: integer divide by zero")
