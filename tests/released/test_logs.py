"""Run logs of version 1, which between them hold every request that the release could log."""

import gzip
import json

import pytest

from tests.released.frozen import SAMPLES, replayed

PRINTED = json.loads((SAMPLES / "logs" / "results.json").read_text())


@pytest.mark.parametrize("name", PRINTED)
@pytest.mark.slow
def test_a_released_log_replays_with_the_same_results(tmp_path, name):
    log = tmp_path / "run.jsonl"
    log.write_bytes(gzip.decompress((SAMPLES / "logs" / f"{name}.jsonl.gz").read_bytes()))
    assert replayed(log) == PRINTED[name]
