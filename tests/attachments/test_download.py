import gzip
import os
import random
import tarfile
import zipfile

import pytest

from bot.host.downloading import DownloadError, download, unpack
from tests.attachments.archives import link, tarred, zipped


def test_redirects_between_listed_hosts_are_followed(site, other_site, tmp_path):
    site.pages |= {"/a": "/b", "/b": f"{other_site.url}/c"}
    other_site.pages["/c"] = b"content"
    download(f"{site.url}/a", tmp_path / "file", hosts=[site.host, other_site.host], max_bytes=7)
    assert (tmp_path / "file").read_bytes() == b"content"


@pytest.mark.parametrize(
    "form", ["{other}/c", "{site}/redirect", "http://{host}@{other_host}/c", "http://{other_host}\\@{host}/c"]
)
def test_a_host_that_is_not_listed_is_never_asked(site, other_site, tmp_path, form):
    site.pages["/redirect"] = f"{other_site.url}/c"
    url = form.format(site=site.url, other=other_site.url, host=site.host, other_host=other_site.host)
    with pytest.raises(DownloadError, match="not one of the listed hosts"):
        download(url, tmp_path / "file", hosts=[site.host], max_bytes=100)
    assert other_site.asked == []


@pytest.mark.parametrize(
    ("page", "headers", "cause"),
    [
        (None, {}, "answered 404"),
        ("/a", {}, "more than 5 redirects"),
        ("file:///no/such/file", {}, "scheme `file`"),
        (b"x" * 1001, {}, "larger than 1000 bytes"),
        (gzip.compress(b"x" * 100_000), {"Content-Encoding": "gzip"}, "larger than 1000 bytes"),
        (b"short", {"Content-Length": "500"}, "transfer failed"),
        ([b"x"] * 100, {}, "not complete after 0.5 seconds"),
    ],
    ids=["missing", "loop", "scheme", "large", "compressed", "cut off", "dripping"],
)
def test_a_failed_download_names_its_cause_and_leaves_nothing(site, tmp_path, page, headers, cause):
    site.pages["/a"], site.headers = page, headers
    with pytest.raises(DownloadError, match=cause):
        download(
            f"{site.url}/a",
            tmp_path / "file",
            hosts=[site.host],
            max_bytes=1000,
            seconds=0.5 if isinstance(page, list) else 30,
        )
    assert list(tmp_path.iterdir()) == [] and len(site.asked) <= 6


def test_https_is_verified_and_never_left(secure_site, site, certificate, tmp_path, monkeypatch):
    secure_site.pages["/a"], hosts = f"{site.url}/b", [secure_site.host, site.host]
    with pytest.raises(DownloadError, match="SSLError"):
        download(f"{secure_site.url}/a", tmp_path / "file", hosts=hosts, max_bytes=100)
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(certificate))
    with pytest.raises(DownloadError, match="scheme `http`"):
        download(f"{secure_site.url}/a", tmp_path / "file", hosts=hosts, max_bytes=100)
    assert site.asked == []


def test_no_login_is_sent(site, tmp_path, monkeypatch):
    site.pages["/a"] = b"content"
    (tmp_path / "netrc").write_text("default login made password up\n")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    download(f"{site.url}/a", tmp_path / "file", hosts=[site.host], max_bytes=100)
    with pytest.raises(DownloadError):
        download(f"http://made:up@{site.host}/a", tmp_path / "file", hosts=[site.host], max_bytes=100)
    assert site.logins == [None]


def unpacked(tmp_path, data, **options):
    (tmp_path / "a.mlir.gz").write_bytes(data)
    unpack(tmp_path / "a.mlir.gz", tmp_path / "out", **{"max_bytes": 1000, "max_files": 5} | options)
    return tmp_path / "out"


@pytest.mark.parametrize(
    "data",
    [
        zipped({"bin/tool": (b"run", 0o104777), "notes": b"read"}),
        tarred(("./bin/tool", b"run", {"mode": 0o4777}), ("notes", b"read", {})),
    ],
    ids=["zip", "tar"],
)
def test_an_archive_keeps_its_executable_bits_and_no_others(tmp_path, data):
    folder = unpacked(tmp_path, data)
    assert [
        ((folder / name).read_bytes(), (folder / name).stat().st_mode & 0o7777) for name in ("bin/tool", "notes")
    ] == [(b"run", 0o755), (b"read", 0o644)]


def test_one_compressed_file_loses_its_ending(tmp_path):
    assert (unpacked(tmp_path, gzip.compress(b"module {}")) / "a.mlir").read_bytes() == b"module {}"


