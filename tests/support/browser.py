"""Headless Chromium."""

import shutil
import subprocess

import pytest

needs_browser = pytest.mark.skipif(not shutil.which("chromium"), reason="Chromium is not installed")


def page_after_scripts(url, folder):
    """The page's HTML once its scripts have run."""
    options = ["--headless", "--no-sandbox", "--disable-background-networking", f"--user-data-dir={folder}/profile"]
    return subprocess.run(["chromium", *options, "--dump-dom", url], capture_output=True, text=True, timeout=120).stdout
