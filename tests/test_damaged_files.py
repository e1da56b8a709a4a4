"""Any bytes give a result or our own error, and input past a limit is refused within bounds."""

import random
import sys

import pytest

from support import fuzzing
from support.processes import ROOT, run_script


@pytest.fixture(scope="module")
def samples(tmp_path_factory):
    return fuzzing.write_samples(tmp_path_factory.mktemp("samples"))


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("name", fuzzing.USES)
def test_a_damaged_file_is_signed_or_refused(name, samples):
    path, chance = samples / name, random.Random(name)
    whole = path.read_bytes()
    assert fuzzing.try_with(path, whole, fuzzing.USES[name])
    for _ in range(6 if name.endswith((".pose", ".txt")) else 20):
        fuzzing.try_with(
            path, fuzzing.mangled(whole, chance, name[-5:] == ".pose"), fuzzing.USES[name]
        )


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's caps on memory and time")
def test_input_past_each_limit_is_refused_under_a_cap_on_memory_and_time(tmp_path):
    result = run_script(ROOT / "tests/support/oversized.py", tmp_path, 16)
    assert result.returncode == 0, result.stdout + result.stderr
    refusals = [line for line in result.stdout.splitlines() if line.startswith("refused")]
    assert len(refusals) == 53, result.stdout
    causes = ("limit", "100,000 rows", "too deeply", "recursion", "a key begins")
    assert [line for line in refusals if not any(cause in line for cause in causes)] == []
