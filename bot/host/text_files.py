"""Bytes to text, for every file that a person saved."""

import codecs
from pathlib import Path

import webencodings

from config.errors import InputError

MAX_FILE_BYTES = 64 * 1024 * 1024


def _as_windows_1252(error: UnicodeError) -> tuple[str, int]:
    """Read the bytes that are not UTF-8 as Windows-1252, so that a stray one spoils nothing around it."""
    if not isinstance(error, UnicodeDecodeError) or error.encoding != "utf-8":
        raise error
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


codecs.register_error("windows-1252", _as_windows_1252)


def decode(data: bytes, source: str) -> str:
    """Return the text in UTF-8, in Windows-1252, or in UTF-16 with a byte order mark. `source` names it in errors."""
    try:
        text: str = webencodings.decode(data, "utf-8", "windows-1252")[0]
    except UnicodeDecodeError:
        raise InputError(f"{source}: not text in UTF-8, UTF-16 or Windows-1252") from None
    return text


def read_text(path: Path) -> str:
    """Return the text of a file that a person saved."""
    try:
        with path.open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    if len(data) > MAX_FILE_BYTES:
        raise InputError(f"{path}: larger than {MAX_FILE_BYTES >> 20} MB")
    return decode(data, str(path))
