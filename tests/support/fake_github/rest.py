"""The fake's routes, with the habits of GitHub that trip up a client: pages, redirects and refusals."""

import base64
import os
import secrets
import subprocess
import time
from datetime import datetime
from urllib.parse import urlencode

from flask import Blueprint, Response, abort, g, jsonify, redirect, request

from tests.support.fake_github import shapes

MAX_COMMENT_CHARACTERS = 65_536

routes = Blueprint("github", __name__)


def fail(status, message):
    response = jsonify(message=message)
    response.status_code = status
    abort(response)


def page_of(items, shape=lambda item: item, wrap=lambda items: items):
    size, page = min(request.args.get("per_page", 30, int), 100), request.args.get("page", 1, int)
    if page * size > g.github.deepest_item and "after" not in request.args:
        fail(422, "Pagination with the page parameter is not supported for large datasets")
    response = jsonify(wrap([shape(item) for item in items[(page - 1) * size : page * size]]))
    if page * size < len(items):
        query = urlencode(request.args.to_dict() | {"page": page + 1, "after": f"cursor-{page}"})
        response.headers["Link"] = f'<{g.github.url}{request.path}?{query}>; rel="next"'
    return response


def since(things):
    start = datetime.fromisoformat(request.args.get("since", shapes.stamp(0))).timestamp()
    return [thing for thing in things if thing.updated >= start]


def visible(repo):
    caller = g.caller
    if repo is None or (caller.only and repo.id not in caller.only):
        abort(404)
    inside = caller.installation is repo.installation if caller.installation else caller.login is not None
    if repo.private and not (inside and (caller.installation or repo.roles.get(caller.login))):
        abort(404)
    if request.method != "GET" and not inside and request.endpoint not in ("github.git", "github.graphql"):
        fail(403, "Resource not accessible by integration")
    return repo


def in_repository(verb, rule):
    """Serves the rule under both of a repository's addresses, and turns `number` into its thread."""

    def register(function):
        def view(repo_id=None, owner=None, name=None, **arguments):
            repos = list(g.github.repositories.values())
            for repo in repos:
                if f"{owner}/{name}" in repo.former_names:
                    rest = request.full_path.removeprefix(f"/repos/{owner}/{name}").rstrip("?")
                    return redirect(f"{g.github.url}/repositories/{repo.id}{rest}", 301 if verb == "GET" else 307)
            repo = visible(next((each for each in repos if each.id == repo_id or each.name == f"{owner}/{name}"), None))
            if "number" not in arguments:
                return function(repo, **arguments)
            number = arguments.pop("number")
            if moved := repo.removed.get(number):
                rest = request.path.partition(f"/issues/{number}")[2]
                return redirect(f"{moved.url}{rest}", 301 if verb == "GET" else 307)
            thread = repo.threads.get(number) or abort(410 if number in repo.removed else 404)
            if "/pulls/" in rule and not thread.head:
                abort(404)
            return function(thread, **arguments)

        for root in ("/repositories/<int:repo_id>", "/repos/<owner>/<name>"):
            routes.add_url_rule(root + rule, function.__name__, view, methods=[verb])
        return function

    return register


def require_app():
    if not g.caller.is_app:
        fail(401, "A JSON web token could not be decoded")


@routes.get("/app")
def get_app():
    require_app()
    return shapes.app(g.github)


@routes.get("/app/installations")
def list_installations():
    require_app()
    return page_of(list(g.github.installations.values()), lambda found: shapes.installation(g.github, found))


@routes.post("/app/installations/<int:number>/access_tokens")
def create_token(number):
    require_app()
    installation = next((each for each in list(g.github.installations.values()) if each.id == number), None) or abort(
        404
    )
    narrowing = request.get_json(silent=True) or {}
    only, permissions = narrowing.get("repository_ids", ()), narrowing.get("permissions")
    return {
        "token": g.github.issue_token(g.github.login, installation, only, permissions),
        "expires_at": shapes.stamp(time.time() + 3600),
    }, 201


