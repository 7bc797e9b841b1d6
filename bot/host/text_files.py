"""Bytes to text, for every file that a person saved."""

from pathlib import Path

from charset_normalizer import from_bytes

from config.errors import InputError

MAX_FILE_BYTES = 64 * 1024 * 1024


def decode(data: bytes, source: str) -> str:
    # The threshold is out of reach: a log full of colour codes looks like noise, and is still text.
    match = from_bytes(data, cp_isolation=["utf_8", "utf_16", "utf_32", "cp1252"], threshold=1000).best()
    if match is None:
        raise InputError(f"{source}: not text in UTF-8, UTF-16 or Windows-1252")
    return str(match)


def read_text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    if len(data) > MAX_FILE_BYTES:
        raise InputError(f"{path}: larger than {MAX_FILE_BYTES >> 20} MB")
    return decode(data, str(path))
