import shutil
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.git.changes import edits_in
from bot.git.repository import Repository
from bot.history import index as index_module
from bot.history.fixes import likely_fixes
from bot.history.index import Index
from bot.history.terms import terms_of, terms_of_prose
from tests.history.store import AFTER, REPORT


def objects_in(clone):
    return Repository(clone).run("cat-file", "--batch-all-objects", "--batch-check")


def test_only_new_commits_are_read(repo, project, monkeypatch):
    repo.commit("One", {"src/one.cc": "1\n"})
    likely_fixes(project, REPORT, since=repo.start)
    read, real = [], index_module.read_commits
    monkeypatch.setattr(index_module, "read_commits", lambda *given: read.extend(given[1]) or real(*given))
    fix = repo.commit("Fix rehash", {"src/table.cc": AFTER})
    assert likely_fixes(project, REPORT, since=repo.start)[0].commit == fix
    assert read == [fix]


def test_a_deleted_or_damaged_index_changes_no_answer(repo, project):
    repo.commit("Fix rehash", {"src/table.cc": AFTER})
    answer = likely_fixes(project, REPORT, since=repo.start)
    (file,) = project.cache.glob("history/*/*.sqlite")
    file.write_bytes(b"not a database" * 100)
    assert likely_fixes(project, REPORT, since=repo.start) == answer
    shutil.rmtree(project.cache)
    assert likely_fixes(project, REPORT, since=repo.start) == answer


@pytest.mark.parametrize("lacking", ["blob:none", "tree:0"])
def test_a_partial_clone_is_used_as_it_is_and_a_fuller_one_is_read_again(repo, project, tmp_path, lacking):
    repo.commit("Rearrange", {"src/main.cc": None, "src/start.cc": "int main() { return 0; }\n"})
    fix = repo.commit("Fix rehash", {"src/table.cc": AFTER})
    clone = repo.clone(tmp_path / "partial", "--bare", f"--filter={lacking}")
    before = objects_in(clone)
    best = likely_fixes(replace(project, git=clone), REPORT, since=repo.start)[0]
    assert (best.commit, objects_in(clone)) == (fix, before)
    assert not any("the code at" in reason for reason in best.reasons)
    assert "the code at" in likely_fixes(project, REPORT, since=repo.start)[0].reasons[0]


def test_one_missing_blob_leaves_the_other_files_of_its_commit(repo, project):
    repo.commit("Fix rehash", {"src/table.cc": AFTER, "model.bin": b"\0weights"})
    blob = repo.git("rev-parse", "HEAD:model.bin")
    (repo.path / ".git/objects" / blob[:2] / blob[2:]).unlink()
    assert "the code at" in likely_fixes(project, REPORT, since=repo.start)[0].reasons[0]


def test_edits_name_their_functions_in_any_language_and_odd_files_do_no_harm(repo, project):
    padding = "        work()\n" * 8
    files = {
        "a b.py": f"class A:\n    def first(self):\n{padding}    def second(self):\n{padding}        OLD\n",
        "größe.rs": f"impl A {{\n    pub fn grow<T>(&self) {{\n{padding}        OLD\n    }}\n}}\n",
        "a.go": f"func (a *A) Shrink(n int) {{\n{padding}\tOLD\n}}\n",
        "a.h": f"struct A {{\n  static int count(int n) {{\n{padding}    OLD\n  }}\n}};\n".replace("\n", "\r\n"),
        "b.h": f"struct B {{\n        int deeply_nested(int n) {{\n{padding}    OLD\n        }}\n}};\n",
    }
    repo.commit("Add", files)
    odd = {'tab\t"name\n.c': b"caf\xe9\n", "hash.txt": f"{repo.start}\ndiff --git a b\n@@ -1 +1 @@\n"}
    changed = repo.commit("Change", {name: text.replace("OLD", "NEW") for name, text in files.items()} | odd)
    index = Index(Repository(repo.path), project.cache, project.scope)
    (diff,) = index.diffs(index.commits([changed]))
    edits = diff.edits_by_path()
    assert [edits[name] for name in files] == [
        [(20, 1, 1, "second")],
        [(11, 1, 1, "grow")],
        [(10, 1, 1, "Shrink")],
        [(11, 1, 1, "count")],
        [(11, 1, 1, "deeply_nested")],
    ]


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.lists(st.text("ghijklmnop", min_size=2, max_size=8), min_size=1, max_size=5))
def test_a_name_has_the_same_terms_in_every_spelling(words):
    spellings = ["_".join(words), "-".join(words), "".join(map(str.title, words)), "_".join(words).upper()]
    assert all(terms_of(spelling) == terms_of_prose(" ".join(words)) for spelling in spellings)


@pytest.mark.parametrize("indent", ["    ", "        ", "\t"])
def test_a_method_is_seen_however_it_is_indented(indent):
    hunk = f"@@ -1,3 +1,3 @@ class Table\n {indent}int rehash(int count) override {{\n-old\n+new\n end\n"
    assert [edit.function for edit in edits_in(hunk)] == ["rehash"]
