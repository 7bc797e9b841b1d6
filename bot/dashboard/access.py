"""Who may see a page. A visitor's rights lie in a signed cookie, which holds no token."""

import hmac
import secrets
import time
from typing import NamedTuple

from flask import Flask, request, session

from bot.github.login import Login
from bot.service.store import HOUR
from config.settings import Settings

SIGN_IN_SECONDS = HOUR  # after which GitHub is asked again, so access that was taken away ends
MAX_REPOSITORIES = 20  # in one cookie


class PendingSignIn(NamedTuple):
    """A sign-in for which the browser has gone to GitHub."""

    state: str
    repository: int
    next: str


class Access:
    """Answers for the visitor of the current request."""

    def __init__(self, app: Flask, settings: Settings) -> None:
        assert settings.dashboard_url
        self._operator_token = settings.operator_token.get_secret_value() if settings.operator_token else ""
        self.login = None
        if settings.client_id and settings.client_secret:
            callback = f"{settings.dashboard_url.rstrip('/')}/dashboard/callback"
            self.login = Login(
                settings.api_url, settings.client_id, settings.client_secret.get_secret_value(), callback
            )
        # The same in every receiver, and new whenever either secret is changed.
        secret = settings.require_webhook_secret() + self._operator_token
        app.secret_key = hmac.digest(secret.encode(), b"crashbot dashboard cookie 1", "sha256")
        app.config.update(
            SESSION_COOKIE_NAME="crashbot",
            SESSION_COOKIE_PATH="/dashboard",
            SESSION_COOKIE_SAMESITE="Lax",
            SESSION_COOKIE_SECURE=settings.dashboard_url.startswith("https:"),
        )

    @property
    def takes_token(self) -> bool:
        """Tell whether the operator has set a token."""
        return bool(self._operator_token)

    def is_operator(self) -> bool:
        """Tell whether the visitor has given the operator's token, in the form or as a bearer token."""
        bearer = request.headers.get("Authorization", "").removeprefix("Bearer ")
        return session.get("operator", 0) > time.time() or self._is_operators_token(bearer)

    def may_see(self, repository: int) -> bool:
        """Tell whether the visitor may see a private repository."""
        return self.is_operator() or session.get("repositories", {}).get(str(repository), 0) > time.time()

    def sign_in_as_operator(self, token: str) -> bool:
        """Let the visitor in if the token is right."""
        if not self._is_operators_token(token):
            return False
        session["operator"] = time.time() + SIGN_IN_SECONDS
        return True

    def start_sign_in(self, repository: int) -> str | None:
        """Return the page on GitHub that signs the visitor in, if that is set up."""
        if self.login is None:
            return None
        pending = PendingSignIn(secrets.token_urlsafe(), repository, request.path)
        session["pending"] = list(pending)
        return self.login.start_url(pending.state)

    def finish_sign_in(self, state: str, code: str) -> str | None:
        """Return the page that the visitor wanted, if this browser began the sign-in and GitHub grants the access."""
        stored = session.pop("pending", None)
        if self.login is None or stored is None:
            return None
        pending = PendingSignIn(*stored)
        if not hmac.compare_digest(state.encode(), pending.state.encode()):
            return None
        if not self.login.may_read(code, pending.repository):
            return None
        granted = session.get("repositories", {}) | {str(pending.repository): time.time() + SIGN_IN_SECONDS}
        session["repositories"] = dict(sorted(granted.items(), key=lambda item: item[1])[-MAX_REPOSITORIES:])
        return pending.next

    def _is_operators_token(self, token: str) -> bool:
        return self.takes_token and hmac.compare_digest(token.encode(), self._operator_token.encode())