REFUSED = {
    "zip up": (zipped({"../escaped": b"x"}), "leaves the folder"),
    "zip up, Windows": (zipped({"a\\..\\..\\escaped": b"x"}), "leaves the folder"),
    "tar up": (tarred(("a/../../escaped", b"x", {})), "leaves the folder"),
    "deep": (zipped({"a/" * 64 + "b": b"x"}), "too deep"),
    "zip link": (zipped({"a": (b"b", 0o120777)}), "is a link"),
    "tar link": (tarred(link("a", "b")), "is a link"),
    "pipe": (tarred(("a", b"", {"type": tarfile.FIFOTYPE})), "device or a pipe"),
    "zip grows": (zipped({"a": b"x" * 600, "b": b"x" * 600}), "more than 1000 bytes"),
    "gzip grows": (gzip.compress(b"x" * 100_000), "more than 1000 bytes"),
    "many files": (zipped({str(number): b"" for number in range(6)}), "more than 5 files"),
    "huge header": (tarred(("a", b"", {"pax_headers": {"comment": "x" * (17 << 20)}})), "headers take more"),
    "unbounded method": (zipped({"a": b"x"}, zipfile.ZIP_BZIP2), "not compressed with deflate"),
    "cut off": (zipped({"a": b"x"})[:40], "can't be unpacked"),
    "no archive": (b"<html>", "not a zip"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_an_archive_is_refused_with_its_cause(tmp_path, name):
    data, cause = REFUSED[name]
    with pytest.raises(DownloadError, match=cause):
        unpacked(tmp_path, data)
    assert not (tmp_path / "escaped").exists()


def test_an_absolute_path_is_refused(tmp_path):
    with pytest.raises(DownloadError, match="leaves the folder"):
        unpacked(tmp_path, tarred((str(tmp_path / "escaped"), b"x", {})))
    assert not (tmp_path / "escaped").exists()


def test_links_that_stay_inside_can_be_allowed(tmp_path):
    members = link("bin/tool", "../lib/tool.1"), ("lib/tool.1", b"run", {}), link("copy", "lib/tool.1", tarfile.LNKTYPE)
    folder = unpacked(tmp_path, tarred(*members), allow_links=True)
    assert [(folder / name).read_bytes() for name in ("bin/tool", "copy")] == [b"run", b"run"]


def test_an_absolute_link_is_refused_since_the_folder_will_move(tmp_path):
    with pytest.raises(DownloadError, match="leaves the folder"):
        unpacked(tmp_path, tarred(link("a", str(tmp_path / "out/b"))), allow_links=True)


@pytest.mark.parametrize(
    "members",
    [
        [link("a", "..")],
        [link("a", "b/.."), link("b", ".")],
        [link("a", ".."), ("a/escaped", b"x", {})],
        [link("a", ".."), link("a/escaped", "x")],
        [link("a", "../a.mlir.gz", tarfile.LNKTYPE)],
        [link("a", "b"), link("b", "a")],
    ],
    ids=["up", "through another", "file through it", "link through it", "hard", "loop"],
)
def test_links_that_lead_out_never_are(tmp_path, members):
    with pytest.raises(DownloadError):
        unpacked(tmp_path, tarred(*members), allow_links=True)
    assert not os.path.lexists(tmp_path / "escaped")


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (tarred(("a", b"", {"pax_headers": {"comment": "1" * 200_000}})), "headers take more than 4096 bytes"),
        (tarred(*[("x", b"", {"type": tarfile.XHDTYPE})] * 20, ("a", b"", {})), "more than 8 headers"),
    ],
    ids=["long", "chained"],
)
def test_headers_that_are_slow_to_parse_are_refused_unread(tmp_path, data, cause):
    with pytest.raises(DownloadError, match=cause):
        unpacked(tmp_path, data)


@pytest.mark.parametrize("kind", ["zip", "tar"])
def test_a_damaged_archive_is_unpacked_or_refused_with_a_message(tmp_path, kind):
    whole = zipped({"a/b": b"text" * 9, "c": (b"a/b", 0o120777)})
    if kind == "tar":
        whole = gzip.decompress(tarred(("é" * 60, b"text", {"pax_headers": {"size": "4"}}), link("c", "a")))[:3072]
    chance, refused = random.Random(1), 0
    for number in range(300):
        data = bytearray(whole)
        for _ in range(chance.randint(1, 4)):
            data[chance.randrange(len(data))] = chance.choice(b"\x00\xff-9./" + chance.randbytes(2))
        folder = tmp_path / str(number)
        folder.mkdir()
        try:
            unpacked(folder, bytes(data), allow_links=True)
        except DownloadError as error:
            refused += 1
            assert str(tmp_path) not in str(error)
        assert {path.name for path in folder.iterdir()} == {"a.mlir.gz", "out"}
    assert 0 < refused < 300
