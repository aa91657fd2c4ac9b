"""The preview, through servers that these tests start on free ports."""

import re
import shutil
import subprocess
import sys
import time
from contextlib import closing
from html import unescape
from http.client import HTTPConnection
from threading import Thread

import pytest

from derive.preview.scratchpad import Scratchpad
from derive.preview.server import MAX_BODY_BYTES, Server


@pytest.fixture(scope="module")
def port():
    routes = {**Scratchpad().routes, ("GET", "/fault"): lambda _: 1 / 0}
    with Server(0, routes) as server:
        assert server.socket.getsockname()[0] == "127.0.0.1"
        Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server.server_port
        server.shutdown()


def ask(port, path, body=None, **headers):
    with closing(HTTPConnection("127.0.0.1", port, timeout=120)) as connection:
        connection.request("GET" if body is None else "POST", path, body, headers)
        response = connection.getresponse()
        return response.status, response.read().decode(), response.headers


def verdicts(html):
    return re.findall(r'<button class="sign (\w+)"', html)


def test_the_example_has_a_slip_and_a_hole_that_is_filled(port):
    page = ask(port, "/")[1]
    example = unescape(re.search("<textarea.*?>(.*?)</textarea>", page, re.S)[1])
    status, html, _ = ask(port, "/check/tex", example)
    assert (status, verdicts(html)[3:]) == (200, ["refuted", "proved", "proved", "proved"])
    assert 'class="derivation"' in html
    assert [ask(port, script)[0] for script in re.findall('src="(.*?)"', page)] == [200]


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
def test_a_browser_checks_the_example(port, tmp_path):
    alone = ["--disable-background-networking", "--no-proxy-server", f"--user-data-dir={tmp_path}"]
    dump = ["--headless", "--no-sandbox", "--virtual-time-budget=5000", "--dump-dom"]
    command = ["chromium", *alone, *dump, f"http://127.0.0.1:{port}/"]
    assert "refuted" in verdicts(
        subprocess.run(command, capture_output=True, encoding="utf-8", timeout=120).stdout
    )


def test_an_open_hole_says_why(port):
    assert "The hole on line 1 stays open" in ask(port, "/check/md", "$q = ?$")[1]


@pytest.mark.parametrize("markup", ["tex", "md"])
def test_markup_stays_text(port, markup):
    html = ask(port, f"/check/{markup}", r'<img src=x> $1 + 1 = 3 \text{"><img src=x>}$ $<img = (2$')[1]
    assert "&lt;img" in html and "<img" not in html


def test_bytes_that_are_no_text_get_a_message(port):
    assert "not valid utf-8 text" in ask(port, "/check/md", b"\xff\xff")[1]


def test_oversized_text_gets_a_message(port):
    status, message, _ = ask(port, "/check/md", "x" * (MAX_BODY_BYTES + 1))
    assert status == 413 and "the limit is 500,000 bytes" in message


@pytest.mark.parametrize(
    ("header", "value", "status"),
    [
        ("Host", "localhost:{port}", 200),
        ("Host", "other.invalid:{port}", 403),
        ("Host", "127.0.0.1", 403),
        ("Origin", "http://127.0.0.1:{port}", 200),
        ("Origin", "http://other.invalid", 403),
        ("Origin", "http://127.0.0.1", 403),
        ("Origin", "null", 403),
    ],
)
def test_only_its_own_page_is_answered(port, header, value, status):
    headers = {header: value.format(port=port)}
    assert ask(port, "/", **headers)[0] == ask(port, "/check/md", "", **headers)[0] == status


@pytest.mark.parametrize("path", ["/a.md", "/../a.md", "/server.py", "/check/md"])
def test_no_address_names_a_file(port, write, path):
    write("a.md", "words")
    assert ask(port, path)[0] == 404


def test_what_is_unchanged_is_not_sent_again(port):
    assert ask(port, "/", **{"If-None-Match": ask(port, "/")[2]["ETag"]})[:2] == (304, "")


def test_a_fault_is_reported_and_the_server_goes_on(port):
    assert ask(port, "/fault")[:2] == (500, "internal error: ZeroDivisionError: division by zero")
    assert ask(port, "/")[0] == 200


def test_a_port_in_use_gets_a_message(port, command):
    status, _, errors = command("preview", "--no-browser", "--port", str(port))
    assert status == 2 and f"port {port} is in use" in errors


@pytest.mark.parametrize(
    ("arguments", "cause"), [(["none.md"], "no such file"), (["--port", "70000"], "65535")]
)
def test_usage_errors(write, command, arguments, cause):
    status, _, errors = command("preview", "--no-browser", "--port", "0", *arguments)
    assert status == 2 and cause in errors


def awaited_report(port, secret, wanted):
    for _ in range(2_000):
        if verdicts(report := ask(port, f"{secret}report")[1]) == wanted:
            return report
        time.sleep(0.05)
    raise AssertionError(f"the page never showed {wanted}")


@pytest.mark.skipif(sys.platform == "win32", reason="needs symbolic links")
def test_the_page_follows_a_save_and_stays_in_its_project(write, tmp_path):
    notes = write("book/a.md", "$1 + 1 = 3$")
    (tmp_path / "book" / "b.md").symlink_to(write("private.md", "Private: $2 + 2 = 4$"))
    arguments = [sys.executable, "-m", "derive", "preview", "book", "--no-browser", "--port", "0"]
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, text=True) as process:
        try:
            port, secret = re.search(r"127\.0\.0\.1:(\d+)(/[\w-]{20,}/)", process.stdout.readline()).groups()
            report = awaited_report(port, secret, ["refuted"])
            assert report in (page := ask(port, secret)[1])
            for status, text, _ in (
                ask(port, "/"),
                ask(port, "/report"),
                ask(port, secret, Host="x.invalid"),
            ):
                assert status in (403, 404) and secret not in text
            assert "b.md: not shown" in page and "Private" not in page
            notes.write_text("$1 + 1 = 2$")
            awaited_report(port, secret, ["proved"])
        finally:
            process.terminate()
