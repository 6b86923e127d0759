"""Sizes files, as written and as edited by hand."""

import pytest

from phosa.formats.sizes_file import SizeRecord, read_sizes, write_sizes
from phosa.model.errors import PhosaError
from phosa.model.settings import Size


def test_what_is_written_is_read(tmp_path):
    write_sizes({"bench": SizeRecord(1.75, 0.12, {"instances": 9})}, path := tmp_path / "sizes.json")
    assert read_sizes(path) == (Size("bench", 1.75, 0.12),)


def test_a_file_typed_in_notepad_is_read(tmp_path):
    (path := tmp_path / "sizes.json").write_text(
        '{"sizes": {"Tennis_Racket": {"length_m": 1, "spread": 0.1}}}', "utf-8-sig"
    )
    assert read_sizes(path) == (Size("tennis racket", 1.0, 0.1),)


@pytest.mark.parametrize(
    ("entries", "message"),
    [
        ('"bench": {"length_m": 1900, "spread": 0.1}', "'bench', length_m is 1900"),
        ('"bench": {"length_m": NaN, "spread": 0.1}', "not finite.*length_m"),
        ('"bench": {"length_m": 1.9, "spread": 0}', "spread is 0"),
        ('"bench": {"length_m": "1,9", "spread": 0.1}', "length_m"),
        ('"bench": {"length": 1.9, "spread": 0.1}', "unknown field `length`"),
        ('"bench": {"length_m": 1.9}', "spread"),
        ('"bench": {"length_m": 2, "spread": 0.1}, "Bench": {"length_m": 1, "spread": 0.1}', "'bench' is given twice"),
        ('\n"bench": {"length_m": 1,9}', "line 2"),
        pytest.param(" " * 10**6, "limit of 1 MB", id="large"),
        pytest.param('"bench": ' + "[" * 10**5, "no usable sizes file", id="deep"),
    ],
)
def test_a_slip_is_named_in_one_line(tmp_path, entries, message):
    (path := tmp_path / "sizes.json").write_text('{"sizes": {' + entries + "}}")
    with pytest.raises(PhosaError, match=message) as raised:
        read_sizes(path)
    assert str(path) in str(raised.value) and "\n" not in str(raised.value)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(PhosaError, match=r"Cannot read .*nowhere"):
        read_sizes(tmp_path / "nowhere.json")


def test_a_newer_versions_file_asks_for_an_upgrade(tmp_path):
    (path := tmp_path / "sizes.json").write_text('{"format_version": 2, "lengths": []}')
    with pytest.raises(PhosaError, match="Upgrade"):
        read_sizes(path)
