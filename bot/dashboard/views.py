"""The dashboard's routes."""

import logging
import re
from collections.abc import Callable, Iterable, Iterator
from datetime import UTC, datetime
from http import HTTPStatus
from typing import Any, NoReturn, Protocol

from flask import Blueprint, Flask, Response, abort, redirect, request, url_for
from werkzeug.wrappers import Response as AnyResponse

from bot.comment.render import render
from bot.dashboard.access import Access
from bot.dashboard.pacing import BusyError, Pacer
from bot.github.errors import GitHubError, OutageError
from bot.github.model import Repository
from bot.github.writer import printable
from bot.model.case import Project
from bot.pages.listing import Entry, Listing
from bot.pages.summary import Summary
from bot.pages.templates import fill, fill_listing
from bot.service.job import JobStatus
from bot.service.repository.storage import RepositoryStorage
from bot.service.repository.summaries import Summaries
from bot.service.store import SERVED, Store
from bot.service.thread.state import ThreadState
from bot.service.work.logs import AttemptLogs
from config.cache import cache_folder
from config.schema import RepoConfig
from config.settings import Settings

log = logging.getLogger(__name__)

MAX_ISSUES = 500  # on a repository's page
MAX_JOBS = 100  # of each state on the operator's page
MAX_FORM_BYTES = 4096

_OWN_PAGE = re.compile(r"/dashboard/[\w/]*", re.ASCII)
_HEADERS = {
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
    "X-Robots-Tag": "noindex",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "private, no-store",
}


class JobList(Protocol):
    """The service's unfinished jobs."""

    def statuses(self) -> list[JobStatus]:
        """Describe each."""


def add_dashboard(app: Flask, settings: Settings, store: Store, jobs: JobList) -> None:
    """Serve the dashboard from the receiver's app."""
    views, pacer = _Views(settings, store, jobs, Access(app, settings)), Pacer()
    routes = Blueprint("dashboard", __name__, url_prefix="/dashboard")
    pages: dict[str, Callable[..., AnyResponse]] = {
        "/": views.front_page,
        "/operator": views.operator_page,
        "/<int:repository_id>": views.repository_page,
        "/<int:repository_id>/<int:number>": views.issue_page,
        "/<int:repository_id>/<int:number>/logs/<key>": views.log_page,
    }
    for rule, view in pages.items():
        routes.get(rule)(pacer.turn()(view))
    routes.post("/sign-in")(pacer.turn()(views.sign_in_as_operator))
    routes.get("/callback")(pacer.place()(views.finish_sign_in))  # it waits for GitHub, and holds up no page
    routes.register_error_handler(BusyError, _busy)
    routes.after_request(_with_headers)
    app.register_blueprint(routes)


