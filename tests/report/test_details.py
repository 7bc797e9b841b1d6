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
    ],
)
def test_the_version(body):
    assert report(body).version == "1.4.2"


@pytest.mark.parametrize(
    ("repo", "body", "version"),
    [
        ("iree-org/iree", "candidate-20230307.451", "20230307.451"),
        ("llvm/llvm-project", "clang-format version 19.1.0", "19.1.0"),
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
    ],
)
def test_a_file_of_the_repro(body, name):
    assert name in [file.name for file in report(body).repro.files]


def test_a_program_that_the_trace_names_is_the_one_to_run():
    body = "```\n./stress --rounds=9\n```\ngives\n```\nstress: db/set.cc:44: Unref: Assertion `refs > 0' failed.\n```"
    assert report(body).repro.command == "./stress --rounds=9"
