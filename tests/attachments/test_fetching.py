import gzip
import json

import pytest

from bot.attachments import LinkFailure, fetch_links, fetching
from bot.attachments.sites import MAX_GIST_DOWNLOADS, explorer_files
from bot.model.problems import Problem, ProblemKind
from bot.report.text.links import MAX_LINKS
from tests.attachments.archives import link, tarred, zipped

ATTACHED = "https://github.com/user-attachments/files/1/"
GIST = "0123456789abcdef0123456789abcdef"


def fetch(site, pages, *links):
    """The stand-in serves https://HOST/PATH at /HOST/PATH."""
    site.pages |= {url.removeprefix("https:/"): page for url, page in pages.items()}
    return fetch_links(links or pages, hosts=[site.host], route=lambda url: site.url + url.removeprefix("https:/"))


def contents(fetched):
    assert fetched.problems == ()
    return {file.name: file.data for files in fetched.files.values() for file in files}


@pytest.mark.parametrize(
    ("name", "data", "files"),
    [
        ("a.mlir.txt", b"module {}", {"a.mlir": b"module {}"}),
        ("a.mlir.gz", gzip.compress(b"module {}"), {"a.mlir": b"module {}"}),
        ("run.log", "Aborted".encode("utf-16"), {"run.log": b"Aborted"}),
        ("poc.txt", b"a\xff\0", {"poc.txt": b"a\xff\0"}),
        ("..%2F..%2Fup.bin", b"\xff\0", {".._.._up.bin": b"\xff\0"}),
        (
            "bug.zip",
            zipped({"bug/a.py": b"1", "bug/data/b": b"\xff", "__MACOSX/x": b""}),
            {"a.py": b"1", "data/b": b"\xff"},
        ),
        ("bug.tar.gz", tarred(("a.py", b"1", {})), {"a.py": b"1"}),
        ("names.zip", zipped({"-o": b"1", "$(a);b": b"2"}), {"o": b"1", "__a__b": b"2"}),
        ("model.pt", zipped({"weights": b"1"}), {"model.pt": zipped({"weights": b"1"})}),
    ],
    ids=[
        "renamed",
        "compressed",
        "utf-16",
        "bytes in a text",
        "odd name",
        "zip",
        "tar",
        "odd names inside",
        "zip inside",
    ],
)
def test_an_attachment_gives_its_files(site, name, data, files):
    assert contents(fetch(site, {ATTACHED + name: data})) == files


def test_a_file_on_github_is_fetched_raw(site):
    pages = {"https://raw.githubusercontent.com/ana/bugs/main/a.py": b"1"}
    assert contents(fetch(site, pages, "https://github.com/ana/bugs/blob/main/a.py?plain=1")) == {"a.py": b"1"}


def test_a_gist_gives_all_its_files_whole(site):
    raw = "https://gist.githubusercontent.com/ana/long.mlir"
    files = {"a.py": {"content": "1"}, "long.mlir": {"content": "mod", "truncated": True, "raw_url": raw}}
    files |= {"-b.bin": {"content": "/wA=", "encoding": "base64", "truncated": False}, "gone": None}
    pages = {f"https://api.github.com/gists/{GIST}": json.dumps({"files": files}).encode(), raw: b"module {}"}
    assert contents(fetch(site, pages, f"https://gist.github.com/ana/{GIST}")) == {
        "a.py": b"1",
        "b.bin": b"\xff\0",
        "long.mlir": b"module {}",
    }


def test_a_gist_gives_only_so_many_files(site):
    raw = "https://gist.githubusercontent.com/ana/long"
    for file, most in (
        ({"content": ""}, fetching.MAX_FILES),
        ({"truncated": True, "raw_url": raw}, MAX_GIST_DOWNLOADS),
    ):
        answer = json.dumps({"files": dict.fromkeys(range(most + 1), file)}).encode()
        pages = {f"https://api.github.com/gists/{GIST}": answer, raw: b""}
        assert len(contents(fetch(site, pages, f"https://gist.github.com/{GIST}"))) == most


COMPILERS = [{"id": "cg141"}, {"id": "cclang_assertions_trunk", "options": "-O2\n-g"}]


