"""Each kind of secret stays out of the log and of error messages."""

import json
import logging
import sys
from secrets import token_hex

import pytest

from bot.github.app import App
from bot.github.public import TokenAccount
from config.errors import ConfigError
from config.logs import JsonFormatter
from config.redaction import keep_secret, keep_settings_secret, redact
from config.settings import Settings, load_settings
from tests.support.fake_github import FakeGitHub


def test_a_traceback_is_redacted():
    keep_secret(secret := token_hex())
    try:
        raise ValueError(secret)
    except ValueError:
        record = logging.makeLogRecord({"msg": "failed", "exc_info": sys.exc_info()})
    assert json.loads(JsonFormatter().format(record))["traceback"].endswith("ValueError: [redacted]")


def test_the_password_of_redis_is_a_secret_in_both_spellings():
    word = token_hex()
    keep_settings_secret(Settings(REDIS_URL=f"redis://:a%2F{word}@localhost"))
    assert redact(f"a%2F{word} a/{word}") == "[redacted] [redacted]"


def test_a_plain_token_is_a_secret():
    TokenAccount(Settings(GITHUB_TOKEN=(token := token_hex())))
    assert redact(token) == "[redacted]"


def test_a_key_from_a_file_is_a_secret(tmp_path):
    with FakeGitHub() as github:
        (tmp_path / "key.pem").write_text(github.private_key)
    App(Settings(GITHUB_APP_ID=1, GITHUB_PRIVATE_KEY_FILE=tmp_path / "key.pem"))
    assert redact(github.private_key.splitlines()[3]) == "[redacted]"


def test_a_secret_in_the_wrong_variable_is_not_quoted(monkeypatch):
    monkeypatch.setenv("GITHUB_APP_ID", secret := f"x{token_hex()}")
    with pytest.raises(ConfigError, match="GITHUB_APP_ID") as refused:
        load_settings()
    assert secret not in str(refused.value)
