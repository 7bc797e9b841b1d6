"""The GitHub App: its identity, its installations and their tokens."""

import time
from collections.abc import Iterator
from datetime import datetime
from functools import cached_property
from http import HTTPStatus

from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives.asymmetric.rsa import RSAPrivateKey
from cryptography.hazmat.primitives.serialization import load_pem_private_key
from github import Auth
from pydantic import AliasPath, Field

from bot.github.api import Api
from bot.github.errors import GitHubError, UninstalledError
from bot.github.model import Identity, Part, Repository
from config.errors import ConfigError
from config.redaction import keep_secret
from config.settings import Settings

RENEW_SECONDS_EARLY = 300


class Installation(Part):
    """The App on one account."""

    id: int
    owner: str = Field("", validation_alias=AliasPath("account", "login"))
    updated_at: datetime
    suspended_at: datetime | None = None


class App:
    """Signs in as the App, and as each of its installations."""

    def __init__(self, settings: Settings) -> None:
        self._id, key = settings.require_app()
        _check_key(key)
        keep_secret(key)
        signer = Auth.AppAuth(self._id, key)
        self._url = settings.api_url
        self._connections: dict[int, Api] = {}
        self._tokens: dict[int, tuple[str, float]] = {}
        self.api = Api(self._url, lambda _: signer.token)

    @cached_property
    def identity(self) -> Identity:
        """Ask GitHub under which name the App writes."""
        return Identity(login=f"{self.api.get('/app')['slug']}[bot]", app_id=self._id)

    def installations(self) -> Iterator[Installation]:
        """List the installations that are not suspended."""
        found = map(Installation.model_validate, self.api.pages("/app/installations"))
        return (installation for installation in found if not installation.suspended_at)

    def repositories(self, installation: int) -> Iterator[Repository]:
        """List the repositories of one installation."""
        listed = self.connect(installation).pages("/installation/repositories", "repositories")
        return map(Repository.model_validate, listed)

    def connect(self, installation: int) -> Api:
        """Return the installation's connection, which renews its own token."""
        if installation not in self._connections:
            self._connections[installation] = Api(self._url, lambda anew: self._token(installation, anew))
        return self._connections[installation]

    def git_token(self, installation: int, repository: int) -> str:
        """Make a fresh token that can only read this one repository."""
        return self._mint(installation, {"repository_ids": [repository], "permissions": {"contents": "read"}})[0]

    def _token(self, installation: int, anew: bool) -> str:
        if anew or self._tokens.get(installation, ("", 0))[1] < time.time() + RENEW_SECONDS_EARLY:
            self._tokens[installation] = self._mint(installation, {})
        return self._tokens[installation][0]

    def _mint(self, installation: int, narrowing: dict[str, object]) -> tuple[str, float]:
        try:
            minted = self.api.request("POST", f"/app/installations/{installation}/access_tokens", narrowing).data
        except GitHubError as error:
            if error.status in (HTTPStatus.FORBIDDEN, HTTPStatus.NOT_FOUND):
                raise UninstalledError(f"installation {installation} was removed or suspended") from None
            raise
        keep_secret(minted["token"])
        return minted["token"], datetime.fromisoformat(minted["expires_at"]).timestamp()


def _check_key(pem: str) -> None:
    try:
        usable = isinstance(load_pem_private_key(pem.encode(), None), RSAPrivateKey)
    except (ValueError, TypeError, UnsupportedAlgorithm):
        usable = False
    if not usable:
        raise ConfigError("the App's private key is not an unencrypted RSA key in PEM form, as GitHub issues it")