@routes.get("/installation/repositories")
def list_repositories():
    repos = [repo for repo in list(g.github.repositories.values()) if repo.installation is g.caller.installation]
    return page_of(repos, shapes.repository, lambda page: {"total_count": len(repos), "repositories": page})


@routes.get("/user")
def get_user():
    if not g.caller.login or g.caller.login.endswith("[bot]"):
        fail(403 if g.caller.login else 401, "Resource not accessible by integration")
    return shapes.profile(g.github, g.caller.login)


@in_repository("GET", "")
def get_repository(repo):
    return shapes.repository(repo)


@in_repository("GET", "/collaborators/<login>/permission")
def get_permission(repo, login):
    role = repo.roles.get(login, "read") or abort(404)  # None stands for an account that was deleted
    permission = {"maintain": "write", "triage": "read"}.get(role, role)
    return {"permission": permission, "role_name": role, "user": shapes.user(g.github, login) | {"role_name": role}}


@in_repository("GET", "/contents/<path:path>")
def get_file(repo, path):
    content = repo.git("show", f"{request.args.get('ref', 'main')}:{path}", text=False)
    return abort(404) if content is None else shapes.file(repo, path, base64.encodebytes(content).decode())


@in_repository("GET", "/commits")
def list_commits(repo):
    return page_of(
        repo.git("rev-list", "main", "--", request.args["path"]).split(), lambda sha: shapes.commit(repo, sha)
    )


@in_repository("GET", "/commits/<sha>/comments")
def list_commit_comments(repo, sha):
    return page_of([comment for comment in repo.commit_comments if comment["commit_id"] == sha])


@in_repository("POST", "/commits/<sha>/comments")
def create_commit_comment(repo, sha):
    if not repo.takes_commit_comments:
        fail(403, "Resource not accessible by integration")
    repo.commit_comments.append(shapes.commit_comment(repo, sha, g.caller.login, request.json["body"]))
    return repo.commit_comments[-1], 201


@in_repository("GET", "/issues")
def list_issues(repo):
    threads = [
        each for each in since(list(repo.threads.values())) if request.args.get("state", "open") in ("all", each.state)
    ]
    if label := request.args.get("labels"):
        threads = [each for each in threads if label in each.labels]
    if creator := request.args.get("creator"):
        threads = [each for each in threads if each.author == creator]
    threads.sort(
        key=lambda each: getattr(each, request.args.get("sort", "created")),
        reverse=request.args.get("direction") != "asc",
    )
    return page_of(threads, shapes.issue)


@in_repository("GET", "/issues/<int:number>")
def get_issue(thread):
    return shapes.issue(thread)


@in_repository("POST", "/issues")
def create_issue(repo):
    return shapes.issue(repo.open_issue(request.json["title"], request.json["body"], g.caller.login)), 201


@in_repository("PATCH", "/issues/<int:number>")
def update_issue(thread):
    assert (request.json["state"], request.json["state_reason"]) == ("closed", "duplicate")
    originals = [each for each in thread.repo.threads.values() if each.id == request.json["duplicate_issue_id"]]
    thread.close(duplicate_of=originals[0] if originals else fail(422, "Validation Failed"), by=g.caller.login)
    return shapes.issue(thread)


@in_repository("POST", "/check-runs")
def create_check_run(repo):
    if not repo.installation.may_write_checks:
        fail(403, "Resource not accessible by integration")
    repo.check_runs.append(request.json)
    return shapes.check_run(repo, request.json), 201


@in_repository("GET", "/actions/caches")
def list_caches(repo):
    if repo.caches is None:
        fail(403, "Resource not accessible by integration")
    return page_of(repo.caches, wrap=lambda page: {"total_count": len(repo.caches), "actions_caches": page})


@in_repository("DELETE", "/actions/caches/<int:key>")
def delete_cache(repo, key):
    repo.caches = [entry for entry in repo.caches if entry["id"] != key]
    return "", 204


