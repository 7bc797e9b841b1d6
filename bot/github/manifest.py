"""What the App asks of GitHub, and its creation from a manifest."""

from typing import Any
from urllib.parse import quote, urlsplit

from pydantic import AliasPath, Field

from bot.github.api import Api
from bot.github.model import Part

PERMISSIONS = {"issues": "write", "pull_requests": "write", "contents": "read", "metadata": "read"}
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
    id: int
    html_url: str
    owner: str = Field("", validation_alias=AliasPath("owner", "login"))
    pem: str
    webhook_secret: str | None = None


def manifest(name: str, webhook_url: str, redirect_url: str, *, public: bool) -> dict[str, Any]:
    return {
        "name": name,
        "description": "Reproduces crash issues, and finds the change that caused or fixed them.",
        "url": webhook_url.removesuffix("/webhook"),
        "hook_attributes": {"url": webhook_url, "active": True},
        "redirect_url": redirect_url,
        "public": public,
        "default_permissions": PERMISSIONS,
        "default_events": EVENTS,
    }


def creation_page(api_url: str, organisation: str | None) -> str:
    """Where a browser posts the manifest. Enterprise Server has its API under /api/v3, the others on a host `api.`."""
    api = urlsplit(api_url)
    host = api.netloc if api.path.strip("/") else api.netloc.removeprefix("api.")
    owner = f"/organizations/{quote(organisation, safe='')}" if organisation else ""
    return f"{api.scheme}://{host}{owner}/settings/apps/new"


def redeem(api_url: str, code: str) -> NewApp:
    """GitHub hands out the App's secrets once, for the code that it gave the browser."""
    reply = Api(api_url).request("POST", f"/app-manifests/{quote(code, safe='')}/conversions")
    return NewApp.model_validate(reply.data)
