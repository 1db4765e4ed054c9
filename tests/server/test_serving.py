import os
import socket
import ssl
import subprocess

import httpx
import psutil
import pytest

from tests.server.running import SERVE, results, running, started
from xlfuncs.errors import InputError
from xlfuncs.server import certificates
from xlfuncs.server.settings import Settings


def refusal(*options):
    """Return the one line with which the server refuses to start."""
    environment = os.environ | {"XLFUNCS_TOKEN": ""}
    run = subprocess.run([*SERVE, *map(str, options)], capture_output=True, text=True, timeout=40, env=environment)
    assert (run.returncode, run.stdout) == (2, "")
    [line] = run.stderr.splitlines()
    return line


def trusting(certificate):
    context = ssl.create_default_context(cafile=certificate)
    context.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN
    return context


def test_the_default_is_https_on_loopback_alone(tmp_path):
    with started("--workers", 1, https=True, env={"XLFUNCS_HOME": str(tmp_path)}) as (process, url):
        assert url.startswith("https://localhost:")
        certificate, _ = certificates.ensure(tmp_path)
        assert results(url, ("EXPECTED_VALUE", "Normal(5, 1)"), verify=trusting(certificate)) == [{"value": 5}]
        first = psutil.Process(process.pid)  # On Windows, a venv's python.exe only starts the real one.
        sockets = [each for member in (first, *first.children()) for each in member.net_connections()]
        assert {each.laddr.ip for each in sockets} in ({"127.0.0.1"}, {"127.0.0.1", "::1"})


def test_a_team_brings_its_own_certificate_name_and_token(tmp_path):
    certificate, key = certificates.ensure(tmp_path)
    options = "--certificate", certificate, "--key", key, "--public-host", "xl.example.com:8765", "--token", "secret"
    with running(*options, "--workers", 1, https=True, env={"XLFUNCS_HOME": str(tmp_path / "home")}) as url:
        headers = {"Host": "xl.example.com:8765", "Origin": "https://xl.example.com:8765"}
        with httpx.Client(base_url=url, headers=headers, verify=trusting(certificate), trust_env=False) as client:
            assert client.get("/v1/functions").status_code == 401
            assert client.get("/v1/functions", headers={"Authorization": "Bearer secret"}).status_code == 200
    assert not (tmp_path / "home").exists()


# These make Settings alone, which opens no socket, so that even a broken rule could expose nothing.
@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"host": "0.0.0.0"}, "needs a token"),
        ({"host": "::", "http": True}, "needs a token"),
        ({"host": ""}, "needs a token"),
        ({"host": "localhost.example.com"}, "needs a token"),
        ({"host": "0.0.0.0", "token": ""}, "token is empty"),
        ({"host": "0.0.0.0", "token": "secret"}, "--certificate"),
        ({"host": "0.0.0.0", "token": "secret", "http": True}, "--public-host"),
        ({"public_host": "https://xl.example.com/"}, "Give a name"),
        ({"time_limit": float("nan")}, "--time-limit"),
    ],
)
def test_unsafe_settings_are_refused(options, words):
    with pytest.raises(InputError, match=words):
        Settings(**options)


def test_a_public_name_with_no_token_does_not_start():
    assert "needs a token" in refusal("--http", "--port", 0, "--public-host", "xl.example.com")


def test_a_port_in_use_gives_one_line():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"Port {port} is in use" in refusal("--http", "--port", port)


def test_a_file_that_is_no_certificate_gives_one_line(tmp_path):
    (tmp_path / "team.pem").write_text("Hello")
    assert "team.pem" in refusal("--port", 0, "--certificate", tmp_path / "team.pem")
