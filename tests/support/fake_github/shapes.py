"""The fake's objects as JSON, with every field that GitHub's OpenAPI description requires."""

import time
import zlib

_USER_LINKS = "avatar followers following gists starred subscriptions organizations repos events received_events"
_REPOSITORY_LINKS = """archive assignees blobs branches collaborators comments commits compare contents contributors
deployments downloads events forks git_commits git_refs git_tags git issue_comment issue_events issues keys labels
languages merges milestones notifications pulls releases ssh stargazers statuses subscribers subscription tags teams
trees hooks svn"""
_REPOSITORY_COUNTS = """forks forks_count stargazers_count watchers watchers_count size open_issues open_issues_count
subscribers_count network_count"""
_PERMISSIONS = {"issues": "write", "pull_requests": "write", "contents": "read", "metadata": "read"}
_PULL_LINKS = "comments commits statuses html issue review_comments review_comment self"


def stamp(moment=None):
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(moment))


def _node(number, url, **fields):
    return {"id": number, "node_id": f"N_{number}", "url": url, **fields}


def _links(url, names):
    return {f"{name}_url": f"{url}/{name}" for name in names.split()}


def _each(names, value):
    return dict.fromkeys(names.split(), value)


def _times(thing):
    return {"created_at": stamp(thing.created), "updated_at": stamp(thing.updated)}


def _reactions(url, given):
    return {
        "url": f"{url}/reactions",
        **_each("+1 -1 laugh confused heart hooray rocket", 0),
        **_each("eyes total_count", len(given)),
    }


def user(github, login):
    if login is None:
        return None
    url = f"{github.url}/users/{login}"
    kind = "Bot" if login.endswith("[bot]") else "User"
    details = {"login": login, "type": kind, "site_admin": False, "gravatar_id": "", "html_url": url}
    return _node(zlib.crc32(login.encode()), url, **details, **_links(url, _USER_LINKS))


def profile(github, login):
    unset = _each("name company blog location email hireable bio", None)
    counts = _each("public_repos public_gists followers following", 0)
    return user(github, login) | unset | counts | _each("created_at updated_at", stamp(0))


def app(github):
    return {
        **_each("name slug", github.slug),
        **_each("external_url html_url", f"{github.url}/apps/{github.slug}"),
        **_each("created_at updated_at", stamp(0)),
        "id": github.app_id,
        "node_id": "N_app",
        "owner": user(github, "app-owner"),
        "description": None,
        "permissions": _PERMISSIONS,
        "events": [
            "issues",
            "issue_comment",
            "pull_request_review",
            "pull_request_review_comment",
            "push",
            "release",
            "repository",
        ],
    }


def installation(github, found):
    url = f"{github.url}/app/installations/{found.id}"
    return {
        **_links(url, "access_tokens repositories html"),
        **_each("single_file_name suspended_by suspended_at", None),
        **_times(found),
        "id": found.id,
        "account": user(github, found.owner),
        "repository_selection": "all",
        "app_id": github.app_id,
        "app_slug": github.slug,
        "target_id": found.id,
        "target_type": "User",
        "permissions": _PERMISSIONS,
        "events": app(github)["events"],
    }


def repository(repo):
    github, (owner, name) = repo.github, repo.name.split("/")
    return _node(repo.id, repo.url) | {
        **_links(repo.url, _REPOSITORY_LINKS),
        **_each(_REPOSITORY_COUNTS, 0),
        **_each("description homepage language license mirror_url", None),
        **_each("fork has_projects has_wiki has_pages has_discussions disabled", False),
        **_each("created_at updated_at pushed_at", stamp(0)),
        "name": name,
        "full_name": repo.name,
        "owner": user(github, owner),
        "private": repo.private,
        "archived": repo.archived,
        "visibility": "private" if repo.private else "public",
        "topics": [],
        "has_issues": True,
        "default_branch": "main",
        "html_url": repo.html_url,
        "clone_url": f"{github.url}/git/{repo.id}",
    }


def label(repo, name):
    colour, description = repo.labels.get(name, ("ededed", None))
    details = {"name": name, "color": colour, "description": description, "default": False}
    return _node(
        zlib.crc32(name.encode()), f"{repo.url}/labels/{name}", **details, **_each("archived_at archived_by", None)
    )


def _thread(found, url):
    return _node(found.id, url) | {
        **_each("assignee milestone active_lock_reason", None),
        **_times(found),
        "html_url": found.html_url,
        "number": found.number,
        "state": found.state,
        "title": found.title,
        "body": found.body,
        "user": user(found.repo.github, found.author),
        "labels": [label(found.repo, name) for name in found.labels],
        "assignees": [],
        "locked": found.locked,
        "closed_at": stamp(found.updated) if found.state == "closed" else None,
        "author_association": "NONE",
    }


def issue(found):
    shape = _thread(found, found.url) | _links(found.url, "labels comments events")
    shape |= {
        "repository_url": found.repo.url,
        "comments": len(found.comments),
        "reactions": _reactions(found.url, found.reactions),
    }
    if found.state == "closed":
        shape["state_reason"] = "duplicate" if found.duplicate_of else "completed"
    if found.type:
        shape["type"] = {"id": 1, "node_id": "N_type", "name": found.type, "description": None}
    if found.head:
        shape["pull_request"] = {"url": found.pull_url, **_links(found.pull_url, "diff html patch")}
    return shape


