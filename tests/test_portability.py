import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[1]


def test_no_pattern_repeats_a_group_possessively():
    """Python before 3.11.5, which Debian 12 ships, matches `(?:...)*+` wrongly. `(?>(?:...)*)` means the same."""
    possessive = re.compile(r"(?<!\\)\)(?:[*+?]|\{[\d,]+\})\+")
    assert [str(path) for path in ROOT.glob("bot/**/*.py") if possessive.search(path.read_text("utf-8"))] == []


def test_help_and_parse_load_no_part_of_the_service():
    for arguments in (["--help"], ["parse", ROOT / "demo/issue.md"]):
        command = [sys.executable, "-X", "importtime", Path(sys.executable).with_name("crashbot"), *arguments]
        imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr
        loaded = {line.rpartition("|")[2].strip() for line in imports.splitlines()}
        assert "typer" in loaded
        assert not loaded & {"celery", "flask", "github", "redis"}
