"""A program that was written against the first release keeps working, and is told the new names."""

import importlib
import inspect
from dataclasses import replace

import pytest

from bot.model.outcome import Outcome, Result
from bot.released.aliases import MOVED_MODULES, RENAMED_MEMBERS, RENAMED_NAMES


def test_every_row_of_the_table_leads_somewhere():
    for old, homes in MOVED_MODULES.items():
        assert all(map(importlib.import_module, [old, *homes.split()]))
    for address in [*RENAMED_NAMES.values(), *RENAMED_MEMBERS]:
        module, name = address.split(":")
        assert name in vars(importlib.import_module(module)), address


def test_a_moved_name_is_the_same_object_and_warns():
    with pytest.warns(DeprecationWarning, match="bot.investigate.model.Outcome is now bot.model.outcome.Outcome"):
        from bot.investigate.model import Outcome as Released
    assert Released is Outcome
    assert "unlike" in inspect.signature(Released).parameters


def test_a_renamed_field_answers_to_its_old_name():
    with pytest.warns(DeprecationWarning, match="`unlike` is now `inconclusive`"):
        outcome = replace(Outcome(Result.PASSES, unlike="first"), unlike="second")
        assert outcome.unlike == outcome.inconclusive == "second"


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_a_subclass_may_override_a_method_by_its_old_name():
    from bot.builds.builder import Builder

    class Own(Builder):
        def install(self, revision, shop):
            raise NotImplementedError

        def by_hand(self, revision):
            return "make"

    assert Own(None, 0, ()).manual_commands(None) == "make"


def test_a_name_that_never_existed_is_still_an_error():
    with pytest.raises(ImportError):
        from bot.lab.bench import Nothing  # noqa: F401
    with pytest.raises(ImportError):
        import bot.lab.nothing  # noqa: F401
