"""Reads a repository's config on top of its built-in profile."""

from importlib.resources import files
from typing import Any

import yaml
from pydantic import ValidationError

from config.errors import ConfigError
from config.schema import RepoConfig

CONFIG_PATH = ".github/crashbot.yml"
MAX_CONFIG_CHARACTERS = 100_000
_MAX_ERRORS_SHOWN = 5
_MAX_VALUES = 20_000  # aliases can multiply a short text
# Pydantic's words for these are Python's, not YAML's.
_YAML_WORDING = {
    "tuple_type": "expected a list; start each entry with `- `, or write [first, second]",
    "dict_type": "expected `key: value` lines",
    "model_type": "expected `key: value` lines",
    "string_type": "expected text; put it in quotes",
}


class _Loader(yaml.SafeLoader):
    """Refuses a repeated key, which plain YAML drops in silence, and keeps `3.10` from becoming 3.1."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        """Build a mapping whose keys each occur once."""
        seen = set()
        for key, _ in node.value:
            if str(key.value) in seen:
                raise yaml.MarkedYAMLError(problem=f"the key `{key.value}` is given twice", problem_mark=key.start_mark)
            seen.add(str(key.value))
        return super().construct_mapping(node, deep)


_Loader.add_constructor("tag:yaml.org,2002:float", lambda _, node: node.value)


def load_config(text: str = "", repo: str | None = None, source: str = CONFIG_PATH) -> RepoConfig:
    """Read a config. Each top-level key of `text` replaces that key of the profile for `repo` (OWNER/NAME)."""
    keys = _profile(repo) | {key: value for key, value in _mapping(text, source).items() if value != ""}
    try:
        return RepoConfig.model_validate(keys)
    except ValidationError as error:
        problems = dict.fromkeys(map(_describe, error.errors()[:_MAX_ERRORS_SHOWN]))
        raise ConfigError(f"{source}: {'; '.join(problems)}") from None


def _profile(repo: str | None) -> dict[str, Any]:
    """Return the keys of `profiles/OWNER+NAME.yml`, if there is one."""
    name = f"{repo}.yml".lower().replace("/", "+")
    profile = files("config") / "profiles" / name
    if not profile.is_file():
        return {}
    return _mapping(profile.read_text("utf-8"), name)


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
    except (LookupError, AttributeError, TypeError):  # PyYAML lets these escape for a value such as `!!bool x`
        raise ConfigError(f"{source}: not valid YAML: a value does not fit its `!!` tag") from None
    _check_size(data, source)
    if data is not None and not isinstance(data, dict):
        raise ConfigError(f"{source}: expected `key: value` lines, found a {type(data).__name__}")
    return data or {}


def _check_size(data: Any, source: str) -> None:
    waiting = [data]
    for _ in range(_MAX_VALUES):
        if not waiting:
            return
        value = waiting.pop()
        if isinstance(value, dict):
            waiting += value.values()
        elif isinstance(value, list):
            waiting += value
        if len(waiting) > _MAX_VALUES:
            break
    raise ConfigError(f"{source}: holds more than {_MAX_VALUES:,} values")


def _describe(error: Any) -> str:
    place = ".".join(dict.fromkeys(map(str, error["loc"])))
    problem: str = _YAML_WORDING.get(error["type"]) or error["msg"].removeprefix("Value error, ")
    if not place:
        return problem
    return f"{place}: {problem}"
