import json
import subprocess
import sys

import pytest

from bot.host.text_files import decode
from bot.model.report import Thread
from bot.model.repro import ReproFile
from bot.report.reader import replace_repro
from bot.report.text.saved_thread import split_thread
from config.loading import load_config
from tests.report.fixtures import FOLDER, NAMES, expected, read, summary, text_of

SCRIPT = "# Segfault\n\n```python\nimport numkit\n{}\n```\n"


@pytest.mark.parametrize("name", NAMES)
def test_a_thread_is_read_as_its_expected_result(name):
    assert summary(text_of(name), expected(name)["repo"]) == expected(name)


@pytest.mark.parametrize(
    "saved",
    [
        pytest.param(lambda text: text.replace("\n", "\r\n").encode("utf-16"), id="powershell"),
        pytest.param(lambda text: text.encode("utf-8-sig"), id="byte-order-mark"),
        pytest.param(lambda text: text.replace(" ", "\xa0").encode(), id="non-breaking-spaces"),
        pytest.param(lambda text: text.replace("'", "’").replace('"', "”").encode("cp1252"), id="curly-quotes-in-1252"),
    ],
)
def test_how_a_file_was_saved_changes_nothing(saved):
    for name in (
        "gdb-assertion",
        "script-that-lost-its-indentation",
        "tvm-ffi-traceback-with-native-frames",
        "zig-panic",
    ):
        assert summary(decode(saved(text_of(name)), name), expected(name)["repo"]) == expected(name)


@pytest.mark.parametrize(
    "prefix",
    [
        "> ",
        "2025-01-07T09:00:01.1234567Z ",
        "1>",
        "# | ",
        "#9 41.72 ",
        "api-1  | ",
        "[rank0]: ",
        "(Worker pid=77) ",
        "\x1b[1;31m",
        "Jan  7 09:00:01 box shop[77]: ",
    ],
)
def test_what_a_log_collector_puts_before_each_line_changes_nothing(prefix):
    for name in (
        "asan-heap-overflow",
        "gdb-assertion",
        "go-panic-in-a-goroutine",
        "python-error-while-handling-another",
    ):
        log = text_of(name).split("```")[1].splitlines()
        found = summary("# It stops\n" + "\n".join(prefix + line for line in log), None)
        assert [found[key] for key in ("kind", "message", "top_frame")] == [
            expected(name)[key] for key in ("kind", "message", "top_frame")
        ]


def test_a_saved_thread_is_split_into_its_posts():
    text = "\ufeff\n# Title \r\nbody\r\n <!-- comment --> \r\none\n<!-- comment -->\ntwo <!-- comment -->\n"
    assert split_thread(text) == Thread("Title", "body", ("one", "two <!-- comment -->"))


def test_odd_characters_inside_a_string_are_part_of_the_repro():
    call = 'numkit.parse("it’s\xa0here")'
    assert call in read(SCRIPT.format(call)).repro.files[0].content


def test_trailing_spaces_hide_no_code():
    text = text_of("script-that-lost-its-indentation")
    assert read(text.replace("\n", "  \n"), "acme/numkit").repro == read(text, "acme/numkit").repro


@pytest.mark.parametrize(
    ("typed", "rewritten"),
    [
        ("uv run --with numpy python3.12 ~/bugs/a.py", "python a.py"),
        (r"C:\Python311\python.exe C:\Users\ana\a.py", "python a.py"),
        ("lldb -- $(which python) a.py", "python a.py"),
        ("cd /tmp && sudo PATH=/opt/bin SEED=3 valgrind -q python a.py 2> err.txt", "SEED=3 python a.py"),
        ("cargo run --release --bin numkit -- check a.py", "numkit check a.py"),
        ("uvx numkit@1.4.0 check --config=/home/ana/b.toml a.py | head", "numkit check --config=b.toml a.py"),
        ("numkit check --fast", "numkit check --fast a.py"),
    ],
)
def test_a_command_is_rewritten_for_the_sandbox(typed, rewritten):
    repro = read(f"# Segfault\n\na.py:\n```python\nx = f(1)\n```\n\n```\n$ {typed}\n```", "acme/numkit").repro
    assert (repro.command, repro.inferred) == (rewritten, False)


def test_a_command_is_inferred_from_the_config_with_the_flags_in_the_title():
    text = "# `--lower-affine` segfaults\n\nmy loop.mlir\n```\nfunc.func @f() {\n  return\n}\n```"
    repro = read(text, "llvm/llvm-project").repro
    assert (repro.command, repro.inferred) == ("mlir-opt --lower-affine loop.mlir", True)


@pytest.mark.parametrize("name", ["../../up.py", "/etc/up.py", "a/../../up.py", "-up.py", "'$(id) up.py'"])
def test_a_files_name_stays_inside_the_folder(name):
    report = read(f"# Segfault\n```\n$ cat > {name} <<EOF\nimport numkit\nEOF\n```")
    assert all(
        not file.name.startswith(("/", "-")) and ".." not in file.name and "$" not in file.name
        for file in report.repro.files
    )
    assert report.repro.files or name == "/etc/up.py"


