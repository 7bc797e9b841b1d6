"""With `rediss://`, both the store and the broker check the server's certificate."""

import subprocess

import pytest
from kombu import pools
from kombu.exceptions import OperationalError

from bot.host.programs import tool
from bot.service.store import StoreOutageError
from config.settings import Settings
from tasks.broker import TASK, make_celery
from tasks.redis_store import connect
from tests.support.service import free_port, wait_for


def test_a_certificate_that_nobody_vouches_for_is_refused(tmp_path):
    key, certificate, port = tmp_path / "key.pem", tmp_path / "certificate.pem", free_port()
    request = [
        "req",
        "-x509",
        "-nodes",
        "-newkey",
        "rsa:2048",
        "-subj",
        "/CN=test",
        "-addext",
        "subjectAltName=IP:127.0.0.1",
    ]
    subprocess.run([tool("openssl"), *request, "-keyout", key, "-out", certificate], check=True, capture_output=True)
    options = f"--port 0 --bind 127.0.0.1 --tls-port {port} --tls-auth-clients no --logfile log".split()
    command = [tool("redis-server"), *options, "--tls-key-file", key, "--tls-cert-file", certificate]
    trusting = Settings(REDIS_URL=f"rediss://127.0.0.1:{port}?ssl_ca_certs={certificate}")
    plain = Settings(REDIS_URL=f"rediss://127.0.0.1:{port}")
    with subprocess.Popen(command, cwd=tmp_path) as server:
        try:
            wait_for(lambda: (tmp_path / "log").exists() and "Ready" in (tmp_path / "log").read_text(), 30)
            with pytest.raises(OperationalError, match="CERTIFICATE_VERIFY_FAILED"):
                make_celery(plain).send_task(TASK, ("job",))
            with pytest.raises(StoreOutageError, match="CERTIFICATE_VERIFY_FAILED"):
                connect(plain).ping()
            pools.reset()  # kombu shares connections by address, whatever their certificates
            make_celery(trusting).send_task(TASK, ("job",))
            assert connect(trusting).llen("crashbot.quick") == 1
        finally:
            server.kill()
