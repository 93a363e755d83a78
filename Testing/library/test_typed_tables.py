import pytest

from cardiacmotion.errors import InputError
from cardiacmotion.typed_tables import read_typed_table, typed_number

CLEAN = "study,path,frame\nMüller,a,0\n007,b,18\n"
FORMS = {
    "clean": CLEAN,
    "Excel's UTF-8": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "a line that names the separator": "sep=;\n" + CLEAN.replace(",", ";"),
    "a title and empty rows": "Our cohort,,\n,,\n" + CLEAN + ",,\n\n",
    "spaces and capitals": 'Study , PATH, Frame\n Müller, "a", 0\n007 ,b,18',
    "an empty column": CLEAN.replace("\n", ",\n"),
    "separate accents": CLEAN.replace("ü", "u\u0308"),
}


def read(folder, content, columns=()):
    (folder / "table.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_typed_table(folder / "table.csv", columns)


@pytest.mark.parametrize("columns", [(), ("study", "path")])
@pytest.mark.parametrize("form", FORMS)
def test_each_form_gives_the_same_rows(tmp_path, form, columns):
    rows = [{"study": "Müller", "path": "a", "frame": "0"}, {"study": "007", "path": "b", "frame": "18"}]
    assert read(tmp_path, FORMS[form], columns) == rows


def test_commas_in_cells_do_not_outvote_the_separator(tmp_path):
    assert read(tmp_path, "a;b\n1,5;2,5\n") == [{"a": "1,5", "b": "2,5"}]
    assert read(tmp_path, "path\nDoe, Jo\n", ["path"]) == [{"path": "Doe, Jo"}]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("\n", "is empty"),
        (CLEAN.encode("cp1252"), "CSV UTF-8"),
        (CLEAN + "Doe, Jo,c,1\n", "Line 4 .* more cells"),
        ("path,Path\na,b\n", "two columns"),
        (CLEAN + '"008,c,1\n009,d,2\n', "quote"),
    ],
)
def test_an_unclear_table_is_refused_with_the_cause(tmp_path, content, cause):
    with pytest.raises(InputError, match=cause):
        read(tmp_path, content)


@pytest.mark.parametrize(
    "text", ["1234.5", " 1234,5", "1,234.5", "1.234,5", "1\u00a0234,5", "1'234.5", "1,2345E+03", "\uff11234.5"]
)
def test_numbers_are_read_in_any_locale(text):
    assert typed_number(text) == 1234.5


@pytest.mark.parametrize("text", ["", "n/a", "nan", "1e999", "1_0", "1,234", "1,2,3", "#DIV/0!", "1\u00b2"])
def test_what_is_not_one_number_is_refused(text):
    with pytest.raises(InputError, match=r"not a number|decimals or thousands"):
        typed_number(text)