def test_a_linters_input_is_not_run_as_a_script():
    repro = read("# Segfault\n```python\nimport os\nx: int = os.sep\n```", "acme/lintkit").repro
    assert (len(repro.files), repro.command) == (1, None)


def test_a_warning_that_quotes_code_is_no_repro():
    log = "/lib/lintkit/main.py:9: FutureWarning: this will change\n  tree = parse(source)\n"
    assert read(f"# Segfault\n```\n{log}```").repro.files == ()


def test_compiler_explorers_command_takes_the_posts_code():
    dump = "Stack dump:\n0.\tProgram arguments: /opt/compiler-explorer/bin/clang++ -o /app/output.s -S <source>"
    report = read(f"# It stops\n```cpp\nint a[0]{{1}};\n```\n```\n{dump}\n```", "llvm/llvm-project")
    assert (report.repro.command, report.missing) == ("clang++ -o output.s -S repro.cpp", ())


def test_fetched_files_complete_the_repro_and_a_fetched_log_gives_the_crash():
    text = SCRIPT.format('numkit.load("/data/ana/model.bin")') + "https://github.com/user-attachments/files/1/all.zip"
    assert read(text).missing == ("model.bin",)
    log = ReproFile("run.log", text_of("gdb-assertion"))
    report = read(text, fetched={read(text).links[0]: [ReproFile("data/model.bin", "\0\udcff"), log]})
    assert report.missing == ()
    assert {file.name: file.data for file in report.repro.files} == {
        "repro.py": b'import numkit\nnumkit.load("model.bin")\n',
        "model.bin": b"\0\xff",
    }
    assert report.repro.repairs == ("made `repro.py` read `model.bin` from its own folder",)
    assert report.crash.top_frame.function == "shop::Cart::checkout"


def test_a_fetched_script_gives_the_command():
    link = "https://godbolt.org/z/abc"
    files = [ReproFile("example.cpp", "int f();"), ReproFile("run.sh", "clang++ -c -O2 example.cpp\n")]
    report = read(f"# Clang crashes\n{link}", "llvm/llvm-project", fetched={link: files})
    assert (report.repro.command, report.missing) == ("clang++ -c -O2 example.cpp", ())
    assert files[0] in report.repro.files


def test_links_to_the_projects_source_are_no_repro():
    links = ["https://github.com/acme/numkit/blob/main/src/sum.c", "https://github.com/ana/bugs/blob/main/a.py"]
    assert read("# Segfault\n" + " and ".join(links) + ".", "acme/numkit").links == (links[1],)


def test_a_maintainer_can_say_that_it_is_a_crash():
    report = read(text_of("error-raised-for-misuse"), "acme/numkit", assume_crash=True)
    assert (report.crash.kind, report.crash.top_frame.function) == ("exception", "reshape")
    assert read("# Odd\nIt stops.", assume_crash=True).is_crash


@pytest.mark.parametrize(
    ("comment", "content", "command"),
    [
        ("/repro", "import numkit\nold()\n", "python -O a.py"),
        ("/repro This works better:\n```python\nimport numkit\nnew()\n```", "import numkit\nnew()\n", "python -O a.py"),
        ("/repro\n```sh\npython -X dev a.py\n```", "import numkit\nold()\n", "python -X dev a.py"),
    ],
)
def test_a_comment_replaces_the_files_or_the_command(comment, content, command):
    report = read(SCRIPT.format("old()") + "\nRun `python -O a.py`.")
    repro = replace_repro(report, comment, load_config()).repro
    assert (repro.files, repro.command) == ((ReproFile("a.py", content),), command)


def crashbot(*arguments):
    program = "import sys; from bot.apps.cli import main; sys.argv[0] = 'crashbot'; main()"
    return subprocess.run(
        [sys.executable, "-c", program, *map(str, arguments)], capture_output=True, text=True, cwd=FOLDER.parents[2]
    )


def test_parse_prints_an_object_a_line():
    paths = [FOLDER / "zig-panic.md", FOLDER / "hang-with-backtrace.md"]
    objects = [json.loads(line) for line in crashbot("parse", *paths, "--json").stdout.splitlines()]
    assert [(item["source"], item["kind"]) for item in objects] == [(str(paths[0]), "panic"), (str(paths[1]), None)]


def test_duplicates_prints_the_groups():
    paths = [
        str(FOLDER / f"{name}.md")
        for name in ("gdb-double-free", "tsan-data-race", "asan-double-free", "rust-stack-overflow")
    ]
    printed = json.loads(crashbot("duplicates", *paths, "--json").stdout)
    assert printed == {"groups": [[paths[0], paths[2]]], "without_signature": [paths[3]]}
