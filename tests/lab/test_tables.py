"""Label tables, in the forms that spreadsheets save them."""

import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from wbapp.errors import UserError
from wbapp.lab.training.tables import read_table

CLEAN = "file,r,g,b\nété.png,0.5,1,0.75\n"


def read(folder, content):
    (folder / "labels.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
    rows = read_table(folder / "labels.csv", ["file", "r", "g", "b"])
    return [(row.text("file"), row.numbers("r", "g", "b")) for row in rows]


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", "\t"),
        "sep=;\nFile;R;G;B\nété.png;0,5;1;0,75\n;;;\n",
        'file,r,g,b,,\n"été.png","0,5",1,7.5E-01,,\n\n',
        "My shoot\n\n b , g , r , file \n0.75, 1, 0.5, été.png",
    ],
)
def test_every_form_gives_the_same_rows(tmp_path, content):
    assert read(tmp_path, content) == [("été.png", [0.5, 1, 0.75])]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (CLEAN.encode("utf-16"), "UTF-8"),
        (CLEAN.encode("cp1252"), "UTF-8"),
        (CLEAN.replace(".5", ",5"), "line 2: more values than columns"),
        (CLEAN.replace("0.5", "#N/A"), "line 2: r must be a plain number"),
        (CLEAN.replace("0.5", "1 234"), "r must be a plain number"),
        (CLEAN.replace("0.5", '"2,048"'), "could be 2048 or 2.048"),
        (CLEAN.replace("0.5", ""), "r is empty"),
        ("file,red\n", "no line names the columns"),
    ],
)
def test_what_is_ambiguous_names_the_cause(tmp_path, content, cause):
    with pytest.raises(UserError, match=cause):
        read(tmp_path, content)


names = st.text('ab ,;"é写.', min_size=1).map(str.strip).filter(bool)
rows = st.lists(
    st.tuples(names, st.lists(st.floats(1e-6, 1e6), min_size=3, max_size=3)), max_size=4
)


@given(rows, st.sampled_from(",;\t"))
def test_whatever_is_written_is_read_back(tmp_path_factory, rows, delimiter):
    writer = csv.writer(text := io.StringIO(), delimiter=delimiter)
    writer.writerows([["file", "r", "g", "b"], *([name, *light] for name, light in rows)])
    assert read(tmp_path_factory.getbasetemp(), text.getvalue()) == rows


@given(st.binary(max_size=40))
def test_any_tail_is_read_or_refused_plainly(tmp_path_factory, tail):
    try:
        assert read(tmp_path_factory.getbasetemp(), CLEAN.encode() + tail)[0][0] == "été.png"
    except UserError as error:
        assert "labels.csv" in str(error)
