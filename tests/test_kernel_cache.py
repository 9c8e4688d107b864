import os
import subprocess
import sys

KERNEL = """
from ggr_gym.compiled import kernel
from sample.helper import scale

@kernel
def scaled(x):
    return scale(x)
"""
HELPER = "from ggr_gym.compiled import jitable\n@jitable\ndef scale(x):\n    return {} * x\n"


def test_the_cache_follows_the_whole_package_and_survives_damage(tmp_path, write):
    def run():
        command = [sys.executable, "-B", "-c", "from sample.work import scaled; print(scaled(1))"]
        environment = {**os.environ, "PYTHONPATH": str(tmp_path)}
        done = subprocess.run(command, env=environment, capture_output=True, text=True, check=True)
        return int(done.stdout), "compiling" in done.stderr

    (tmp_path / "sample").mkdir()
    write("sample/__init__.py", ""), write("sample/work.py", KERNEL)
    write("sample/helper.py", HELPER.format(2))
    assert [run(), run()] == [(2, True), (2, False)]
    write("sample/helper.py", HELPER.format(3))
    assert run() == (3, True)
    for file in tmp_path.rglob("*.nb[ic]"):
        file.write_bytes(file.read_bytes()[:40])
    assert [run(), run()] == [(3, True), (3, False)]
