"""The one fake GitHub: REST, two GraphQL queries, git and webhooks, over HTTP. Also `python -m` this package."""

from tests.support.fake_github.server import FakeGitHub, Fault

__all__ = ["FakeGitHub", "Fault"]
