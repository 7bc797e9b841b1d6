from datetime import date

import pytest
from packaging.tags import parse_tag

from bot.builds.pythons import fitting_pythons, python_of
from bot.builds.sources.builder import in_order
from bot.host.conda_forge import ARCH
from bot.model.revision import Revision


def test_releases_go_by_version_within_a_name_and_names_by_date():
    listed = [("new", "3.2", 5), ("new", "3.1.8", 6), ("old", "20240101.7", 1), ("new", "3.10", 7), ("old", "junk", 2)]
    releases = [Revision(version, package=name, day=date(2024, month, 1)) for name, version, month in listed]
    assert [release.id for release in in_order(releases)] == ["20240101.7", "3.1.8", "3.2", "3.10"]


@pytest.mark.parametrize(
    ("tags", "requires", "fitting"),
    [
        ([f"cp37-cp37m-manylinux1_{ARCH}", f"cp39-cp39-manylinux2014_{ARCH}"], None, ["3.7", "3.9"]),
        ([f"cp38-abi3-manylinux_2_17_{ARCH}"], "<3.11", ["3.8", "3.9", "3.10"]),
        (["py2.py3-none-any"], ">=3.9.2,<3.11", ["3.9", "3.10"]),
        (["py3-none-any", f"cp310-cp310-manylinux_2_17_{ARCH}"], None, ["3.10"]),
        (
            [f"cp313-cp313t-manylinux_2_17_{ARCH}", f"cp312-cp312-musllinux_1_2_{ARCH}", "cp312-cp312-win_amd64"],
            None,
            [],
        ),
    ],
)
def test_which_pythons_wheels_fit(tags, requires, fitting):
    assert fitting_pythons((tag, requires) for text in tags for tag in parse_tag(text)) == fitting


def test_the_python_of_a_day_had_been_out_for_a_while():
    assert [python_of(day) for day in (date(2022, 11, 1), date(2023, 6, 1), date(2015, 1, 1))] == [
        "3.10",
        "3.11",
        "3.8",
    ]
