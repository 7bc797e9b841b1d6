"""The hidden record in the bot's comment."""

import json
from dataclasses import replace
from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from bot.github.writer import MAX_COMMENT_CHARACTERS
from bot.model.crash import Crash, Frame
from bot.model.findings import Findings, Row
from bot.model.outcome import Outcome, Result
from bot.model.repro import Repro, ReproFile
from bot.model.revision import Revision
from bot.service.thread.record import Record, comment_body, dump_record, load_record, record_in
from config.redaction import keep_secret

CRASH = Crash("segfault", frames=tuple(Frame(f"f{n}", "a.c", n) for n in range(5000)), text="trace " * 9000)
ROW = Row(Revision("1.2.0", day=date(2024, 5, 1)), Outcome(Result.SAME_CRASH, 3, 3, CRASH, command="tally in"))
REPRO = Repro((ReproFile("in", b"\xff\x00".decode(errors="surrogateescape") * 50_000),), "tally in")
RECORD = Record(1, 7, 70, "basis", 1.5, Findings(CRASH, repro=REPRO, reduced=REPRO, install="make", reported=ROW))
HOSTILE = st.lists(
    st.sampled_from(["-->", "--!>", "<!--", "---", "\n", "@someone", "#1", "\\", '"', "é", "\udcff"])
).map("".join)


def with_findings(**fields):
    return replace(RECORD, findings=replace(RECORD.findings, **fields))


def test_the_store_keeps_all_of_it_binary_files_included():
    assert load_record(dump_record(RECORD)) == RECORD


def test_the_comment_keeps_the_results_and_no_command():
    body = comment_body("x" * 40_000, RECORD)
    findings = record_in(body, 7, 70).findings
    assert len(body) <= MAX_COMMENT_CHARACTERS and "tally in" not in body
    assert findings.reported.revision == ROW.revision and findings.verdict == RECORD.findings.verdict


def test_findings_too_large_for_the_comment_are_left_out_whole():
    body = comment_body("x" * 40_000, with_findings(probed=(ROW,) * 500))
    assert len(body) <= MAX_COMMENT_CHARACTERS and "x" * 40_000 in body and not record_in(body, 7, 70).complete


def test_it_is_tied_to_its_repository_its_issue_and_its_version():
    body = comment_body("Hello", RECORD)
    assert record_in(body.replace("\n", "\r\n") + "\r\n", 7, 70)
    assert not record_in(body, 8, 70) and not record_in(body, 7, 71)
    assert not record_in(body.replace('"version":1', '"version":2'), 7, 70)
    assert not record_in(body[:-200] + " -->", 7, 70)


def test_a_command_that_a_writer_edits_in_is_dropped():
    planted = {"repro": {"command": "planted", "files": [{"name": "../a", "content": ""}]}, "install": "planted"}
    body = comment_body("Hello", RECORD).replace('"findings":{', f'"findings":{json.dumps(planted)[:-1]},')
    findings = record_in(body, 7, 70).findings
    assert "planted" in body and findings.repro == Repro() and findings.install is None


@pytest.mark.parametrize("revision", ["../../etc", "--output=x", "a/b", "a b"])
def test_a_revision_that_could_be_a_path_or_an_option_voids_it(revision):
    assert not record_in(comment_body("Hello", RECORD).replace("1.2.0", revision), 7, 70)


def test_a_record_in_the_visible_text_counts_for_nothing():
    forged = comment_body("", replace(RECORD, basis="forged"))
    assert record_in(comment_body(forged, RECORD), 7, 70).basis == "basis"


def test_a_secret_reaches_neither_part():
    keep_secret("known--only<to>us")
    body = comment_body("It printed known--only<to>us", with_findings(notes=("known--only<to>us",)))
    assert "known" not in body and record_in(body, 7, 70).findings.notes == ("[redacted]",)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(HOSTILE)
def test_no_text_can_leave_the_hidden_part(text):
    body = comment_body("Hello", Record(1, 7, 70, "basis", 1.5, Findings(Crash("abort", text))))
    hidden = MarkdownIt().parse(body)[-1].content
    assert hidden.startswith("<!-- crashbot:record") and hidden.count("--") == 2 and "@" not in hidden
    assert record_in(body, 7, 70).findings.crash.message == text


def test_the_visible_text_gives_way_to_the_record():
    body = comment_body("x" * 70_000, RECORD)
    assert len(body) <= MAX_COMMENT_CHARACTERS and record_in(body, 7, 70)


def test_a_commit_that_could_be_an_option_voids_it():
    body = comment_body("Hello", with_findings(site_commit="abc123"))
    assert record_in(body, 7, 70) and not record_in(body.replace("abc123", "--output=x"), 7, 70)
