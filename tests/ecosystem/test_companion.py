import os
import signal

import numpy as np
import psutil
import pytest

from phosa.ecosystem.companion import Companion, Package
from phosa.ecosystem.standalone import serve
from phosa.model.errors import PhosaError

ADAPTER = """
import os

def start(greeting):
    return {"pid": os.getpid(), "greeting": greeting}

def double(values):
    print("chatter")
    return {"values": 2 * values}

def fail():
    raise ValueError("two\\nlines")
"""


@pytest.fixture
def package(tmp_path):
    (tmp_path / "adapter.py").write_text(ADAPTER)
    return Package("Thing", tmp_path / "adapter.py", "thing extras")


@pytest.fixture
def companion(package):
    return Companion(package, lambda: {"greeting": "héllo"})


def test_one_process_answers_every_call_and_ends_with_its_owner(package):
    companion, values = Companion(package, lambda: {"greeting": "héllo"}), np.arange(500_000)
    first = companion.start()
    assert (companion.call("double", values=values)["values"] == 2 * values).all()
    assert companion.start() == first and first["greeting"] == "héllo"
    del companion
    assert not psutil.pid_exists(first["pid"])


def test_a_failure_is_one_line_and_the_next_call_starts_afresh(companion):
    with pytest.raises(PhosaError, match=r"^Thing stopped: two lines\. "):
        companion.call("fail")
    os.kill(companion.start()["pid"], signal.SIGTERM)
    with pytest.raises(PhosaError, match="Thing stopped: it ended with status"):
        companion.call("double", values=np.arange(500_000))
    assert companion.call("double", values=4) == {"values": 8}


def test_an_interrupted_call_leaves_no_reply_for_the_next(companion, monkeypatch):
    def interrupt(_):
        raise KeyboardInterrupt

    companion.start()
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(serve, "receive", interrupt)
        companion.call("double", values=1)
    assert companion.call("double", values=4) == {"values": 8}


@pytest.mark.parametrize(("python", "reason"), [("", "No module named 'a_thing'"), ("nowhere", "nowhere")])
def test_what_is_missing_comes_with_the_way_to_get_it(package, companion, python, reason, monkeypatch):
    package.adapter.write_text("import a_thing")
    monkeypatch.setenv("PHOSA_THING_PYTHON", python)
    with pytest.raises(PhosaError, match=f"{reason}.*-c conda-forge thing extras`, and set PHOSA_THING_PYTHON"):
        companion.start()
