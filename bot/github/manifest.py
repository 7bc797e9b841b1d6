"""What the App asks of GitHub, and its creation from a manifest."""

from typing import Any
from urllib.parse import quote, urlsplit

from pydantic import AliasPath, Field

from bot.github.api import Api
from bot.github.model import Part

PERMISSIONS = {"issues": "write", "pull_requests": "write", "contents": "read", "metadata": "read"}
OPTIONAL_PERMISSIONS = {"checks": "write"}  # without it, `/verify` makes no check run
# Every App also gets the events of its installations.
EVENTS = (
    "issues",
    "issue_comment",
    "pull_request_review",
    "pull_request_review_comment",
    "push",
    "release",
    "repository",
)


class NewApp(Part):
    """An App that was just created, with its secrets."""

    id: int
    html_url: str
    owner: str = Field("", validation_alias=AliasPath("owner", "login"))
    pem: str
    webhook_secret: str | None = None
    client_id: str = ""
    client_secret: str = ""


def manifest(name: str, webhook_url: str, redirect_url: str, *, public: bool) -> dict[str, Any]:
    """Describe the App that GitHub is to create."""
    address = webhook_url.removesuffix("/webhook")
    return {
        "name": name,
        "description": "Reproduces crash issues, and finds the change that caused or fixed them.",
        "url": address,
        "callback_urls": [f"{address}/dashboard/callback"],
        "hook_attributes": {"url": webhook_url, "active": True},
        "redirect_url": redirect_url,
        "public": public,
        "default_permissions": PERMISSIONS | OPTIONAL_PERMISSIONS,
        "default_events": EVENTS,
    }


def web_address(api_url: str) -> str:
    """Derive the address of GitHub's pages: the API lies under /api/v3 of it, or on its host `api.`."""
    api = urlsplit(api_url)
    host = api.netloc if api.path.strip("/") else api.netloc.removeprefix("api.")
    return f"{api.scheme}://{host}"


def creation_page(api_url: str, organisation: str | None) -> str:
    """Return the address to which a browser posts the manifest."""
    owner = f"/organizations/{quote(organisation, safe='')}" if organisation else ""
    return f"{web_address(api_url)}{owner}/settings/apps/new"


def redeem(api_url: str, code: str) -> NewApp:
    """Exchange the code that GitHub gave the browser for the App's secrets. This works only once."""
    reply = Api(api_url).request("POST", f"/app-manifests/{quote(code, safe='')}/conversions")
    return NewApp.model_validate(reply.data)
