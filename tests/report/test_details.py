"""Single facts of a report, in the many ways that people give them."""

import pytest

from tests.report.fixtures import read


def report(body, repo="acme/numkit"):
    return read(f"# Segfault\n\n{body}\n", repo)


@pytest.mark.parametrize(
    "body",
    [
        "- numkit => 1.4.2",
        "numkit\uff1a1.4.2",
        '`pip install "numkit[gpu]==1.4.2"`',
        "implementation 'org.acme.numkit:core:1.4.2'",
        '```toml\n[package]\nversion = "0.1.0"\n[dependencies]\nnumkit = { version = "1.4.2" }\n```',
        "| numkit | |\n|---|---|\n| 1.4.1 | \u2705 |\n| 1.4.2 | segfault |",
        "thread 'main' panicked at /u/.cargo/registry/src/x/numkit-1.4.2/src/a.rs:7:4:\nno",
        "Affected: 1.4.2",
        "With numkit 1.4.2 we got a segfault.",
        "Built release 1.4.2 and ran it.",
        "> numkit 1.4.2",
        "The version of the numkit crate I used was v1.4.2, which is old.",
        "| Python | numkit | OS |\n|---|---|---|\n| 3.12.1 | 1.4.2 | Debian 12.1 |",
        "Package | Source | Version\n--- | --- | ---\nnumpy | pip | 2.1.0\nnumkit | conda | 1.4.2",
        "numkit-1 is old, and so is numkit 1.4.2.",
        "numkit 1.4.1 is not affected. It happens with numkit 1.4.2.",
        "I can't repro on numkit 1.4.3, but numkit 1.4.2 dies.",
        "It goes down.\n<!-- comment -->\nWhich version is this?\n<!-- comment -->\n1.4.2",
    ],
)
def test_the_version(body):
    assert report(body).version == "1.4.2"


@pytest.mark.parametrize(
    ("repo", "body", "version"),
    [
        ("iree-org/iree", "candidate-20230307.451", "20230307.451"),
        ("llvm/llvm-project", "clang-format version 19.1.0", "19.1.0"),
        ("llvm/llvm-project", "I ran clang++-17 on it.", "17"),
        ("acme/numkit", "Seen with numkit 11 and Python 3.", "11"),
        ("acme/numkit", "I ran numkit 20 times.", None),
        ("acme/numkit", "Built release 0.8", "0.8"),
        ("acme/numkit2", "Successfully installed numkit2-5.1.2", "5.1.2"),
        ("acme/numkit", "2024.04.10 12:00:01 numkit stopped", None),
    ],
)
def test_the_version_in_a_projects_own_spelling(repo, body, version):
    assert report(body, repo).version == version


@pytest.mark.parametrize(
    "body",
    [
        "version: 5731 (3f1ae2e3)",
        "numkit\uff1a1.4\uff083f1ae2e3\uff09",
        "{'numkit_version': '2.1.0.dev0+git20240601.3f1ae2e3'}",
        "```\n$ git rev-parse --short HEAD\n3f1ae2e3\n```",
        "Which commit are you on?\n<!-- comment -->\nIt's `3f1ae2e3`",
        "I pulled 3f1ae2e3 and it goes down.",
        "The loop was added in commit 77aa01bc. I am on commit 3f1ae2e3.",
    ],
)
def test_the_commit(body):
    assert report(body).commit == "3f1ae2e3"


@pytest.mark.parametrize(
    ("body", "missing"),
    [
        ("```sql\nCREATE TABLE e AS FROM 'events.parquet';\n```", ("events.parquet",)),
        ("```\n$ numkit -m ~/models/tiny.gguf\n```", ("tiny.gguf",)),
        ("```\n$ echo 'a b' > in.txt\n$ numkit in.txt\n```", ()),
        ('```python\nimport numkit\nnumkit.load(f"{root}/grid.npy")\n```', ("grid.npy",)),
        ('```python\nimport numkit\nnumkit.load(\n    3,\n    "grid.npy",\n)\n```', ("grid.npy",)),
    ],
)
def test_what_is_missing(body, missing):
    assert report(body).missing == missing


@pytest.mark.parametrize(
    ("body", "name"),
    [
        ("```\n$ echo 'a b' > in.txt\n$ numkit in.txt\n```", "in.txt"),
        (".numkit-style\n```yaml\nalign: left\n```\n```c\nint a;\n```", ".numkit-style"),
        ("```\nD SELECT f(\n>   1);\n```", "repro.sql"),
        ("```c\nint a;\n```\n<!-- comment -->\nllvm-reduce gives:\n```llvm\ndeclare void @f()\n```", "repro.ll"),
        ("```python\n%%writefile blur.py\nimport numkit\n```", "blur.py"),
        ("```python\nimport numkit\n```\nSave it as `edge.py`.", "edge.py"),
        ("`import numkit; numkit.blur([])`", "repro.py"),
    ],
)
def test_a_file_of_the_repro(body, name):
    assert name in [file.name for file in report(body).repro.files]