@routes.get("/login/oauth/authorize")
def authorize():
    """Whoever is `signed_in` agrees at once."""
    if request.args["client_id"] != g.github.client_id:
        abort(404)
    g.github.codes[code := secrets.token_hex(10)] = g.github.signed_in
    return redirect(f"{request.args['redirect_uri']}?{urlencode({'code': code, 'state': request.args['state']})}")


@routes.post("/login/oauth/access_token")
def redeem_code():
    login = g.github.codes.pop(request.form["code"], None)
    if not login or request.form["client_secret"] != g.github.client_secret:
        return {"error": "bad_verification_code"}
    return {"access_token": g.github.issue_token(login), "token_type": "bearer"}


@in_repository("GET", "/issues/<int:number>/events")
def list_events(thread):
    return page_of(thread.events)


@in_repository("GET", "/issues/<int:number>/comments")
def list_comments(thread):
    return page_of(thread.comments, shapes.comment)


def comments_of(repo, place):
    found = [
        each for thread in list(repo.threads.values()) for each in list(thread.all_comments) if each.place == place
    ]
    return sorted(found, key=lambda comment: comment.id)


def comment_by_id(repo, key, place="conversation"):
    return next((comment for comment in comments_of(repo, place) if comment.id == key), None) or abort(404)


def body_for(thread):
    if thread.locked:
        fail(403, "Unable to create comment because issue is locked.")
    if len(request.json["body"]) > MAX_COMMENT_CHARACTERS:
        fail(422, "Body is too long (maximum is 65536 characters)")
    return request.json["body"]


@in_repository("GET", "/issues/comments")
def list_all_comments(repo):
    return page_of(since(comments_of(repo, "conversation")), shapes.comment)


@in_repository("POST", "/issues/<int:number>/comments")
def create_comment(thread):
    return shapes.comment(thread.comment(body_for(thread), g.caller.login)), 201


@in_repository("PATCH", "/issues/comments/<int:key>")
def update_comment(repo, key):
    comment = comment_by_id(repo, key)
    comment.edit(body_for(comment.thread), g.caller.login)
    return shapes.comment(comment)


@in_repository("DELETE", "/issues/comments/<int:key>")
def delete_comment(repo, key):
    comment_by_id(repo, key).delete(g.caller.login)
    return "", 204


def react(subject):
    subject.reactions.add(g.caller.login)
    return shapes.reaction(g.github, g.caller.login), 201


@in_repository("POST", "/issues/<int:number>/reactions")
def react_to_issue(thread):
    return react(thread)


@in_repository("POST", "/<any(issues, pulls):kind>/comments/<int:key>/reactions")
def react_to_comment(repo, kind, key):
    return react(comment_by_id(repo, key, "diff" if kind == "pulls" else "conversation"))


@in_repository("POST", "/labels")
def create_label(repo):
    label = request.json
    if label["name"] in repo.labels or len(label["name"]) > 50 or len(label["description"]) > 100:
        fail(422, "Validation Failed")
    repo.labels[label["name"]] = (label["color"], label["description"])
    return shapes.label(repo, label["name"]), 201


@in_repository("POST", "/issues/<int:number>/labels")
def add_labels(thread):
    for name in request.json["labels"]:
        thread.add_label(name, g.caller.login)
    return shapes.issue(thread)["labels"]


@in_repository("DELETE", "/issues/<int:number>/labels/<path:label>")
def remove_label(thread, label):
    thread.remove_label(label if label in thread.labels else abort(404), g.caller.login)
    return shapes.issue(thread)["labels"]


@in_repository("GET", "/pulls/<int:number>")
def get_pull_request(thread):
    return shapes.pull_request(thread)


def changes_of(thread):
    lines = thread.repo.git("diff", "--name-status", "--no-renames", f"main...{thread.head}").splitlines()
    return [({"A": "added", "D": "removed"}.get(line[0], "modified"), line[2:]) for line in lines]


