import pytest

from bot.host.text_files import decode


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_coloured_log_decodes_alike(encoding):
    text = "“Café” crashed\n" + "\x1b[1m\x1b[31m==1==\x1b[0m\x1b[1m\n" * 40
    assert decode(text.encode(encoding), "log") == text
