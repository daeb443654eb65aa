"""The wheel works away from the repository, and carries the samples."""

import subprocess
import sys
import zipfile

from support import ROOT, environment


def test_the_wheel_runs_the_sample_after_init(tmp_path):
    build = "import sys, hatchling.build as b; b.build_wheel(sys.argv[1])"
    subprocess.run([sys.executable, "-c", build, tmp_path], cwd=ROOT, check=True)
    [wheel] = tmp_path.glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(tmp_path / "site")
    [entry_points] = (tmp_path / "site").glob("*.dist-info/entry_points.txt")
    assert "harness = harness.cli:main_and_exit" in entry_points.read_text()
    env = environment(PYTHONPATH=str(tmp_path / "site"))
    for command in (
        "init exam",
        "run --cases exam/cases/orders.jsonl",
        "init own --catalog exam/catalogs/orders.csv",
        "check --cases own/cases/orders.jsonl",
    ):
        # -S leaves out the development install, so that only the wheel can be found.
        done = subprocess.run([sys.executable, "-S", "-m", "harness", *command.split()], cwd=tmp_path, env=env)
        assert done.returncode == 0, command
    assert (tmp_path / "exam/cases/orders.jsonl").read_bytes() == (ROOT / "cases/orders.jsonl").read_bytes()