@in_repository("GET", "/pulls/<int:number>/files")
def list_changed_files(thread):
    return page_of(changes_of(thread), lambda change: shapes.changed_file(thread.repo, *change))


@in_repository("GET", "/pulls/<int:number>/comments")
def list_review_comments(thread):
    return page_of([comment for comment in thread.all_comments if comment.place == "diff"], shapes.comment)


@in_repository("GET", "/pulls/comments")
def list_all_review_comments(repo):
    return page_of(since(comments_of(repo, "diff")), shapes.comment)


@in_repository("GET", "/pulls/<int:number>/reviews")
def list_reviews(thread):
    return page_of([comment for comment in thread.all_comments if comment.place == "review"], shapes.comment)


@routes.post("/graphql")
def graphql():
    """It knows the bot's queries by their names."""
    query, variables = request.json["query"], request.json["variables"]
    if g.github.graphql_error:
        return {"errors": [{"type": g.github.graphql_error, "message": "API rate limit already exceeded"}]}
    if "query Viewer" in query:
        return {"data": {"viewer": {"login": g.caller.login}}}
    name = f"{variables['owner']}/{variables['name']}"
    repo = visible(
        next((each for each in list(g.github.repositories.values()) if name in (each.name, *each.former_names)), None)
    )
    if "query Closer" in query:
        commit = repo.threads[variables["number"]].merge_commit
        closer = commit and {"mergeCommit": {"oid": commit}}
        return {"data": {"repository": {"issue": {"timelineItems": {"nodes": [{"closer": closer}]}}}}}
    if "query Original" in query:
        found = repo.threads[variables["number"]].duplicate_of
        original = found and {"number": found.number, "repository": {"databaseId": found.repo.id}}
        return {"data": {"repository": {"issue": {"duplicateOf": original}}}}
    if "query LinkedIssues" in query:
        linked = repo.threads[variables["number"]].linked
        nodes = [{"number": each.number, "repository": {"databaseId": each.repo.id}} for each in linked]
        return {"data": {"repository": {"pullRequest": {"closingIssuesReferences": {"nodes": nodes}}}}}
    if variables["first"] >= 50:  # with their files, so many outlast GraphQL's ten seconds
        fail(502, "Something went wrong while executing your query. This may be the result of a timeout.")
    pulls = [each for each in list(repo.threads.values()) if each.head and each.state == "open"]
    nodes, start = [], int(variables["after"] or 0)
    end = start + variables["first"]
    for pull in pulls[start:end]:
        files = [{"path": path} for _, path in changes_of(pull)]
        nodes.append(
            {"number": pull.number, "title": pull.title, "changedFiles": len(files), "files": {"nodes": files[:50]}}
        )
    return {
        "data": {
            "repository": {
                "pullRequests": {"pageInfo": {"hasNextPage": end < len(pulls), "endCursor": str(end)}, "nodes": nodes}
            }
        }
    }


@routes.route("/git/<int:key>/<path:rest>", methods=["GET", "POST"])
def git(key, rest):
    """Fetches, served by git's own CGI program."""
    if not g.caller.login and not g.github.takes_anonymous_clones:
        abort(429)
    variables = {
        "PATH": os.environ["PATH"],
        "GIT_PROJECT_ROOT": visible(g.github.repositories.get(key)).path,
        "GIT_HTTP_EXPORT_ALL": "1",
        "PATH_INFO": f"/{rest}",
        "REQUEST_METHOD": request.method,
        "QUERY_STRING": request.query_string.decode(),
        "CONTENT_TYPE": request.content_type or "",
        "HTTP_CONTENT_ENCODING": request.headers.get("Content-Encoding", ""),
    }
    command = ["git", "-c", "safe.directory=*", "http-backend"]
    head, _, body = subprocess.run(command, input=request.data, env=variables, capture_output=True).stdout.partition(
        b"\r\n\r\n"
    )
    headers = dict(line.split(": ", 1) for line in head.decode().splitlines())
    return Response(body, headers.pop("Status", "200 OK"), headers)
