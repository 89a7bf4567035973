"""A model's server over HTTPS, which the self-contained program speaks through its own libraries."""

import shutil
import ssl

import pytest
from endpoint import Endpoint
from test_gateway import SOLVE, builtin

pytestmark = pytest.mark.needs_tools


@pytest.fixture
def serve(lab):
    """Starts a server whose certificate, own.pem, is for that name and signs itself."""
    servers = []

    def start(name="localhost", version=ssl.TLSVersion.TLSv1_3):
        request = f"req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out own.pem -subj /CN={name}"
        assert (
            lab.call("openssl", *request.split(), "-addext", f"subjectAltName=DNS:{name}").code == 0
        )
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        tls.minimum_version = tls.maximum_version = version
        tls.load_cert_chain(lab.folder / "own.pem", lab.folder / "key.pem")
        servers.append(Endpoint(tls))
        servers[-1].play(*SOLVE)
        return servers[-1]

    yield start
    for each in servers:
        each.shutdown()
        each.server_close()


@pytest.mark.parametrize(
    ("variable", "version"),
    [("SSL_CERT_FILE", ssl.TLSVersion.TLSv1_3), ("CURL_CA_BUNDLE", ssl.TLSVersion.TLSv1_2)],
)
def test_a_variable_names_the_certificates(lab, serve, variable, version):
    endpoint = serve(version=version)
    lab.env[variable] = str(lab.folder / "own.pem")
    assert builtin(lab.task(), endpoint)["success"]


@pytest.mark.parametrize("file", ["ssl/certs/ca-certificates.crt", "pki/tls/certs/ca-bundle.crt"])
def test_the_systems_certificates_are_found(lab, serve, file):
    endpoint = serve()
    etc = lab.folder / "etc"
    (etc / file).parent.mkdir(parents=True)
    (etc / "ssl/certs").mkdir(parents=True, exist_ok=True)
    shutil.copy(lab.folder / "own.pem", etc / file)
    shutil.copy("/etc/hosts", etc)
    lab.launcher = ["bwrap", "--dev-bind", "/", "/", "--bind", etc, "/etc", *lab.launcher]
    task = lab.task()
    assert builtin(task, endpoint, "--sandbox=off")["success"]


@pytest.mark.parametrize(("name", "is_trusted"), [("localhost", False), ("other.test", True)])
def test_nothing_is_sent_to_a_server_that_cannot_prove_its_name(lab, serve, name, is_trusted):
    endpoint = serve(name)
    if is_trusted:
        lab.env["SSL_CERT_FILE"] = str(lab.folder / "own.pem")
    result = builtin(lab.task(), endpoint)
    assert (result.code, endpoint.requests) == (3, [])
    assert "certificate" in (result.out + result.err).lower()
