import random
import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.investigate.reduce import reduce
from bot.model.repro import Repro, ReproFile


def one_file(content, command="run a"):
    return Repro((ReproFile("a", content),), command)


def content_of(repro):
    return "".join(file.content for file in repro.files)


def raises_the_key_error(repro):
    try:
        exec(compile(content_of(repro), "a", "exec"), {})
    except Exception as error:
        return isinstance(error, KeyError) and error.args == ("planted",)
    return False


@pytest.mark.filterwarnings("ignore::SyntaxWarning")
@pytest.mark.parametrize("seed", range(3))
def test_two_hundred_lines_come_down_to_those_that_matter(seed):
    needed = ["table = {}\n", "key = 'planted'\n", "table[key] = 1\n", "del table[key]\n"]
    needed += ["if True:\n    try:\n        table[key]\n    finally:\n        pass\n"]
    filler = [f"def f{n}(x):\n    y = [\n        x, {n}]\n    return y\nv{n} = f{n}(1)\n" for n in range(39)]
    places = sorted(random.Random(seed).sample(range(40), 5), reverse=True)
    for place, text in zip(places, reversed(needed), strict=True):
        filler.insert(place, text)
    repro = one_file("".join(filler))
    assert content_of(repro).count("\n") >= 200
    reduced = reduce(repro, raises_the_key_error, seconds=60)
    assert raises_the_key_error(reduced)
    assert content_of(reduced).count("\n") <= 5


def test_braces_go_in_pairs_and_tokens_go_too():
    def crashes(repro):
        text = content_of(repro)
        return "boom(" in text and "null" in text and all(text.count(a) == text.count(b) for a, b in ("{}", "()"))

    text = "module {\nfunc {\nif (x) {\nboom(wrap(1, 2), null, [3])\n}\n}\n}\n"
    assert content_of(reduce(one_file(text), crashes, seconds=60)) == "boom(null)\n"


def test_files_and_flags_that_do_not_matter_are_dropped():
    def crashes(repro):
        words, names = repro.command.split(), {file.name for file in repro.files}
        named = {word for word in words if word.endswith(".ir")}
        return (
            "a.ir" in named and named <= names and all(part in repro.command for part in ("fold", "-m 'x y'", "| cat"))
        )

    files = tuple(ReproFile(name, "") for name in ("a.ir", "b.ir", "notes.txt"))
    command = "opt -v a.ir b.ir --passes=cse,fold,dce -m 'x y' --title \"a | b\" -o out | cat"
    reduced = reduce(Repro(files, command, repairs=("kept",)), crashes, seconds=60)
    assert reduced == Repro(files[:1], "opt a.ir --passes=fold -m 'x y' | cat", repairs=("kept",))


def test_a_binary_file_is_cut_by_bytes():
    data = (b"abc" * 50 + b"\0\xff" + b"xyz" * 50).decode("utf-8", "surrogateescape")
    reduced = reduce(one_file(data), lambda repro: any(b"\0\xff" in file.data for file in repro.files), seconds=60)
    assert reduced.files[0].data == b"\0\xff"


def test_the_best_so_far_is_returned_when_time_runs_out(monkeypatch):
    tests, gains = [], []
    monkeypatch.setattr(time, "monotonic", lambda: len(tests))

    def crashes(repro):
        tests.append(repro)
        return "line 7\n" in content_of(repro)

    repro = one_file("".join(f"line {number}\n" for number in range(200)))
    reduced = reduce(repro, crashes, seconds=6, improved=gains.append)
    assert len(tests) == 6
    assert reduced == gains[-1]
    assert 1 < content_of(reduced).count("\n") < 200


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.text("ab (){}<'\"\\\n\r\t,\0é", max_size=30), st.text("-a ='\",|\\\n", max_size=12), st.integers(0, 5))
def test_only_an_accepted_repro_comes_back_and_none_is_tested_twice(content, command, seed):
    answers = {}

    def crashes(repro):
        assert repro not in answers
        return answers.setdefault(repro, random.Random(f"{seed}{repro}").random() < 0.2)

    repro = one_file(content, command)
    reduced = reduce(repro, crashes, seconds=60)
    assert reduced == [repro, *(tested for tested, crashed in answers.items() if crashed)][-1]
