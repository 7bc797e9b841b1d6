"""Runs the fake GitHub as a program, as the App that GITHUB_PRIVATE_KEY and GITHUB_WEBHOOK_SECRET describe.

People act through `POST /people/OWNER/NAME/issues` ({"title", "body", "by"}) and
`POST /people/OWNER/NAME/issues/N/comments` ({"body", "by"}). The REST routes show what came of it.
"""

import argparse
import os
import signal

from flask import request

from tests.support.fake_github import FakeGitHub, shapes


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repositories", nargs="+", metavar="OWNER/NAME=GIT_FOLDER")
    parser.add_argument("--host", default="127.0.0.1")
    parser.add_argument("--port", type=int, default=0)
    parser.add_argument("--url", help="its address as the service sees it")
    parser.add_argument("--webhook-url")
    options = parser.parse_args()

    secrets = {
        "private_key": os.environ.get("GITHUB_PRIVATE_KEY"),
        "webhook_secret": os.environ.get("GITHUB_WEBHOOK_SECRET"),
    }
    github = FakeGitHub(options.host, options.port, url=options.url, **secrets)
    github.webhook_url = options.webhook_url
    repos = {
        name: github.add_repository(name, path) for name, path in (each.split("=", 1) for each in options.repositories)
    }

    @github.app.post("/people/<owner>/<name>/issues")
    def open_issue(owner, name):
        return shapes.issue(repos[f"{owner}/{name}"].open_issue(**request.json)), 201

    @github.app.post("/people/<owner>/<name>/issues/<int:number>/comments")
    def comment(owner, name, number):
        return shapes.comment(repos[f"{owner}/{name}"].threads[number].comment(**request.json)), 201

    stop = {signal.SIGINT, signal.SIGTERM}
    signal.pthread_sigmask(signal.SIG_BLOCK, stop)
    with github:
        print(f"GITHUB_API_URL={github.url} GITHUB_APP_ID={github.app_id}", flush=True)
        signal.sigwait(stop)


main()
