"""Label, size and category files, as editors save them and as people mistype them."""

import pytest

from phosa.formats.labels import read_labels
from phosa.formats.sizes_file import read_sizes
from phosa.library.records import decode_category, encode_category
from phosa.model.errors import PhosaError
from small_projects import BENCH

SIZES = '{"sizes": {\r\n"Bench": {"length_m": 1.5, "spread": 0.2}}}'


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_windows_encodings_are_read(tmp_path, encoding):
    (path := tmp_path / "a.json").write_text(SIZES, encoding)
    assert read_sizes(path)[0].length_m == 1.5
    path.write_text('{"labels": {"siège": [2, 1]}}', encoding)
    assert read_labels(path, 3)["siège"].tolist() == [1, 2]
    assert decode_category(encode_category(BENCH).decode().encode(encoding)) == BENCH


@pytest.mark.parametrize(
    ("typed", "slip"),
    [
        ("1,5", "line 2 has a decimal comma.*length_m"),
        ('1.5, "x": [1,]', "line 2 has a comma too many"),
        ("\u201c1.5\u201d", "line 2 has a quotation mark.*length_m"),
        ("1.5 // metres", "line 2 has a comment"),
        ("NaN", "line 2 has a number that is not finite.*length_m"),
        ("1.5 m", "line 2 has something that is not JSON.*length_m"),
        ('"1,5"', "'Bench'.*length_m"),
    ],
)
def test_a_slip_is_pointed_out(tmp_path, typed, slip):
    (path := tmp_path / "a.json").write_bytes(SIZES.replace("1.5", typed).encode())
    with pytest.raises(PhosaError, match=slip):
        read_sizes(path)