def test_every_other_version_of_the_project_is_a_rival():
    found = report("numkit 1.3.0 works, but numkit 1.4.2 dies, with numpy 2.1.0.\n<!-- comment -->\nAlso on 1.5.1.")
    assert (found.version, found.good_version, found.rival_versions) == ("1.4.2", "1.3.0", ("1.5.1", "1.3.0"))


def test_a_program_that_the_trace_names_is_the_one_to_run():
    body = "```\n./stress --rounds=9\n```\ngives\n```\nstress: db/set.cc:44: Unref: Assertion `refs > 0' failed.\n```"
    assert report(body).repro.command == "./stress --rounds=9"


SCRIPT = "import numkit\nnumkit.blur([])\n"
OTHER = "import numkit\nnumkit.blur([1, 2])\n"


@pytest.mark.parametrize(
    ("body", "content"),
    [
        ("```\n1 | import numkit\n2 | numkit.blur([])\n```", SCRIPT),
        ("```\n$ cat -n in.txt\n     1\tred\n     2\tblue\n$ numkit in.txt\n```", "red\nblue\n"),
        ("```\n$ cat in.txt\n1 red\n2 blue\n$ numkit in.txt\n```", "1 red\n2 blue\n"),
        ("in.txt:\n```\n1\tred\n2\tblue\n```\n`numkit in.txt`", "1\tred\n2\tblue\n"),
        ("in.txt:\n```\n1\n2\n```\n`numkit in.txt`", "1\n2\n"),
    ],
)
def test_a_listing_loses_its_line_numbers_and_data_keeps_its_own(body, content):
    assert [file.content for file in report(body).repro.files] == [content]


@pytest.mark.parametrize(
    "body",
    [
        "```python\n{other}```\nworks, but\n```python\n{script}```\ndoes not.",
        "This runs fine:\n```python\n{other}```\nThis dies:\n```python\n{script}```",
        "```python\n{other}```\n<!-- comment -->\nI trimmed it:\n```python\n{script}```",
        "```python\n{script}```\n<!-- comment -->\nI can't repro with this:\n```python\n{other}```",
    ],
)
def test_of_two_scripts_the_crashing_one_is_taken(body):
    assert report(body.format(script=SCRIPT, other=OTHER)).repro.files[0].content == SCRIPT


@pytest.mark.parametrize(
    "body",
    [
        "All I did was numkit --fast in.txt and it went down.",
        "Use <code>numkit --fast in.txt</code> to see it.",
        "```\nStarting program: /opt/bin/numkit --fast in.txt\n```",
        "```\n$ numkit\n--fast in.txt\n```",
        "```\n╰─$ numkit --fast in.txt\n```",
        "```\n$ numkit --fast in.txt  # crashes\n$ numkit --slow in.txt  # fine\n```",
    ],
)
def test_the_command(body):
    assert report(f"in.txt:\n```\nred\n```\n{body}").repro.command == "numkit --fast in.txt"


@pytest.mark.parametrize(
    ("body", "platform"), [("On my M2 Air", "macos"), ("Pop!_OS 22.04", "linux"), ("In python:3.12-slim", "linux")]
)
def test_the_platform(body, platform):
    assert report(body).os == platform


def test_a_path_that_the_end_of_the_log_cuts_off_is_no_file():
    heading = "==7==ERROR: AddressSanitizer: heap-buffer-overflow on address 0x6020"
    blamed = report(f"```\n{heading}\n    #0 0x44cb34 in next_char /home/me/numk").crash.top_frame
    assert (blamed.function, blamed.file) == ("next_char", None)


def test_the_error_that_a_reply_shows_after_the_fix_hides_no_crash():
    error = 'Traceback (most recent call last):\n  File "<stdin>", line 1, in <module>\nTypeError: expected a grid'
    opening = "# Rotating crashes Python\n\nCalling it with a number gives me a segmentation fault.\n"
    found = read(f"{opening}<!-- comment -->\nFrom now on you get:\n```\n{error}\n```\n", "acme/numkit")
    assert found.crash.kind == "segfault"


def test_a_processor_on_which_it_works_is_not_the_reporters():
    assert report("It dies on my laptop.\n\nOn an amd64 server it runs without problems.").arch is None
