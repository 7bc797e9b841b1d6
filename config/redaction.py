"""Keeps the secrets that this process knows out of logs and comments."""

from urllib.parse import unquote, urlsplit

from pydantic import SecretStr

from config.settings import Settings

# A shorter value would be found in ordinary words, and blanking those would give it away.
SHORTEST_SECRET = 8

_secrets: set[str] = set()


def keep_secret(value: str) -> None:
    """Line by line, so that a key is also caught in part, or with its line ends escaped."""
    lines = map(str.strip, value.replace("\\n", "\n").splitlines())
    _secrets.update(line for line in lines if len(line) >= SHORTEST_SECRET and not line.startswith("-----"))


def keep_settings_secret(settings: Settings) -> None:
    for name, value in settings:
        if name == "redis_url" and value:
            password = urlsplit(value.get_secret_value()).password or ""
            keep_secret(f"{password}\n{unquote(password)}")
        elif isinstance(value, SecretStr):
            keep_secret(value.get_secret_value())


def redact(text: str) -> str:
    for secret in tuple(_secrets):
        text = text.replace(secret, "[redacted]")
    return text
