import re
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from suite.errors import InputError, TooLargeError
from suite.tables.table import read_table

ROWS = 30
WEIGHTS = [1000.25 * (i * 7 % 11) - 2000.5 for i in range(ROWS)]
COLOURS = [("red", "dark blue", "green")[i % 3] for i in range(ROWS)]
LABELS = [("no", "yes")[i % 2] for i in range(ROWS)]
HEADER = "weight,colour,sick\n"
BODY = "".join(
    f"{weight},{colour},{label}\n"
    for weight, colour, label in zip(WEIGHTS, COLOURS, LABELS, strict=True)
)
CLEAN = HEADER + BODY
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")


@pytest.fixture
def read(tmp_path):
    def from_text(text, label="sick", **options):
        (tmp_path / "table.csv").write_bytes(text.encode() if isinstance(text, str) else text)
        return read_table(tmp_path / "table.csv", label, **options)

    return from_text


def with_column(values, name="extra", separator=","):
    """The clean table, with these values over and over in a first column."""
    cells = [name, *(values[i % len(values)] for i in range(ROWS))]
    lines = CLEAN.replace(",", separator).splitlines()
    return "".join(f'"{cell}"{separator}{line}\n' for cell, line in zip(cells, lines, strict=True))


def assert_clean(table):
    assert table.values("numbers").T.tolist() == [WEIGHTS]
    assert table.values("categories").T.tolist() == [
        [sorted(set(COLOURS)).index(colour) for colour in COLOURS]
    ]
    assert table.y.tolist() == [-1, 1] * (ROWS // 2)


SAVED = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "decimal commas": EUROPEAN,
    "byte-order mark": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "old line ends": CLEAN.replace("\n", "\r"),
    "title": "Patients, 2024\n\n" + CLEAN,
    "padded title": "Patients;;\n;;\n" + EUROPEAN,
    "title that is the label": "sick\n" + CLEAN,
    "blank rows": CLEAN.replace("yes\n", "yes\n\n,,\n"),
    "spaces and case": CLEAN.replace(",", " , ")
    .upper()
    .replace("YES", "Yes", 3)
    .replace("DARK BLUE", "Dark  blue", 2),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "single quotes": re.sub(r"([^,\n]+)", r"'\1'", CLEAN),
    "a space before quotes": re.sub(r",([^,\n]+)", r', "\1"', CLEAN),
    "spaces between fields": re.sub(r",([^,\n]+)", r'   "\1"', CLEAN),
    "separators after the rows alone": HEADER + BODY.replace("\n", ",\n"),
    "a separator after the header alone": HEADER.replace("\n", ",\n") + BODY,
    "a line for Excel": "sep=;\n" + EUROPEAN,
    "thousands": re.sub(r"(-?\d)(\d{3}\.\d+)", r'"\1,\2"', CLEAN),
    "european thousands": re.sub(r"(\d)(\d{3},)", "\\1.\\2", EUROPEAN).replace("-", "\u2212"),
    "currency": re.sub(r"(?m)^(-?)(\d)", r"\1$\2", CLEAN),
    "a long title": "Report\nClinic A\nMay\nDraft\nPage 1\n" + EUROPEAN,
    "totals": CLEAN + "Total,,15\n",
    "a period after a word": CLEAN.replace("red,no", "red.,no.", 2),
    "a row without a label": CLEAN + "3.5,red,?\n",
}


@pytest.mark.parametrize("label", ["sick", "3"])
@pytest.mark.parametrize("name", SAVED)
def test_files_as_people_save_them(read, name, label):
    assert_clean(read(SAVED[name], label))


def test_without_a_header(read):
    for text in (BODY, "Patients\n" + BODY, EUROPEAN.partition("\n")[2]):
        assert_clean(read(text, "3"))
    words = "".join(f"{colour},{label}\n" for colour, label in zip(COLOURS, LABELS, strict=True))
    assert len(read(words, 2).y) == len(read("colour,sick\n" + words, 2).y) == ROWS
    assert len(read("0,1,2\n" + BODY.replace("yes", "1").replace("no", "2"), 3).y) == ROWS


