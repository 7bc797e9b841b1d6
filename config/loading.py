"""Reads a repository's config on top of its built-in profile."""

from importlib.resources import files
from typing import Any

import yaml
from pydantic import ValidationError

from config.errors import ConfigError
from config.schema import RepoConfig

CONFIG_PATH = ".github/crashbot.yml"
MAX_CONFIG_CHARACTERS = 100_000


class _Loader(yaml.SafeLoader):
    """Refuses a repeated key, which plain YAML drops in silence, and keeps `3.10` from becoming 3.1."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value:
            if str(key.value) in seen:
                raise yaml.MarkedYAMLError(problem=f"the key `{key.value}` is given twice", problem_mark=key.start_mark)
            seen.add(str(key.value))
        return super().construct_mapping(node, deep)


_Loader.add_constructor("tag:yaml.org,2002:float", lambda _, node: node.value)


def load_config(text: str = "", repo: str | None = None, source: str = CONFIG_PATH) -> RepoConfig:
    """Each top-level key of `text` replaces that key of the profile for `repo` (OWNER/NAME)."""
    keys = _profile(repo) | {key: value for key, value in _mapping(text, source).items() if value != ""}
    try:
        return RepoConfig.model_validate(keys)
    except ValidationError as error:
        raise ConfigError(f"{source}: " + "; ".join(dict.fromkeys(map(_describe, error.errors()[:5])))) from None


def _profile(repo: str | None) -> dict[str, Any]:
    """A profile is `profiles/OWNER+NAME.yml`."""
    name = f"{repo}.yml".lower().replace("/", "+")
    profile = files("config") / "profiles" / name
    return _mapping(profile.read_text("utf-8"), name) if profile.is_file() else {}


def _mapping(text: str, source: str) -> dict[str, Any]:
    if len(text) > MAX_CONFIG_CHARACTERS:
        raise ConfigError(f"{source}: longer than {MAX_CONFIG_CHARACTERS:,} characters")
    try:
        data = yaml.load(text.replace("\N{NO-BREAK SPACE}", " "), _Loader)
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise ConfigError(f"{source}{line}: not valid YAML: {error.problem}") from None
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        raise ConfigError(f"{source}: not valid YAML: {error}") from None
    if data is not None and not isinstance(data, dict):
        raise ConfigError(f"{source}: expected `key: value` lines, found a {type(data).__name__}")
    return data or {}


def _describe(error: Any) -> str:
    place = ".".join(dict.fromkeys(map(str, error["loc"])))
    problem: str = error["msg"].removeprefix("Value error, ")
    return f"{place}: {problem}" if place else problem
