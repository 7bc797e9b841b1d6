"""`crashbot setup`"""

import re
import secrets
from pathlib import Path
from typing import Annotated

from typer import Option

from config.errors import InputError

Url = Annotated[str, Option("--url", metavar="URL", help="The address at which GitHub can reach this server.")]
Organisation = Annotated[str | None, Option("--org", metavar="NAME", help="Who owns the App, if not you.")]
Name = Annotated[
    str | None, Option("--name", metavar="NAME", help="It must be unique on GitHub, where you confirm it.")
]
Public = Annotated[bool, Option("--public", help="Let accounts other than its owner install it.")]
ApiUrl = Annotated[
    str | None, Option("--api-url", metavar="URL", help="For GitHub Enterprise Server: https://HOST/api/v3.")
]
Port = Annotated[int, Option("--port", min=0, max=65535, help="Of the page that it serves on 127.0.0.1.")]

_MAX_NAME_CHARACTERS = 34  # GitHub's


def setup(
    url: Url,
    org: Organisation = None,
    name: Name = None,
    public: Public = False,
    api_url: ApiUrl = None,
    port: Port = 8123,
) -> None:
    """Create the GitHub App in a browser, and write its settings to .env in this folder."""
    from bot.apps.setup.flow import AppRequest, create_app, webhook_url
    from config.settings import load_settings

    settings, file = load_settings(), Path(".env")
    api_url = (api_url or settings.api_url).strip().rstrip("/")
    if not re.fullmatch(r"https?://(api\.[^\s/']+|[^\s/']+/api/v3)", api_url):
        raise InputError(f"the API's address is `{api_url}`; it must be like https://HOST/api/v3 or https://api.HOST")
    org = org and org.strip().removeprefix("@")
    if org and not re.fullmatch(r"[\w-]+", org):
        raise InputError(f"--org is `{org}`; it must be the organisation's name as in its URL")
    if name and len(name) > _MAX_NAME_CHARACTERS:
        raise InputError(f"--name may have at most {_MAX_NAME_CHARACTERS} characters")
    name = name or f"crashbot-{org or secrets.token_hex(3)}"[:_MAX_NAME_CHARACTERS]

    def show(address: str) -> None:
        """Print the address to open."""
        forwarded = re.findall(r":(\d+)/", address)[0]
        print(
            f"Open {address}\n(from another machine, after `ssh -L {forwarded}:127.0.0.1:{forwarded} SERVER`)",
            flush=True,
        )

    app = create_app(AppRequest(webhook_url(url), api_url, name, org, public), settings, file, port, show)
    print(
        f"Wrote {file.resolve()}, which holds the App's key. Next, in this folder:\n"
        "  1. crashbot serve\n"
        f"  2. Install the App: {app.html_url}/installations/new\n"
        "  3. crashbot doctor"
    )
