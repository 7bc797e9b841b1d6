"""Makes .venv with the locked packages. It needs only Python, even Debian's, which comes without pip."""

import json
import subprocess
import sys
import tempfile
import urllib.parse
import urllib.request
import venv
from importlib.util import find_spec
from pathlib import Path

PYTHON = ".venv/bin/python"


def newest_pip(folder: Path) -> str:
    """A wheel of pip can run as it is."""
    url = "https://pypi.org/simple/pip/"
    request = urllib.request.Request(url, headers={"Accept": "application/vnd.pypi.simple.v1+json"})
    with urllib.request.urlopen(request, timeout=60) as reply:
        wheels = [
            file for file in json.load(reply)["files"] if file["filename"].endswith(".whl") and not file["yanked"]
        ]
    wheel = max(wheels, key=lambda file: file["upload-time"])
    urllib.request.urlretrieve(urllib.parse.urljoin(url, wheel["url"]), folder / "pip.whl")
    return str(folder / "pip.whl/pip")


def main() -> None:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit(
            f"Crashbot needs Python 3.11 or later, and this is {sys.version.split()[0]}. Try `make PYTHON=python3.11`."
        )
    has_pip = find_spec("ensurepip") is not None
    if not Path(".venv/bin/uv").exists():
        venv.create(".venv", with_pip=has_pip, symlinks=True)
        with tempfile.TemporaryDirectory() as folder:
            pip = ["-m", "pip"] if has_pip else [newest_pip(Path(folder))]
            subprocess.run([PYTHON, *pip, "install", "--quiet", "--disable-pip-version-check", "uv"], check=True)
    install = [".venv/bin/uv", "pip", "install", "--quiet", "--python", PYTHON]
    subprocess.run([*install, "--requirements", "requirements.lock", "--editable", "."], check=True)


if __name__ == "__main__":
    main()
