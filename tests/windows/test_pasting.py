"""What a question offers to paste reaches a program unchanged through the Command Prompt."""

import json
import subprocess
import sys

from xlfuncs.ingest.shell_quoting import command_lines


def test_an_answer_survives_the_command_prompt(tmp_path):
    values = ["Sales=Amount ($000)", "Unit<>US$ & more", "Name=O'Neil!", 'Size=12" pipe', "Path=a b\\", "Rate=7%"]
    (tmp_path / "echo.py").write_text("import json, sys; print(json.dumps(sys.argv[1:]))")
    typed = f'"{sys.executable}" echo.py {command_lines(values)[0]}'
    done = subprocess.run(typed, shell=True, capture_output=True, check=True, cwd=tmp_path)
    assert json.loads(done.stdout) == values
