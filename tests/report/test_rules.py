"""Every rule finds its samples and is used, and every pattern in the product takes linear time."""

import ast
import importlib
import pkgutil
import random
import re
import time
from pathlib import Path

import pytest

import bot
from bot.report.rules import FOLDER, Rules, compile_rule, load_table

TOPICS = sorted(path.relative_to(FOLDER).with_suffix("").as_posix() for path in FOLDER.rglob("*.toml"))


def rules_in(table, prefix=""):
    for name, value in table.items():
        if isinstance(value, dict) and "rows" in value:
            yield prefix + name, value
        elif isinstance(value, dict):
            yield from rules_in(value, f"{name}.")


RULES = {f"{topic}:{name}": rule for topic in TOPICS for name, rule in rules_in(load_table(topic))}


def test_every_row_finds_its_sample():
    rows = [(name, rule | {"rows": [row]}, row[1]) for name, rule in RULES.items() for row in rule["rows"]]
    assert [(name, sample) for name, rule, sample in rows if not compile_rule(rule).search(sample)] == []


def product_modules():
    names = [module.name for module in pkgutil.walk_packages(bot.__path__, "bot.")]
    return [importlib.import_module(name) for name in names if not name.endswith("__main__")]


def test_the_code_and_the_files_name_the_same_rules():
    unused = set(RULES)
    for module in product_modules():
        source = Path(module.__file__).read_text()
        topics = {name: value.topic for name, value in vars(module).items() if isinstance(value, Rules)}
        for table, topic in topics.items():
            assert {f"{topic}:{name}" for name in re.findall(rf"\b{table}\[[\"']([\w.-]+)[\"']\]", source)} <= set(
                RULES
            )
            words = {*re.findall(r"[\"']([\w-]+)(?=[\"'.])", source), *load_table(topic).get("cues", ())}
            words |= {"kind"} if "classify_kind" in source else set()
            unused -= {name for name in unused if name.split(".")[0] in {f"{topic}:{word}" for word in words}}
    assert unused == set()


def patterns_in_code():
    """Those that a module of the product keeps compiled, and those that it passes to `re` as literals."""
    for loaded in product_modules():
        for name, value in vars(loaded).items():
            values = value.values() if type(value) is dict else value if type(value) in (list, tuple) else [value]
            yield from ((f"{loaded.__name__}:{name}", found) for found in values if isinstance(found, re.Pattern))
        for node in ast.walk(ast.parse(Path(loaded.__file__).read_text())):
            match node:
                case ast.Call(ast.Attribute(ast.Name("re"), use), [ast.Constant(str(text)), *_]):
                    if use not in ("compile", "escape"):
                        anchor = r"\A" if use in ("match", "fullmatch") else ""
                        yield (
                            f"{loaded.__name__}:{node.lineno}",
                            re.compile(f"{anchor}(?:{text})" if anchor and text[:2] != "(?" else text),
                        )


SHORT, LONG = 2_000, 16_000  # characters
QUICK = 0.0003  # seconds for 1,000 characters; a pattern that takes less is not looked at further
HOPELESS = 0.2  # seconds for the short text
PIECES = [*" \na1A0_./-:([`'\"<#=*", "a ", "a.", "a/", "1.", "a::", "a-", " -a", "Aa", "a:1", "( ", "a=", "a\n"]


def hostile_texts(pattern, samples, rng):
    """Pairs of a start, which leads into the pattern, and a piece to repeat after it."""
    literals = re.findall(
        r"[\w :#=/<>!-]{2,}", re.sub(r"\\[a-zA-Z]|\?P<\w+>|\?[:!=<]+|\{[\d,]+\}", "|", pattern.pattern)
    )
    yield from (("", piece) for piece in PIECES + rng.sample(literals, min(len(literals), 8)))
    for sample in filter(None, samples or literals):
        for _ in range(6):
            cut = rng.randrange(len(sample))
            yield sample[:cut], sample[cut : cut + rng.randint(1, 3)]
            yield "", sample[: cut + 1]


def seconds(pattern, start, piece, length, repeats=1):
    text = start + piece * (length // len(piece)) + "\x01"
    text = text.encode() if isinstance(pattern.pattern, bytes) else text
    times = []
    for _ in range(repeats):
        before = time.thread_time()
        pattern.findall(text)
        times.append(time.thread_time() - before)
    return min(times)


def is_superlinear(pattern, start, piece):
    """Eight times the text takes 8 times as long if the pattern is linear, and 64 times if it is quadratic."""
    if seconds(pattern, start, piece, 1_000) < QUICK:
        return False
    short = seconds(pattern, start, piece, SHORT, repeats=2)
    return short > HOPELESS or all(seconds(pattern, start, piece, LONG) > 30 * short for _ in range(2))


def superlinear(name, pattern, samples=()):
    if isinstance(pattern.pattern, bytes):
        pattern = re.compile(pattern.pattern.decode("latin-1"), pattern.flags)
    texts = hostile_texts(pattern, samples, random.Random(name))
    return next(([(name, *text)] for text in texts if is_superlinear(pattern, *text)), [])


def test_the_check_tells_a_quadratic_pattern_from_a_linear_one():
    assert is_superlinear(re.compile(r"\w++:"), "", "a")
    assert not is_superlinear(re.compile(r"\w{1,50}:"), "", "a")


@pytest.mark.slow
def test_every_rule_takes_linear_time():
    samples = {name: [sample for _, sample in rule["rows"]] for name, rule in RULES.items()}
    assert [slow for name, rule in RULES.items() for slow in superlinear(name, compile_rule(rule), samples[name])] == []


@pytest.mark.slow
def test_every_pattern_in_the_code_takes_linear_time():
    of_rules = {compile_rule(rule).pattern for rule in RULES.values()}
    patterns = [(name, pattern) for name, pattern in patterns_in_code() if pattern.pattern not in of_rules]
    assert [slow for name, pattern in patterns for slow in superlinear(name, pattern)] == []