@pytest.mark.parametrize(
    "panes",
    [
        {"compilers": COMPILERS},
        {"executors": [{"compiler": compiler} for compiler in COMPILERS]},
        {"conformanceview": {"compilers": COMPILERS}},
    ],
)
def test_compiler_explorer_gives_the_source_and_the_command(site, panes):
    editor = {"language": "c", "source": "// Notes", "conformanceview": False, "compilers": [], "executors": []}
    answer = {"sessions": [editor, editor | {"source": "int a;"} | panes], "trees": []}
    fetched = fetch(
        site,
        {"https://godbolt.org/api/shortlinkinfo/abc": json.dumps(answer).encode()},
        "https://gcc.godbolt.org/z/abc",
    )
    assert contents(fetched) == {"example.c": b"int a;", "run.sh": b"clang -c -O2 -g example.c\n"}


@pytest.mark.parametrize(
    ("compiler", "command"),
    [
        ({"id": "armv8-cclang1810", "options": "-O2"}, "clang -c -target aarch64-linux-gnu -O2 example.c"),
        ({"id": "cppc64leclang"}, "clang -c -target powerpc64le example.c"),
        ({"id": "rv64-cclang", "options": "--target=avr"}, "clang -c --target=avr example.c"),
    ],
)
def test_a_cross_compiler_keeps_its_target(compiler, command):
    answer = {"sessions": [{"language": "c", "source": "int a;", "compilers": [compiler]}]}
    assert explorer_files(answer)[1].content == command + "\n"


@pytest.mark.parametrize(
    ("url", "status", "is_passing"),
    [
        *((f"https://gist.github.com/{GIST}", status, True) for status in (403, 429, 502)),
        (f"https://gist.github.com/{GIST}", 404, False),
        (ATTACHED + "a.py", 503, True),
        (ATTACHED + "a.py", 403, False),
    ],
)
def test_a_passing_fault_is_told_from_a_refusal(site, url, status, is_passing):
    class Refusing(site.RequestHandlerClass):
        def do_GET(self):
            self.send_error(status)

    site.RequestHandlerClass = Refusing
    fetched = fetch(site, {}, url)
    fault, failure = Problem(ProblemKind.NETWORK, url), LinkFailure(url, f"the server answered {status}")
    assert (fetched.faults, fetched.failures) == (((fault,), ()) if is_passing else ((), (failure,)))


def test_a_bad_link_is_a_problem_and_the_others_still_come(site, monkeypatch):
    monkeypatch.setattr(fetching, "MAX_TOTAL", 10)
    pages = {
        ATTACHED + "gone.py": None,
        ATTACHED + "up.zip": zipped({"../a": b""}),
        ATTACHED + "a.py": b"123456",
        ATTACHED + "b.py": b"123456",
    }
    fetched = fetch(
        site, pages | {f"https://api.github.com/gists/{GIST}": b"[]"}, *pages, f"https://gist.github.com/{GIST}"
    )
    assert list(fetched.files) == [ATTACHED + "a.py"]
    for problem, cause in zip(fetched.problems, ["404", "leaves the folder", "in all", "holds no files"], strict=True):
        assert cause in problem


@pytest.mark.parametrize(
    ("limit", "data", "cause"),
    [
        ("MAX_DOWNLOAD", b"x" * 1001, "larger than 1000 bytes"),
        ("MAX_TOTAL", zipped({"a": b"x" * 1001}), "unpacks to more than 1000 bytes"),
        ("MAX_TOTAL", zipped(dict.fromkeys(map(str, range(201)), b"")), "more than 200 files"),
        ("MAX_TOTAL", tarred(link("a", "b")), "is a link"),
    ],
    ids=["download", "unpacked", "files", "link"],
)
def test_an_attachment_is_held_to_the_limits(site, monkeypatch, limit, data, cause):
    monkeypatch.setattr(fetching, limit, 1000)
    assert cause in fetch(site, {ATTACHED + "a.zip": data}).problems[0]


def test_only_so_many_links_are_followed(site):
    fetch(site, {f"{ATTACHED}{number}.py": b"1" for number in range(MAX_LINKS + 1)})
    assert len(site.asked) == MAX_LINKS


def test_by_default_only_the_listed_hosts_are_asked(site):
    assert "not one of the listed hosts" in fetch_links([f"{site.url}/a.py"]).problems[0]
    assert site.asked == []