def pull_request(found):
    repo, url = found.repo, found.pull_url

    def end(ref, commit):
        return {
            "label": ref,
            "ref": ref,
            "sha": commit,
            "repo": repository(repo),
            "user": user(repo.github, found.author),
        }

    return _thread(found, url) | {
        **_links(url, "diff patch issue commits review_comments review_comment comments statuses"),
        **_each("merged_at merge_commit_sha auto_merge mergeable merged_by", None),
        **_each("merged maintainer_can_modify draft", False),
        **_each("comments review_comments commits additions deletions changed_files", 0),
        **_each("requested_reviewers requested_teams", []),
        "mergeable_state": "unknown",
        "head": end("topic", found.head),
        "base": end("main", repo.git("rev-parse", "main")),
        "_links": _each(_PULL_LINKS, {"href": url}),
    }


def comment(found):
    thread, github = found.thread, found.thread.repo.github
    url = f"{thread.repo.url}/{'issues' if found.place == 'conversation' else 'pulls'}/comments/{found.id}"
    shape = _node(found.id, url, body=found.body, user=user(github, found.author), author_association="NONE")
    shape |= {
        "html_url": f"{thread.html_url}#comment-{found.id}",
        "reactions": _reactions(url, found.reactions),
        **_times(found),
    }
    if found.place == "conversation":
        return shape | {
            "issue_url": thread.url,
            "performed_via_github_app": app(github) if found.author == github.login else None,
        }
    shape |= {
        "pull_request_url": thread.pull_url,
        "commit_id": thread.head,
        "_links": _each("self html pull_request", {"href": url}),
    }
    if found.place == "review":
        return shape | {"state": "COMMENTED", "submitted_at": stamp(found.created)}
    return shape | {
        **_each("line original_line position original_position pull_request_review_id", 1),
        **_each("start_line original_start_line", None),
        **({"in_reply_to_id": found.reply_to} if found.reply_to else {}),
        "diff_hunk": "@@ -1 +1 @@",
        "path": "README",
        "side": "RIGHT",
        "original_commit_id": thread.head,
    }


def event(found, kind, actor, name=None, commit=None):
    details = {"event": kind, "actor": user(found.repo.github, actor), "commit_id": commit, "created_at": stamp()}
    shape = _node(
        found.repo.github.new_id(),
        f"{found.url}/events",
        **details,
        **_each("commit_url performed_via_github_app", None),
    )
    return shape | ({"label": {"name": name, "color": label(found.repo, name)["color"]}} if name else {})


def reaction(github, login):
    return {
        "id": github.new_id(),
        "node_id": "N_reaction",
        "user": user(github, login),
        "content": "eyes",
        "created_at": stamp(),
    }


def file(repo, path, encoded):
    url = f"{repo.url}/contents/{path}"
    details = {
        "type": "file",
        "encoding": "base64",
        "size": len(encoded),
        "name": path.rpartition("/")[2],
        "path": path,
    }
    return details | {
        "content": encoded,
        "sha": "0" * 40,
        "url": url,
        "_links": _each("git html self", url),
        **_links(url, "git html download"),
    }


def changed_file(repo, status, path):
    counts = _each("additions deletions changes", 1)
    return {"sha": "0" * 40, "filename": path, "status": status, **counts, **_links(repo.url, "blob raw contents")}


def commit(repo, sha):
    url = f"{repo.url}/commits/{sha}"
    nobody = _each("author committer", None)
    inner = {"url": url, "message": "", "comment_count": 0, "tree": {"sha": sha, "url": url}, **nobody}
    return {
        "url": url,
        "sha": sha,
        "node_id": "N_commit",
        "commit": inner,
        "parents": [],
        **nobody,
        **_links(url, "html comments"),
    }


def commit_comment(repo, sha, login, body):
    details = {
        "body": body,
        "commit_id": sha,
        "user": user(repo.github, login),
        "author_association": "NONE",
        "html_url": repo.html_url,
    }
    return _node(
        repo.github.new_id(),
        repo.url,
        **details,
        **_each("path position line", None),
        **_each("created_at updated_at", stamp()),
    )


def check_run(repo, asked):
    output = asked["output"] | {"text": None, "annotations_count": 0, "annotations_url": repo.url}
    return _node(repo.github.new_id(), repo.url, **asked | {"output": output}) | {
        **_each("external_id html_url details_url check_suite app", None),
        **_each("started_at completed_at", stamp()),
        **{"status": "completed", "pull_requests": []},
    }


def push(repo, sha, paths):
    person = {"name": "Test", "email": "test@example.org"}
    pushed = {
        "id": sha,
        "tree_id": sha,
        "url": repo.url,
        "message": "",
        "timestamp": stamp(),
        "distinct": True,
        "modified": paths,
    }
    pushed |= _each("author committer", person)
    return {
        **_each("created deleted forced", False),
        **{"ref": "refs/heads/main", "before": "0" * 40, "after": sha, "base_ref": None, "compare": repo.html_url},
        **{"commits": [pushed], "head_commit": pushed, "pusher": person},
    }


def release(repo, tag):
    return _node(repo.github.new_id(), repo.url) | {
        **_links(repo.url, "assets html tarball upload zipball"),
        **_each("draft prerelease immutable", False),
        **_each("created_at updated_at published_at", stamp()),
        **_each("name tag_name", tag),
        **{"assets": [], "author": user(repo.github, "maintainer"), "body": None, "target_commitish": "main"},
    }
