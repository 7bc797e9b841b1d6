"""Adds secrets to a `.env` file."""

import os
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from config.errors import InputError


@contextmanager
def extending(file: Path) -> Iterator[Callable[[dict[str, str]], None]]:
    """Yield a function that adds variables to the file and gives it mode 0600.

    The new file is opened first: GitHub hands the key out once, and it must not find the folder closed.
    """
    file = file.resolve()
    try:
        handle, name = tempfile.mkstemp(dir=file.parent, prefix=f"{file.name}.")
    except OSError as error:
        raise InputError(f"can't write in {file.parent}: {error.strerror}") from None

    def extend(variables: dict[str, str]) -> None:
        """Write the old lines and the new ones, and replace the file."""
        before = file.read_bytes() if file.exists() else b""
        # In single quotes and on one line, which Compose and a shell read as we do.
        lines = ["{}='{}'\n".format(key, value.strip().replace("\n", "\\n")) for key, value in variables.items()]
        successor.write((before.rstrip(b"\r\n") + b"\n" if before else b"") + "".join(lines).encode())
        successor.flush()
        os.fsync(handle)
        Path(name).replace(file)

    try:
        with os.fdopen(handle, "wb") as successor:
            yield extend
    finally:
        Path(name).unlink(missing_ok=True)
