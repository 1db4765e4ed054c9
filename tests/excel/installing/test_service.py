import sys
import threading
import time
from pathlib import Path

from xlfuncs.excel.installing import service
from xlfuncs.excel.installing.health import server_problem
from xlfuncs.server import certificates


def test_the_command_for_login_starts_the_real_server_and_stop_ends_it(tmp_path, free_port):
    certificate, _ = certificates.ensure(tmp_path)
    command = service.serve_command(Path(sys.executable), free_port)
    supervisor = threading.Thread(target=service.supervise, args=(command, tmp_path))
    supervisor.start()
    try:
        deadline = time.monotonic() + 60
        while server_problem(free_port, certificate) and supervisor.is_alive() and time.monotonic() < deadline:
            time.sleep(0.1)
        assert server_problem(free_port, certificate) is None, (tmp_path / service.LOG).read_text()
    finally:
        service.stop(tmp_path)
        supervisor.join(30)
    assert server_problem(free_port, certificate) == f"The server is not running on port {free_port}."
    assert f"localhost:{free_port}" in (tmp_path / service.LOG).read_text()
    assert {path.name for path in tmp_path.iterdir()} == {"localhost.crt", "localhost.key", service.LOG}
