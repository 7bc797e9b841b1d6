import pytest

from bot.host.text_files import decode
from config.errors import InputError


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_coloured_log_decodes_alike(encoding):
    text = "“Café” crashed\n" + "\x1b[1m\x1b[31m==1==\x1b[0m\x1b[1m\n" * 40
    assert decode(text.encode(encoding), "log") == text


def test_a_stray_byte_spoils_nothing_around_it():
    assert decode("print('größer → ß')\n# caf".encode() + b"\xe9\n", "thread") == "print('größer → ß')\n# café\n"


def test_broken_utf_16_is_refused_by_name():
    with pytest.raises(InputError, match="thread: not text"):
        decode("crash".encode("utf-16")[:-1], "thread")
