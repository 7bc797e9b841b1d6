"""The App and the token, as GitHub sees them."""

from collections.abc import Iterator, Mapping
from http import HTTPStatus
from typing import Any

from bot.github.app import App
from bot.github.errors import GitHubError, GoneError, OutageError
from bot.github.manifest import EVENTS, OPTIONAL_PERMISSIONS, PERMISSIONS
from bot.github.public import TokenAccount
from bot.model.checks import Check, Status, require
from config.errors import ConfigError
from config.settings import Settings

_LEVELS = ("none", "read", "write", "admin")
_UNREACHABLE = "Check GITHUB_API_URL and this machine's network. Enterprise Server's is https://HOST/api/v3."
_NEW_KEY = "Generate a private key on the App's settings page, and set GITHUB_PRIVATE_KEY_FILE to its path."
_SAME_SECRET = "Give the App's settings page and GITHUB_WEBHOOK_SECRET the same secret."


def check_token(settings: Settings) -> Iterator[Check]:
    """Check that GitHub takes GITHUB_TOKEN."""
    if not settings.token:
        yield Check(
            "token", "skipped", "without GITHUB_TOKEN, the command line reads public issues, 60 requests an hour"
        )
        return
    try:
        yield Check("token", "ok", f"GITHUB_TOKEN acts as {TokenAccount(settings).identity.login}")
    except OutageError as error:
        yield Check("token", "failed", str(error), _UNREACHABLE)
    except GitHubError as error:
        cure = "Set GITHUB_TOKEN to a token that has not expired, or unset it."
        yield Check("token", "failed", str(error), _cure_for(error, cure))


def check_app(settings: Settings) -> Iterator[Check]:
    """Check the App's key, permissions, events, webhook and installations."""
    if not settings.names_an_app:
        yield Check("app", "skipped", "none is set; only the service needs one, which `crashbot setup` creates")
        return
    try:
        app = App(settings)
        about = app.api.get("/app")
    except ConfigError as error:
        yield Check(
            "key", "failed", str(error), _NEW_KEY if settings.app_id else "Copy it from the App's settings page."
        )
        return
    except (GitHubError, OutageError) as error:
        cure = f"Check GITHUB_APP_ID and this machine's clock. If they are right: {_NEW_KEY}"
        yield Check("key", "failed", str(error), _cure_for(error, cure))
        return
    yield Check("key", "ok", f"GitHub takes it for the App {about['slug']}")
    yield _check_permissions(about["permissions"])
    missing = ", ".join(event for event in EVENTS if event not in about["events"])
    cure = "Subscribe to them under Permissions & events on the App's settings page."
    yield require("events", not missing, f"all {len(EVENTS)} are sent", f"the App does not get {missing}", cure)
    for name, check in (
        ("webhook", _check_webhook),
        ("deliveries", _check_deliveries),
        ("installations", _check_installations),
    ):
        try:
            yield check(app, settings)
        except (GitHubError, OutageError) as error:
            cure = "Make the webhook active on the App's settings page."
            yield Check(name, "failed", str(error), cure if isinstance(error, GoneError) else _UNREACHABLE)
    if settings.owners:
        yield Check("owners", "ok", ", ".join(settings.owners))
    else:
        cure = "Set CRASHBOT_OWNERS to the accounts that may use it."
        yield Check("owners", "warning", "whoever can install the App can run builds here, with the network", cure)


def _cure_for(error: GitHubError | OutageError, if_unauthorized: str) -> str:
    if isinstance(error, GitHubError) and error.status == HTTPStatus.UNAUTHORIZED:
        return if_unauthorized
    return _UNREACHABLE


def _lacking(granted: Mapping[str, str]) -> str:
    return ", ".join(f"{name}: {level}" for name, level in PERMISSIONS.items() if _exceeds(level, granted.get(name)))


def _exceeds(level: str, other: str | None) -> bool:
    return _LEVELS.index(level) > _LEVELS.index(other or "none")


def _check_permissions(granted: Mapping[str, str]) -> Check:
    page = "under Permissions & events on the App's settings page"
    if lacking := _lacking(granted):
        return Check("permissions", "failed", f"the App lacks {lacking}", f"Add them {page}.")
    useful = PERMISSIONS | OPTIONAL_PERMISSIONS
    spare = [f"{name}: {level}" for name, level in granted.items() if _exceeds(level, useful.get(name))]
    if spare:
        return Check("permissions", "warning", f"the App does not need {', '.join(spare)}", f"Take them away {page}.")
    return Check("permissions", "ok", "all that it needs, and no more")


def _check_webhook(app: App, settings: Settings) -> Check:
    hook = app.api.get("/app/hook/config")
    url = hook.get("url") or ""
    if not url.endswith("/webhook"):
        cure = "On the App's settings page, set it to the receiver's public address followed by /webhook."
        return Check("webhook", "warning" if url else "failed", f"its URL is `{url}`", cure)
    if hook.get("content_type") != "json":
        cure = 'Send {"content_type": "json"} to GitHub\'s `PATCH /app/hook/config`, as the App.'
        return Check("webhook", "failed", "it is sent as a form, which the receiver refuses", cure)
    if not hook.get("secret") or not settings.webhook_secret:
        problem = "GITHUB_WEBHOOK_SECRET is not set" if hook.get("secret") else "the App has no webhook secret"
        return Check("webhook", "failed", problem, _SAME_SECRET)
    if url.startswith("http:") or str(hook.get("insecure_ssl")) == "1":
        cure = "Serve the receiver over HTTPS, and switch SSL verification on."
        return Check("webhook", "warning", f"others on the way to {url} can read it", cure)
    return Check("webhook", "ok", f"signed JSON to {url}")


def _check_deliveries(app: App, settings: Settings) -> Check:
    """Check the newest delivery, which alone tells whether GitHub's webhook secret is ours."""
    newest: list[dict[str, Any]] = app.api.get("/app/hook/deliveries", per_page=1)
    if not newest:
        return Check("deliveries", "skipped", "GitHub has sent none lately")
    status, when = newest[0]["status_code"], newest[0]["delivered_at"]
    if HTTPStatus.OK <= status < HTTPStatus.MULTIPLE_CHOICES:
        return Check("deliveries", "ok", f"the newest, at {when}, was accepted")
    cure = (
        _SAME_SECRET
        if status == HTTPStatus.UNAUTHORIZED
        else "Start the receiver and Redis, and see that the webhook's URL leads to it."
    )
    cure += " Then redeliver it under Advanced on the App's settings page."
    # The first ping goes out before any receiver can know its secret.
    result: Status = "warning" if newest[0]["event"] == "ping" else "failed"
    return Check("deliveries", result, f"the newest, at {when}, ended with: {newest[0]['status']}", cure)


def _check_installations(app: App, settings: Settings) -> Check:
    served = {}
    for each in app.api.pages("/app/installations"):
        owner = (each.get("account") or {}).get("login", "")
        if settings.admits(owner) and not each.get("suspended_at"):
            served[owner] = each
    if not served:
        cure = "Install it from the App's page, on an account that CRASHBOT_OWNERS admits."
        return Check("installations", "warning", "it serves no account", cure)
    behind = [owner for owner, each in served.items() if _is_behind(each)]
    cure = "Once the App asks for them all, an owner of each account must approve that in its settings for the App."
    problem = f"permissions or events are missing on {', '.join(behind)}"
    return require("installations", not behind, f"accounts served: {len(served)}", problem, cure)


def _is_behind(installation: Mapping[str, Any]) -> bool:
    return bool(_lacking(installation["permissions"]) or set(EVENTS) - set(installation["events"]))