class _Views:
    def __init__(self, settings: Settings, store: Store, jobs: JobList, access: Access) -> None:
        self._settings = settings
        self._store = store
        self._jobs = jobs
        self._access = access

    def front_page(self) -> Response:
        """List the repositories that the visitor may see."""
        known = self._describe(map(int, self._store.fields(SERVED)))
        shown = [each for each in known if self._is_visible(each)]
        return _page("repositories.html", repositories=sorted(shown, key=lambda each: each.full_name.lower()))

    def repository_page(self, repository_id: int) -> Response:
        """List a repository's open crashes, those with the same signature together."""
        repository = self._require_access(repository_id)
        stored = Summaries(self._storage(repository_id)).newest_open(MAX_ISSUES)
        summaries = {str(number): summary for number, summary in sorted(stored.items())}
        listing = Listing()
        for key, summary in summaries.items():
            listing.add(key, summary)
        duplicate_sets = listing.duplicate_sets()
        entries = _grouped_by_signature(repository_id, summaries, listing.keys_in_order(), duplicate_sets)
        subtitle = f"Open issues that Crashbot has triaged: {len(summaries)}."
        text = fill_listing(
            listing, duplicate_sets, entries, subject=repository.full_name, subtitle=subtitle, problems=()
        )
        return _html(text)

    def issue_page(self, repository_id: int, number: int) -> Response:
        """Show an issue's findings and attempts."""
        repository, storage = self._require_access(repository_id), self._storage(repository_id)
        summary, record = self._require_summary(repository_id, number), ThreadState(storage, number).draft
        project = Project(repository.full_name, RepoConfig(), cache_folder(), id=repository.id, host=repository.host)
        return _page(
            "issue.html",
            repository=repository,
            number=number,
            summary=summary,
            comment=render(record.findings, project, number) if record else "",
            attempts=AttemptLogs(storage, number).attempts(),
        )

    def log_page(self, repository_id: int, number: int, key: str) -> Response:
        """Send an attempt's log as plain text."""
        self._require_access(repository_id)
        self._require_summary(repository_id, number)
        text = AttemptLogs(self._storage(repository_id), number).log(key)
        if text is None:
            abort(HTTPStatus.NOT_FOUND, "There is no such log. It may have expired.")
        return Response(text, mimetype="text/plain", headers={"Content-Security-Policy": "default-src 'none'; sandbox"})

    def operator_page(self) -> Response:
        """Show what is stuck, running, queued and put off."""
        if not self._access.is_operator():
            self._ask_to_sign_in("This page needs the token in CRASHBOT_OPERATOR_TOKEN.", request.path)
        statuses = self._jobs.statuses()
        states: dict[str, list[JobStatus]] = {"stuck": [], "running": [], "queued": [], "put off": []}
        for status in statuses:
            states[status.state].append(status)
        repositories = self._describe({status.job.repository for status in statuses})
        names = {repository.id: repository.full_name for repository in repositories}
        return _page("operator.html", states=states, names=names, most=MAX_JOBS)

    def sign_in_as_operator(self) -> AnyResponse:
        """Take the operator's token from the form."""
        request.max_content_length = MAX_FORM_BYTES
        wanted = request.form.get("next", "")
        if not _OWN_PAGE.fullmatch(wanted):
            wanted = url_for(".front_page")
        if not self._access.sign_in_as_operator(request.form.get("token", "")):
            self._ask_to_sign_in("That is not the operator's token.", wanted)
        return redirect(wanted, HTTPStatus.SEE_OTHER)

    def finish_sign_in(self) -> AnyResponse:
        """Take the browser back from GitHub."""
        try:
            wanted = self._access.finish_sign_in(request.args.get("state", ""), request.args.get("code", ""))
        except (GitHubError, OutageError) as error:
            log.warning("a sign-in failed: %s", error)
            abort(HTTPStatus.BAD_GATEWAY, "GitHub did not finish the sign-in. Open the page again.")
        if wanted is None:
            abort(HTTPStatus.FORBIDDEN, "Your account can't see that repository, or the sign-in was not begun here.")
        return redirect(wanted, HTTPStatus.SEE_OTHER)

    def _require_access(self, repository_id: int) -> Repository:
        """Stop a visitor who may not see a repository. A private one and an unknown one get the same answer."""
        repository = self._storage(repository_id).kept_repository()
        is_public = repository is not None and not repository.private
        if not is_public and not self._access.may_see(repository_id):
            github_url = self._access.start_sign_in(repository_id)
            self._ask_to_sign_in("This page is private, or does not exist.", request.path, github_url)
        if repository is None:
            abort(HTTPStatus.NOT_FOUND, "Crashbot does not serve that repository.")
        return repository

    def _is_visible(self, repository: Repository) -> bool:
        return not repository.private or self._access.may_see(repository.id)

    def _require_summary(self, repository_id: int, number: int) -> Summary:
        summary = Summaries(self._storage(repository_id)).get(number)
        if summary is None:
            abort(HTTPStatus.NOT_FOUND, "Crashbot keeps nothing on that issue.")
        return summary

    def _ask_to_sign_in(self, text: str, wanted: str, github_url: str | None = None) -> NoReturn:
        page = _page(
            "sign_in.html", text=text, next=wanted, github_url=github_url, takes_token=self._access.takes_token
        )
        page.status_code = HTTPStatus.UNAUTHORIZED
        abort(page)

    def _storage(self, repository_id: int) -> RepositoryStorage:
        return RepositoryStorage(self._store, repository_id, self._settings)

    def _describe(self, ids: Iterable[int]) -> list[Repository]:
        return list(filter(None, (self._storage(each).kept_repository() for each in ids)))


def _grouped_by_signature(
    repository_id: int, summaries: dict[str, Summary], order: list[str], duplicate_sets: list[list[str]]
) -> Iterator[Entry]:
    """Yield the issues in their order, but each followed by the others that have its signature."""
    set_of = {}
    for members in duplicate_sets:
        set_of.update(dict.fromkeys(members, members))
    shown = set()
    for first in order:
        for key in [first, *sorted(set_of.get(first, ()), key=int)]:
            if key not in shown:
                shown.add(key)
                link = url_for(".issue_page", repository_id=repository_id, number=key)
                yield Entry(key, summaries[key], link=link, follows=key != first)


def _page(template: str, **values: Any) -> Response:
    return _html(fill(template, url_for=url_for, when=_when, **values))


def _html(pieces: Iterable[str]) -> Response:
    return Response(printable("".join(pieces)), mimetype="text/html")


def _when(moment: float) -> str:
    return datetime.fromtimestamp(moment, UTC).strftime("%Y-%m-%d %H:%M UTC")


def _busy(error: BusyError) -> Response:
    headers = {"Retry-After": "1"}
    return Response("The dashboard is busy. Try again.\n", HTTPStatus.TOO_MANY_REQUESTS, headers, "text/plain")


def _with_headers(response: Response) -> Response:
    response.headers.update(_HEADERS)
    return response
