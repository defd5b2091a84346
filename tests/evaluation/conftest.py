from contextlib import nullcontext

import pytest

from tests.evaluation.steps import Shop


@pytest.fixture
def shop(tmp_path, operator, monkeypatch):
    """`countersign eval` in this process, whose server is the installation that the runs are made in."""
    monkeypatch.setattr("countersign.evaluation.installation.configure", lambda *_: None)
    monkeypatch.setattr("countersign.evaluation.installation.worker", nullcontext)
    return Shop(tmp_path, operator, monkeypatch)
