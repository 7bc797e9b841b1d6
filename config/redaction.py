"""Keeps the secrets that this process knows out of logs and comments."""

import os
from urllib.parse import unquote, urlsplit

from pydantic import SecretStr

from config.settings import Settings

# A shorter value would be found in ordinary words, and blanking those would give it away.
SHORTEST_SECRET = 8

# Libraries read these from the environment themselves.
_SECRET_VARIABLES = ("AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN", "CRASHBOT_MODEL_KEY")

_secrets: set[str] = set()


def keep_secret(value: str) -> None:
    """Remember a secret line by line, so that a key is also caught in part, or with its line ends escaped."""
    lines = map(str.strip, value.replace("\\n", "\n").splitlines())
    for line in lines:
        if len(line) >= SHORTEST_SECRET and not line.startswith("-----"):
            _secrets.add(line)


def keep_settings_secret(settings: Settings) -> None:
    """Remember all secrets among the settings."""
    for variable in _SECRET_VARIABLES:
        keep_secret(os.environ.get(variable, ""))
    for name, value in settings:
        if name == "redis_url" and value:
            password = urlsplit(value.get_secret_value()).password or ""
            keep_secret(f"{password}\n{unquote(password)}")
        elif isinstance(value, SecretStr):
            keep_secret(value.get_secret_value())


def redact(text: str) -> str:
    """Replace every known secret in a text."""
    for secret in tuple(_secrets):
        text = text.replace(secret, "[redacted]")
    return text
