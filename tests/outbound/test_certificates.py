"""A company's own certificate authority, for judges and registries alike."""

import ssl
import subprocess
from pathlib import Path

import pytest
from support.loopback import Answer, chat, serving
from support.scripted import ask, flat, judge

VARIABLES = ("SSL_CERT_FILE", "REQUESTS_CA_BUNDLE")


@pytest.fixture(scope="module")
def certificate(tmp_path_factory):
    path = tmp_path_factory.mktemp("tls") / "own.pem"
    command = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=own -days 2"
    names = ["-addext", "subjectAltName=IP:127.0.0.1", "-out", path, "-keyout", path.with_suffix(".key")]
    subprocess.run([*command.split(), *names], check=True, capture_output=True)
    return path


@pytest.fixture
def secure(certificate, monkeypatch):
    for variable in (*VARIABLES, "CURL_CA_BUNDLE", "HTTPS_PROXY", "https_proxy"):
        monkeypatch.delenv(variable, raising=False)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, certificate.with_suffix(".key"))
    with serving(None, tls=context) as server:
        yield server


@pytest.mark.parametrize("variable", VARIABLES)
def test_a_local_judge_trusts_the_named_authority(secure, certificate, monkeypatch, variable):
    secure.script = lambda request: chat("fine")
    assert "certificate was not accepted" in ask(judge(secure)).problem
    monkeypatch.setenv(variable, str(certificate))
    assert ask(judge(secure)).text == "fine"


def test_a_registry_says_that_the_certificate_is_at_fault(demur, secure, certificate, monkeypatch):
    secure.script = lambda request: Answer({"message": {"items": []}})
    Path("demur.toml").write_text(f'[registries.urls]\ncrossref = "{secure.url}"\n')
    Path("refs.bib").write_text("@misc{a, doi = {10.1234/a}}")
    command = ("check", "refs.bib", "--consent", secure.url, "--format", "json")
    assert "SSL_CERT_FILE" in demur(*command).items["a"]["findings"][0]["message"]

    monkeypatch.setenv("REQUESTS_CA_BUNDLE", "absent.pem")
    assert "REQUESTS_CA_BUNDLE names no readable file" in flat(demur(*command).err)
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(certificate))
    demur(*command)
    assert secure.received
