"""Repositories, threads and comments, and what people do to them. Each deed sends its webhook."""

import subprocess
import time

from tests.support.fake_github import shapes


class Dated:
    def __init__(self, github):
        self.id = github.new_id()
        self.created = self.updated = time.time()
        self.reactions = set()  # who has reacted


class Installation(Dated):
    def __init__(self, github, owner):
        super().__init__(github)
        self.owner = owner
        self.may_write_checks = True


class Repository(Dated):
    """`path` is a git repository on branch `main`. Whoever is not in `roles` is a stranger."""

    def __init__(self, github, name, path, installation, private):
        super().__init__(github)
        self.github, self.name, self.path, self.installation, self.private = github, name, path, installation, private
        self.roles = {"maintainer": "admin"}
        self.labels = {}  # name -> colour, description
        self.threads = {}
        self.removed = {}  # number -> the thread that it was transferred to, or None if it was deleted
        self.commit_comments = []
        self.takes_commit_comments = True
        self.check_runs = []
        self.caches = None  # the Actions cache's entries; None where the token may not list them
        self.former_names = []
        self.archived = False

    @property
    def url(self):
        return f"{self.github.url}/repos/{self.name}"

    @property
    def html_url(self):
        return f"{self.github.web_url}/{self.name}"

    def git(self, *arguments, text=True):
        """Its output, or None if it fails."""
        done = subprocess.run(["git", "-C", self.path, "-c", "safe.directory=*", *arguments], capture_output=True)
        return None if done.returncode else done.stdout.decode().strip() if text else done.stdout

    def open_issue(self, title, body, by="reporter"):
        thread = Thread(self, title, body, by)
        thread.announce("opened", by)
        return thread

    def open_pull_request(self, title, body, head, by="contributor"):
        """`head` is a commit in the git repository."""
        thread = Thread(self, title, body, by)
        thread.push(head)
        return thread

    def announce(self, name, by, **payload):
        installation = {"id": self.installation.id, "node_id": "N_installation"}
        common = {
            "repository": shapes.repository(self),
            "sender": shapes.user(self.github, by),
            "installation": installation,
        }
        return self.github.deliver(name, payload | common)

    def announce_push(self, by="maintainer"):
        paths = self.git("show", "--name-only", "--format=", "main").splitlines()
        self.announce("push", by, **shapes.push(self, self.git("rev-parse", "main"), paths))

    def release(self, tag):
        self.announce("release", "maintainer", action="published", release=shapes.release(self, tag))

    def rename(self, name):
        self.former_names.append(self.name)
        before, self.name = self.name.split("/")[1], name
        self.announce("repository", "maintainer", action="renamed", changes={"repository": {"name": {"from": before}}})


class Thread(Dated):
    def __init__(self, repo, title, body, author):
        super().__init__(repo.github)
        self.repo, self.title, self.body, self.author = repo, title, body, author
        self.state, self.locked, self.head, self.merge_commit = "open", False, None, None
        self.type = self.duplicate_of = None
        self.labels, self.events, self.all_comments = [], [], []
        self.linked = []  # the issues that somebody linked to this pull request by hand
        self.number = len(repo.threads) + len(repo.removed) + 1
        repo.threads[self.number] = self

    @property
    def url(self):
        return f"{self.repo.url}/issues/{self.number}"

    @property
    def pull_url(self):
        return f"{self.repo.url}/pulls/{self.number}"

    @property
    def html_url(self):
        return f"{self.repo.html_url}/{'pull' if self.head else 'issues'}/{self.number}"

    @property
    def comments(self):
        return [comment for comment in self.all_comments if comment.place == "conversation"]

    def announce(self, action, by, **payload):
        self.updated = time.time()
        if not self.head:
            self.repo.announce("issues", by, action=action, issue=shapes.issue(self), **payload)

    def comment(self, body, by="maintainer", place="conversation", reply_to=None):
        comment = Comment(self, body, by, place, reply_to and reply_to.id)
        self.all_comments.append(comment)
        comment.announce("submitted" if place == "review" else "created", by)
        return comment

    def edit(self, body):
        before, self.body = self.body, body
        self.announce("edited", self.author, changes={"body": {"from": before or ""}})

    def push(self, head):
        self.head = head
        self.repo.git("update-ref", f"refs/pull/{self.number}/head", head)

    def add_label(self, name, by="maintainer"):
        if name not in self.labels:
            self.repo.labels.setdefault(name, ("ededed", None))
            self.labels.append(name)
            self.events.append(shapes.event(self, "labeled", by, name))
            self.announce("labeled", by, label=shapes.label(self.repo, name))

    def remove_label(self, name, by="maintainer"):
        self.labels.remove(name)
        self.events.append(shapes.event(self, "unlabeled", by, name))
        self.announce("unlabeled", by, label=shapes.label(self.repo, name))

    def set_type(self, name):
        self.type = name
        self.announce("typed", "maintainer", type=shapes.issue(self)["type"])

    def close(self, commit=None, merge_commit=None, duplicate_of=None, by="maintainer"):
        """By hand, by a commit's message, or by the merging of a pull request."""
        self.state, self.merge_commit, self.duplicate_of = "closed", merge_commit, duplicate_of
        self.events.append(shapes.event(self, "closed", by, commit=commit))
        self.announce("closed", by)

    def reopen(self):
        self.state, self.duplicate_of = "open", None
        self.announce("reopened", "maintainer")

    def lock(self, locked=True):
        self.locked = locked
        self.announce("locked" if locked else "unlocked", "maintainer")

    def delete(self):
        self._leave(None)
        self.announce("deleted", "maintainer")

    def transfer(self, repo):
        moved = Thread(repo, self.title, self.body, self.author)
        moved.all_comments = [Comment(moved, old.body, old.author, old.place, None) for old in self.comments]
        self._leave(moved)
        self.announce(
            "transferred",
            "maintainer",
            changes={"new_issue": shapes.issue(moved), "new_repository": shapes.repository(repo)},
        )
        moved.announce("opened", "maintainer")
        return moved

    def _leave(self, successor):
        self.repo.removed[self.number] = successor
        del self.repo.threads[self.number]


class Comment(Dated):
    def __init__(self, thread, body, author, place, reply_to):
        super().__init__(thread.repo.github)
        self.thread, self.body, self.author, self.place, self.reply_to = thread, body, author, place, reply_to
        self.history = [body]

    def announce(self, action, by, **payload):
        thread = self.thread
        thread.updated = time.time()
        if action == "edited":
            self.updated = thread.updated
        if self.place == "conversation":
            name, subject = "issue_comment", {"issue": shapes.issue(thread), "comment": shapes.comment(self)}
        else:
            name, key = (
                ("pull_request_review", "review")
                if self.place == "review"
                else ("pull_request_review_comment", "comment")
            )
            subject = {"pull_request": shapes.pull_request(thread), key: shapes.comment(self)}
        thread.repo.announce(name, by, action=action, **subject, **payload)

    def edit(self, body, by=None):
        before, self.body = self.body, body
        self.history.append(body)
        self.announce("edited", by or self.author, changes={"body": {"from": before}})

    def delete(self, by="maintainer"):
        self.thread.all_comments.remove(self)
        self.announce("deleted", by)