def test_separators_within_titles_and_values(read):
    prices = read("Patients, 2024\n\n" + "69,48\t0\n21,18\t1\n" * 5, 2)
    assert prices.columns[0].values.tolist() == [69.48, 21.18] * 5
    for value in ('he said, "no", twice', "['a', 'b', 'c']", "O'Brien, K."):
        table = read(f"{value}\t54,45 €\t0\nLi\t47,52 €\t1\n" * 10, 3)
        assert table.columns[1].values.tolist() == [54.45, 47.52] * 10


@pytest.mark.parametrize("values", [["a|b", "b|c"], ["a;b", "b;c"], ["a b", "b c"]])
def test_another_separator_in_every_row_is_part_of_a_value(read, values):
    table = read(with_column(values).replace('"', ""))
    assert [column.name for column in table.columns] == ["extra", "weight", "colour"]


def test_a_remark_that_names_the_label_is_not_the_header(read):
    assert_clean(read("Outcome:,sick,,\n" + with_column(["7"])))


def save_workbook(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


@pytest.mark.parametrize("label", ["sick", 4])
def test_a_workbook_with_notes_a_title_and_dates(tmp_path, label):
    days = pd.date_range("2024-01-01", periods=ROWS)
    rows = [
        ["Patients"],
        [],
        ["seen", "weight", "colour", "sick"],
        *zip(days, WEIGHTS, COLOURS, LABELS, strict=True),
    ]
    table = read_table(save_workbook(tmp_path / "t.XLSX", About=[["by", "me"]], Data=rows), label)
    assert_clean(table)
    assert table.notes[0] == "Read the sheet 'Data'."


def test_a_workbook_has_no_doubt_about_stored_numbers_but_has_about_text(tmp_path):
    def values(*cells):
        rows = [["x", "sick"], *zip(cells, LABELS, strict=False)]
        return read_table(save_workbook(tmp_path / "t.xlsx", Data=rows), "sick").columns[0].values

    np.testing.assert_array_equal(values(950, 1.234, "n/a", 12.505), [950, 1.234, np.nan, 12.505])
    with pytest.raises(InputError, match=r"row 3 has '1\.200'.*--decimal"):
        values(950, "1.200", "12.500")


def test_workbooks_that_are_refused(tmp_path):
    path = tmp_path / "t.xlsx"
    path.write_text(CLEAN)
    with pytest.raises(InputError, match="as an xlsx workbook"):
        read_table(path, "sick")
    with pytest.raises(InputError, match="save it as xlsx or CSV"):
        read_table(path.rename(tmp_path / "t.xls"), "sick")
    with pytest.raises(TooLargeError, match="cells"):
        read_table(save_workbook(path, Data=[{"XFD": 1}, *[[1, 2]] * 400]), 2)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("sheet.xml", bytes(101 * 2**20))
    with pytest.raises(TooLargeError, match="100 MiB"):
        read_table(path, 2)


@pytest.mark.parametrize("names", [[0, 1, 2], [3, 2, 1], [2019, 2020, 2021]])
def test_a_name_that_is_a_number_comes_before_a_position(read, names):
    frame = pd.DataFrame(dict(zip(names, [WEIGHTS, COLOURS, LABELS], strict=True)))
    assert_clean(read_table(frame, names[2]))
    assert_clean(read(frame.to_csv(index=False), names[2], header=True))
    assert (
        read_table(frame, frame.columns[2], drop=frame.columns[0]).columns[0].detail == "as asked"
    )


@pytest.mark.parametrize(
    ("values", "count", "guess"),
    [
        (["AA", "Aa", "aa"], 3, "are told apart"),
        (["TT"] * 28 + ["Tt", "not typed"], 3, "are told apart"),
        (["AaBb", "AABB", "aabb", "Aabb"], 4, "are told apart"),
        (["Co", "CO", "Fe"], 2, "('CO', 'Co') count as one; --categorical"),
        (["M", "m", "F", "f", "unknown"], 3, "count as one"),
        (["Yes", "yes ", "YES", "No", "no"], 2, ""),
        (["İzmir", "izmir", "ΟΔΟΣ", "οδοσ"], 2, ""),
        (["10-19", "20-29", "1st", "may"], 4, ""),
    ],
)
def test_categories(read, values, count, guess):
    table = read(with_column(values))
    assert (table.columns[0].kind, len(set(table.columns[0].values))) == ("categories", count)
    assert guess in table.assumptions[0] if guess else table.assumptions == []


def test_short_codes_keep_their_case_if_asked(read):
    table = read(with_column(["Co", "CO", "Fe"]), categorical="extra")
    assert len(set(table.columns[0].values)) == 3 and table.assumptions == []


@pytest.mark.parametrize(
    ("values", "name"),
    [
        ([21000, 35000, 52000], "ZipCode"),
        ([20240105, 20231201, 19990317], "orderDate"),
        ([45296 + 5 * (i * 7 % ROWS) for i in range(ROWS)], "extra"),
        (range(ROWS), "extra"),
    ],
)
def test_numbers_that_may_be_no_amounts_stay_and_are_named(read, values, name):
    table = read(with_column(values, name))
    assert table.columns[0].kind == "numbers" and table.columns[0].values[1] == values[1]
    assert f"Column {name!r}: read as amounts" in table.assumptions[-1]
    assert "amounts" not in "".join(read(with_column(values, name), numeric=1).assumptions)


@pytest.mark.parametrize("separator", [",", "\t", ";"])
@given(
    st.lists(st.integers(1000, 999_999), min_size=1, max_size=6),
    st.integers(1, 999),
    st.sampled_from(".,"),
)
def test_grouped_thousands_are_never_guessed(tmp_path_factory, separator, large, small, mark):
    numbers, path = [small, *large], tmp_path_factory.getbasetemp() / "grouped.csv"
    texts = [f"{number:,}".replace(",", mark) for number in numbers]
    pd.DataFrame({"x": texts, "y": np.arange(len(texts)) % 2}).to_csv(
        path, sep=separator, index=False
    )
    with pytest.raises(InputError, match=r"line 3 .*ambiguous.*--decimal"):
        read_table(path, "y")
    assert read_table(path, "y", decimal=",."[mark == ","]).columns[0].values.tolist() == numbers


def test_other_columns_settle_a_mark(read):
    values = ["950", "1.200", "12.500"]
    european = with_column(values, separator="\t").replace(".25", ",25").replace(".75", ",75")
    european = re.sub(r"\.([05])\t", r",\1\t", european)
    assert read(european).columns[0].values[:3].tolist() == [950, 1200, 12500]
    assert read(with_column(["950", "1.234"])).columns[0].values[:2].tolist() == [950, 1.234]


def labelled(*classes, **options):
    return read_table(pd.DataFrame({"x": WEIGHTS, "y": np.resize(classes, ROWS)}), "y", **options)


@pytest.mark.parametrize(
    ("classes", "positive", "names", "signs"),
    [
        (["cat", "dog", "eel"], "DOG", ("not dog", "dog"), [-1, 1, -1]),
        ([0.0, 1.0, 2.0], 0, ("not 0.0", "0.0"), [1, -1, -1]),
        (["no", "yes"], "no", ("yes", "no"), [1, -1]),
        (["AA", "Aa", "aa"], "aa", ("not aa", "aa"), [-1, -1, 1]),
        (["EU", "NA"], "NA", ("EU", "NA"), [-1, 1]),
        (["A", "a"], None, ("A", "a"), [-1, 1]),
        (["Y", "n", "y", "N", "n"], None, ("n", "Y"), [1, -1, 1, -1, -1]),
    ],
)
def test_the_positive_class(classes, positive, names, signs):
    table = labelled(*classes, positive=positive)
    assert table.classes == names and table.y.tolist() == np.resize(signs, ROWS).tolist()


def test_a_label_that_cannot_be_used_says_why():
    with pytest.raises(InputError, match=r"3 classes.*--positive"):
        labelled("cat", "dog", "eel")
    assert "('B', 'b') count as one" in labelled("B", "b", "M").assumptions[0]
    with pytest.raises(InputError, match=r"no class 'cow'.*'cat', 'dog'"):
        labelled("cat", "dog", positive="cow")
    with pytest.raises(InputError, match=r"row 2 has 'NA', read as a gap; --positive"):
        labelled("EU", "NA")
    assert "'NA', read as a gap" in labelled("EU", "NA", "AS").assumptions[0]


def test_parquet_and_data_frames(tmp_path):
    frame = pd.DataFrame(
        {"weight": WEIGHTS, "colour": pd.Categorical(COLOURS), "sick": np.array(LABELS) == "yes"}
    )
    frame["seen"] = pd.date_range("2024-01-01", periods=ROWS)
    frame.to_parquet(tmp_path / "table.parquet")
    assert_clean(read_table(frame, "Sick"))
    assert_clean(read_table(tmp_path / "table.parquet", 3))
    (tmp_path / "table.parquet").write_text(CLEAN)
    with pytest.raises(InputError, match="as Parquet"):
        read_table(tmp_path / "table.parquet", 3)


def test_stored_dates_that_are_asked_for_as_numbers_are_gaps():
    frame = pd.DataFrame({"seen": pd.date_range("2024-01-01", periods=ROWS), "sick": LABELS})
    assert read_table(frame, "sick", numeric="seen").columns[0].detail == "empty"


def test_rows_that_differ_in_any_one_of_many_columns_are_no_copies():
    rows = np.vstack([np.eye(150), np.eye(150)[:1]])
    assert list(read_table(rows, np.arange(151) % 2).groups) == [*range(150), 0]


def test_labels_that_are_the_same_number(read):
    assert_clean(read(CLEAN.replace("yes", "10.0", 4).replace("yes", "+10").replace(",no", ",9")))


@pytest.mark.parametrize(
    ("values", "name", "reason"),
    [
        ([f"P{i * 37:04}" for i in range(ROWS)], "extra", "identifiers"),
        ([f"felt {'very ' * i}well" for i in range(ROWS)], "extra", "free text"),
        (range(ROWS), "", "row numbers"),
        ([i * i for i in range(ROWS)], "patient_id", "identifiers"),
        (["2024-01-05", "2023-12-01 10:00:00"], "extra", "dates"),
        (["01/02/2024", "1.2.24"], "extra", "dates"),
        (["5 Jan 2024", "March 3, 2021"], "extra", "dates"),
        (["Mon, 5 Jan 2024 10:00 EST", "Tue, 6 Feb 2024 9:30 EST"], "extra", "dates"),
        (["Jan-24", "Feb-24"], "extra", "dates"),
        (["10:30", "9:15 pm"], "extra", "dates"),
        (["7"], "extra", "constant"),
        (["", "NA"], "extra", "empty"),
    ],
)
def test_columns_that_are_left_out_say_why(read, values, name, reason):
    table = read(with_column(values, name))
    assert_clean(table)
    assert reason in table.columns[0].detail and reason in "".join(table.account())
    is_certain = reason in ("constant", "empty")
    assert table.assumptions == [] if is_certain else reason in table.assumptions[0]


@pytest.mark.parametrize(
    ("values", "options", "expected"),
    [
        (["1", "?", "n/a", "-", "2e3"], {}, [1, np.nan, np.nan, np.nan, 2000]),
        (["(1.5)", "2.5-", "3"], {}, [-1.5, -2.5, 3]),
        (["12 %", "7.5%"], {}, [12, 7.5]),
        (["1 234", "1'000", "12"], {}, [1234, 1000, 12]),
        (["1", "2", "oops"], {"numeric": ["extra"]}, [1, 2, np.nan]),
        (["1,234", "5,678"], {}, [1234, 5678]),  # The table's other numbers have decimal points.
    ],
)
def test_numbers(read, values, options, expected):
    column = read(with_column(values), **options).columns[0]
    assert column.kind == "numbers"
    np.testing.assert_array_equal(column.values[: len(expected)], expected)


@given(
    st.lists(st.floats(-1e30, 1e30), min_size=2, max_size=8, unique=True),
    st.sampled_from(["{!r}", "{:,}", "{:.17E}"]),
)
def test_any_number_survives_either_decimal_mark(numbers, form):
    for swap in ({}, str.maketrans(".,", ",.")):
        texts = [form.format(number).translate(swap) for number in [0.5, *numbers]]
        table = read_table(pd.DataFrame({"x": texts, "y": np.arange(len(texts)) % 2}), "y")
        assert table.columns[0].values.tolist() == [0.5, *numbers]


@pytest.mark.parametrize(
    ("text", "label", "message"),
    [
        (with_column(["1", "2", "3", "1O"]), "sick", "line 5 has '1O'.*--numeric"),
        (with_column(["1", "2", "inf"]), "sick", "line 4 has 'inf'"),
        (with_column(["1 kg", "2 kg", "900 g"]), "sick", "line 4 has '900 g'"),
        (with_column(["1.5", "2,5"]), "sick", "decimal mark '.', but line 3 has '2,5'"),
        ("x;sick\n1.234;a\n2.500;b\n", "sick", "line 2 has '1.234'.*--decimal"),
        ('x,sick\n"1,234",a\n"2,500",b\n', "sick", "line 2 has '1,234'.*--decimal"),
        (CLEAN.replace("red,no", "red", 1), "sick", "line 2 has 2 fields"),
        (CLEAN + "1,5,red,no\n", "sick", "line 32 has 4 fields"),
        (CLEAN.replace("green", '"green', 1), "sick", "row 4 has 2 fields.*quotation mark"),
        (CLEAN.replace("yes", "no"), "sick", "only one class.*'no'"),
        (CLEAN.replace("yes", "yse", 1), "sick", "3 classes.*line 3 has 'yse'"),
        (CLEAN, "ill", "no column 'ill'.*'weight', 'colour', 'sick'"),
        (CLEAN, "0", "from 1 to 3"),
        (CLEAN, "4", "from 1 to 3"),
        (BODY, "sick", "no column 'sick'"),
        (with_column(["a", "b"], "Sick"), "sick", "columns 1, 4"),
        ("a,b,c,sick\n" + BODY, "sick", "line 1 has 4 names.*3 fields"),
        ("weight,sick\n" + BODY, "sick", "line 1 has 2 names.*3 fields"),
        (HEADER, "sick", "no values"),
        ("", "sick", "is empty"),
        (" \n\n", "sick", "is empty"),
        ("sick\nyes\nno\n", "sick", "--separator"),
        (CLEAN.replace(",", ":").replace(" ", ""), "sick", "--separator"),
        (CLEAN.replace("green,no\n", "green,no\n" + HEADER, 1), "sick", "line 5 has 'sick'"),
        (CLEAN.encode("utf-16"), "sick", "--encoding"),
    ],
    ids=lambda value: str(value)[-12:].encode("unicode_escape").decode(),
)
def test_refusals_name_the_cause(read, text, label, message):
    with pytest.raises(InputError, match=message):
        read(text, label)


def test_options_settle_what_was_refused(read):
    assert_clean(read(CLEAN.encode("utf-16"), encoding="utf-16"))
    assert_clean(read(with_column(["1", "2", "x"]), drop=["EXTRA"]))
    assert (
        read(with_column(["1", "2", "x"]), categorical=["1"])
        .columns[0]
        .detail.startswith("3 values")
    )


def test_duplicate_names_and_leaks_are_pointed_out(read):
    table = read(with_column(["a", "b"], "colour"))
    assert [column.name for column in table.columns] == [
        "colour (column 1)",
        "weight",
        "colour (column 3)",
    ]
    assert table.giveaways == ("colour (column 1)",)
    assert "share its fold: 30" in read(CLEAN + BODY).assumptions[0]


def test_rows_that_a_stray_quotation_mark_swallows_are_pointed_out(read):
    table = read(CLEAN.replace(",green", ',"green', 2))
    assert len(table.y) < ROWS and "quotation mark is out of place" in table.assumptions[0]


def test_a_label_that_is_counted_past_an_empty_column_is_named(read):
    assert "The label is 'sick'" in read(with_column([""], ""), 4).assumptions[0]


def test_a_table_past_the_limit_is_refused(read):
    with pytest.raises(TooLargeError, match="200,000 rows"):
        read("x,sick\n" + "1,a\n" * 200_100)
