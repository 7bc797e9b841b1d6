"""The fake's replies and payloads, held against the models that are generated from GitHub's OpenAPI description."""

import os
import subprocess
import sys

import pytest
import requests
from githubkit.webhooks import parse
from githubkit_schemas.v2022_11_28 import models
from pydantic import TypeAdapter, ValidationError

from bot.github.app import App
from bot.github.model import CheckRun, Comment
from bot.github.reader import Reader, read_repository
from bot.github.writer import Writer
from config.settings import Settings
from tests.support.fake_github import FakeGitHub
from tests.support.hosting import FIXED, host_tally

REPLIES = {
    "get_app": models.Integration,
    "list_installations": list[models.Installation],
    "create_token": models.InstallationToken,
    "list_repositories": models.InstallationRepositoriesGetResponse200,
    "get_user": models.PublicUser,
    "get_repository": models.FullRepository,
    "get_permission": models.RepositoryCollaboratorPermission,
    "get_file": models.ContentFile,
    "list_commits": list[models.Commit],
    "list_commit_comments": list[models.CommitComment],
    "create_commit_comment": models.CommitComment,
    "list_issues": list[models.Issue],
    "get_issue": models.Issue,
    "create_issue": models.Issue,
    "update_issue": models.Issue,
    "create_check_run": models.CheckRun,
    "list_caches": models.ActionsCacheList,
    "list_events": list[models.LabeledIssueEvent | models.UnlabeledIssueEvent | models.IssueEvent],
    "list_comments": list[models.IssueComment],
    "list_all_comments": list[models.IssueComment],
    "create_comment": models.IssueComment,
    "update_comment": models.IssueComment,
    "react_to_issue": models.Reaction,
    "react_to_comment": models.Reaction,
    "create_label": models.Label,
    "add_labels": list[models.Label],
    "remove_label": list[models.Label],
    "get_pull_request": models.PullRequest,
    "list_changed_files": list[models.DiffEntry],
    "list_review_comments": list[models.PullRequestReviewComment],
    "list_all_review_comments": list[models.PullRequestReviewComment],
    "list_reviews": list[models.PullRequestReview],
}
UNDESCRIBED = {
    "graphql",
    "git",
    "delete_comment",
    "delete_cache",
    "authorize",
    "redeem_code",
    "static",
}  # not REST, or no body


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    """The fake after every deed and every request, and its replies by route."""
    with FakeGitHub() as github:
        replies = []
        github.on_reply = lambda route, data: replies.append((route, data))
        project = host_tally(github, tmp_path_factory.mktemp("git"))
        repo, issue, pull = project.repo, project.report(), project.propose({"tally.c": FIXED})
        first = pull.comment("On a line", place="diff")
        pull.comment("A reply", place="diff", reply_to=first).edit("Edited")
        pull.comment("A review", place="review")
        pull.comment("In the conversation")
        issue.edit("Edited")
        issue.close(commit=project.tally.good)

        app = App(Settings(**github.settings))
        api = app.connect(next(app.installations()).id)
        reader, writer = Reader(api, read_repository(api, repo.id)), Writer(api, repo.id, False, lambda: None)
        writer.comment(1, "Hello")
        ours = reader.comments(1)[0]
        assert (
            app.identity.wrote(ours)
            and list(app.repositories(repo.installation.id))
            and reader.may_triage("maintainer")
        )
        writer.edit_comment(ours, "Hello again")
        writer.react_to_issue(1)
        writer.react_to_comment(Comment(id=first.id, place="diff"))
        writer.create_label("a/b", "ff0000", "Red")
        writer.add_labels(1, ["a/b", "c"])
        writer.remove_label(1, "a/b")
        writer.comment_on_commit(reader.last_change("tally.c"), "Hello")
        assert reader.file("README") and reader.commit_comments(project.tally.cause) and reader.closing_commit(1)
        assert reader.issue(2).is_pull_request and reader.issue_page(1)
        assert all(list(reader.comments_since("2020-01-01T00:00:00Z", place)) for place in ("conversation", "diff"))
        assert reader.pull_request(2) and reader.review_comments(2) and not reader.added_files(2)
        requests.get(f"{github.url}/user", headers={"Authorization": f"Bearer {github.issue_token('somebody')}"})
        writer.delete_comment(ours)
        writer.open_issue("Hello", "")
        repo.threads[3].set_type("Bug")
        writer.close_as_duplicate(3, issue.id)
        writer.add_check_run(CheckRun(head=pull.head, conclusion="success", title="Fine", summary="All is well."))
        repo.caches = [{"id": 1, "key": "a", "size_in_bytes": 1}]
        assert reader.original_of(3) == 1 and api.get(f"/repositories/{repo.id}/actions/caches")

        issue.reopen()
        issue.lock(False)
        issue.transfer(github.add_repository("else/where", repo.path)).delete()
        project.commit("Change", {"README": "x\n"})
        repo.release("v1")
        repo.rename(repo.name + "2")
        for action in ("created", "deleted"):
            github.announce_installation(repo.installation, action)
    return github, replies


def test_every_route_answers_as_described(played):
    github, replies = played
    routes = {rule.endpoint.rpartition(".")[2] for rule in github.app.url_map.iter_rules()}
    assert routes - UNDESCRIBED == REPLIES.keys() == {route for route, data in replies if data} - UNDESCRIBED
    for route, data in replies:
        TypeAdapter(REPLIES.get(route, dict)).validate_python(data)


def test_every_payload_is_as_described(played):
    for name, body, _ in played[0].deliveries:
        parse(name, body)
    with pytest.raises(ValidationError):
        parse("issues", played[0].deliveries[0][1].replace(b'"events_url"', b'"other"'))


def test_it_runs_as_a_program(played):
    (repo, *_) = played[0].repositories.values()
    command = [sys.executable, "-m", "tests.support.fake_github", f"acme/tally={repo.path}"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=os.environ | played[0].settings) as fake:
        try:
            url = fake.stdout.readline().split()[0].removeprefix("GITHUB_API_URL=")
            requests.post(f"{url}/people/acme/tally/issues", json={"title": "It crashes", "body": ""})
            requests.post(f"{url}/people/acme/tally/issues/1/comments", json={"body": "/repro"})
            assert requests.get(f"{url}/repos/acme/tally/issues/1").json()["comments"] == 1
        finally:
            fake.terminate()
    assert fake.returncode == 0
