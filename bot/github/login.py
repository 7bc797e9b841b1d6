"""Signing a person in through GitHub, to learn whether they may see a repository."""

from dataclasses import dataclass
from urllib.parse import urlencode

import requests

from bot.github.errors import GitHubError, GoneError, OutageError
from bot.github.manifest import web_address
from bot.github.public import connect_with_token
from bot.github.reader import read_repository

TIMEOUT_SECONDS = 10


@dataclass(frozen=True)
class Login:
    """The App's side of GitHub's web flow."""

    api_url: str
    client_id: str
    client_secret: str
    callback_url: str

    def start_url(self, state: str) -> str:
        """Return the page on which GitHub asks the person to sign in."""
        query = urlencode({"client_id": self.client_id, "redirect_uri": self.callback_url, "state": state})
        return f"{web_address(self.api_url)}/login/oauth/authorize?{query}"

    def may_read(self, code: str, repository: int) -> bool:
        """Tell whether the person who came back with this code can see the repository. Their token is not kept."""
        api = connect_with_token(self.api_url, self._redeem(code))
        try:
            read_repository(api, repository)
        except GoneError:
            return False
        return True

    def _redeem(self, code: str) -> str:
        try:
            reply = requests.post(
                f"{web_address(self.api_url)}/login/oauth/access_token",
                data={"client_id": self.client_id, "client_secret": self.client_secret, "code": code},
                headers={"Accept": "application/json"},
                timeout=TIMEOUT_SECONDS,
            ).json()
        except requests.RequestException as error:
            raise OutageError(f"GitHub did not finish the sign-in: {type(error).__name__}") from None
        if "access_token" not in reply:
            raise GitHubError(f"GitHub refused the sign-in: {reply.get('error')}")
        return str(reply["access_token"])
