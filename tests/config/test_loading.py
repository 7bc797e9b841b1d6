import json
from pathlib import Path

import pytest

from bot.host.text_files import read_text
from config.errors import ConfigError
from config.loading import load_config

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("bulds: []", "unknown key `bulds`; the nearest known key is `builds`"),
        ("builds: [{pipy: a}]", "unknown key `pipy`; the nearest known key is `pypi`"),
        ("limits: {second: 5}", "limits: unknown key `second`; the nearest known key is `seconds`"),
        ("builds: [{requirements: [a]}]", "needs one of the keys"),
        ("builds: [{pypi: --index-url}]", "must start with a letter"),
        ("builds: [{download: 'https://example.org/a.tgz'}]", "{commit} or {version}"),
        ("mode: auto\nmode: dry-run", "line 2: not valid YAML: the key `mode` is given twice"),
        ("builds: [{pypi: mylib==1.0}]", "is not a package's name"),
        ("builds: {source: make}", "builds: expected a list"),
        ("mode: !!bool x", "does not fit its `!!` tag"),
        ("mode: !!timestamp x", "does not fit its `!!` tag"),
        ("skip_frames: ['a{99999999999999999999}']", "not a regular expression"),
        ("builds: [{source: ' '}]", "the command is empty"),
        ("builds: [{source: make, python: banana}]", "not a version of Python"),
        ("builds: [{pypi: a, requirements: ['numpy scipy']}]", "is not a requirement"),
        ("run: {.c: 'cc {flie}'}", "the nearest known one is {file}"),
        ("renames: [{old: (a), new: '\\9'}]", "invalid group reference 9"),
        ("tools: ['cmake ninja']", "is not a conda-forge package"),
        ("tools: ['cmake>>3']", "is not a conda-forge package"),
        ("names: &a [*a, *a]", "holds more than 20,000 values"),
        ("mode: [", "not valid YAML"),
        ("- a", "found a list"),
        ("skip_frames: ['(']", "not a regular expression"),
    ],
)
def test_a_wrong_config_names_its_fault(text, said):
    with pytest.raises(ConfigError) as raised:
        load_config(text)
    assert said in str(raised.value)


def test_a_key_replaces_that_key_of_the_profile_only():
    config = load_config("builds: [{source: make, python: 3.10}]\ntools:\n", "IREE-org/iree")
    assert ([build.python for build in config.builds], config.tools) == (["3.10"], ())
    assert config.renames == load_config("", "iree-org/iree").renames != ()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_config_saved_on_windows_reads_the_same(tmp_path, encoding):
    text = "# Café’s config\nbuilds:\n  - source: |\n      make\n      make install\n"
    (tmp_path / "crashbot.yml").write_bytes(text.replace("\n", "\r\n").encode(encoding))
    assert load_config(read_text(tmp_path / "crashbot.yml")) == load_config(text)


def test_every_profile_and_example_is_a_valid_config():
    paths = [
        *ROOT.glob("config/profiles/*.yml"),
        *(issue.with_name("crashbot.yml") for issue in ROOT.glob("examples/*/issue.md")),
    ]
    assert len(paths) >= 7
    assert all(load_config(path.read_text()) != load_config() for path in paths)


def test_braces_and_specs_that_are_meant_are_accepted():
    config = load_config("""
run: {.json: "awk '{print}' {file} ${files}"}
tools: ['cmake <4', llvmdev=21, 'gcc>=12,<14', 'python 3.12.* *_cpython']
builds: [{source: make, since: 2025-08-28, requirements: ['numpy<2', 'conda-forge::pytorch-cpu']}]
""")
    assert config.builds[0].since == "2025-08-28"


def test_the_published_schema_is_current(crashbot):
    published = (ROOT / "docs/crashbot.schema.json").read_text()
    assert published == crashbot("check-config", "--schema").stdout, "run: crashbot check-config --schema"
    keys = json.loads(published)["properties"]
    assert (keys["tools"]["type"], keys["builds"]["type"]) == (["array", "string"], "array")


def test_the_threat_model_lists_the_packages_that_are_allowed_by_default():
    assert ", ".join(load_config().allow_packages) in " ".join((ROOT / "docs/security.md").read_text().split())
