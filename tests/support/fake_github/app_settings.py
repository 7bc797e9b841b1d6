"""The App's own side of the fake: its creation from a manifest, its permissions and its webhook."""

import json
import secrets
from urllib.parse import urlencode, urlsplit

from flask import abort, redirect, request
from werkzeug.middleware.dispatcher import DispatcherMiddleware

from tests.support.fake_github import shapes
from tests.support.fake_github.rest import fail, page_of, require_app


class AppSettings:
    """Added to a fake before it serves. Its API then lies under /api/v3, as Enterprise Server's does."""

    def __init__(self, github):
        self.github, self.manifest, self.owner = github, None, None
        self.granted = {key: shapes.app(github)[key] for key in ("permissions", "events")}
        self.approved = dict(self.granted)  # by the installations' owners
        self.hook = {"url": "https://crashbot.example.org/webhook", "content_type": "json", "secret": "********"}
        self.answers = []  # the event and the receiver's status for each delivery, newest first
        self._codes = set()
        app = github.app
        github.url += "/api/v3"
        app.wsgi_app = DispatcherMiddleware(app.wsgi_app, {"/api/v3": app.wsgi_app})
        app.post("/settings/apps/new")(self.confirm)
        app.post("/organizations/<owner>/settings/apps/new")(self.confirm)
        app.post("/app-manifests/<code>/conversions")(self.convert)
        app.get("/app/hook/config")(self.get_hook)
        app.get("/app/hook/deliveries")(self.list_deliveries)
        app.view_functions["github.get_app"] = self.get_app
        app.view_functions["github.list_installations"] = self.list_installations

    def confirm(self, owner="octo"):
        """The person presses "Create GitHub App"."""
        manifest = json.loads(request.form["manifest"])
        if request.script_root:
            abort(404)
        if not manifest.get("url") or urlsplit(manifest["hook_attributes"]["url"]).hostname == "localhost":
            fail(422, "Invalid GitHub App configuration")
        self.manifest, self.owner, code = manifest, owner, secrets.token_hex(20)
        self.granted = {"permissions": manifest["default_permissions"], "events": manifest["default_events"]}
        self.hook["url"] = manifest["hook_attributes"]["url"]
        self._codes.add(code)
        return redirect(f"{manifest['redirect_url']}?{urlencode({'code': code, 'state': request.args['state']})}")

    def convert(self, code):
        if code not in self._codes or not request.script_root:
            abort(404)
        self._codes.remove(code)
        github = self.github
        handed = {
            "pem": github.private_key,
            "webhook_secret": github.webhook_secret,
            "client_secret": github.client_secret,
        }
        owner = {"owner": shapes.user(github, self.owner), "client_id": github.client_id}
        return shapes.app(github) | self.granted | owner | handed, 201

    def get_app(self):
        require_app()
        return shapes.app(self.github) | self.granted

    def list_installations(self):
        require_app()
        found = list(self.github.installations.values())
        return page_of(found, lambda each: shapes.installation(self.github, each) | self.approved)

    def get_hook(self):
        require_app()
        return self.hook or abort(404)

    def list_deliveries(self):
        require_app()
        unset = dict.fromkeys(("action", "installation_id", "repository_id"))
        common = {"id": 1, "guid": "0", "delivered_at": shapes.stamp(), "redelivery": False, "duration": 0.1} | unset
        said = {202: "OK", 401: "Invalid HTTP Response: 401", 0: "failed to connect to host"}
        return page_of(
            [common | {"event": event, "status_code": status, "status": said[status]} for event, status in self.answers]
        )
