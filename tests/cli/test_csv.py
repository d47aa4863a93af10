"""CSV files, as people, spreadsheets and programs save them."""

from pathlib import Path

import numpy as np
import pytest

from footage import run_with

NAN, INF = np.nan, np.inf
TABLE = [[1.5, -2], [1234.25, 0.004]]

SAME_TABLE = {
    "plain": b"1.5,-2\n1234.25,0.004",
    "windows": b"\xef\xbb\xbfa,b\r\n1.5,-2\r\n\r\n1234.25,4E-3\r\n,\r\n",
    "old mac": b"a,b\r1.5,-2\r1234.25,.004\r",
    "unicode text": "µ\tΩ\r\n1.5\t−2\r\n1234.25\t0.004\r\n".encode("utf-16"),
    "big-endian": "\ufeff1,5;-2\n1\u202f234,25;0,004\n".encode("utf-16-be"),
    "german": "Länge;Höhe, m\n1,5;-2\n1.234,25;0,004\n".encode("cp1252"),
    "quotes": b'"a ""1"", b","two\nlines"\n"1.5", " -2 "\n"1,234.25",="0.004"\n',
    "quoted commas": b'"1,5",-2\n"1234,25","0,004"\n',
    "titles": b"Run 3 of 12; final\n\nx,y\ns,V\n+1.5,-2.\n1234.25,0.004\n",
    "margins": b";;;\n;x;y;\n;1,5;-2;\n;1234,25;0,004;\n",
    "numpy": b"# x y\n1.500000e+00  -2.000000e+00\n  1.23425D3 4.0e-03 \n# the end\n",
    "long head": b"Run at 5V\n\n" * 60_000 + b"x,y\n1.5,-2\n1234.25,0.004\n",
    "banner": b"########\n## Run 3\n#DATE today\n########\n1.5,-2\n1234.25,0.004\n",
    "banner and spaces": b"########\n## Run 3\n#DATE today\n########\n1.5 -2\n1234.25 0.004\n",
    "shouted": b"#WARNING! raw data\n#N/m^2\n##!\n1.5,-2\n1234.25,0.004\n",
    "stated": b"sep=|\n1.5|-2\n1234.25|0.004\n",
    "comma and tab": b"1.5,\t-2\n1234.25,\t0.004\n",
}


def read(lateen, content, params=""):
    Path("in.csv").write_bytes(content)
    warnings = run_with(lateen, f"in.csv {params}", "out.npy").stderr
    return np.load("out.npy"), warnings


@pytest.mark.parametrize("name", SAME_TABLE)
def test_one_table_in_many_forms(lateen, name):
    got, warnings = read(lateen, SAME_TABLE[name])
    assert np.array_equal(got, np.float32(TABLE)) and warnings == ""


@pytest.mark.parametrize(
    "head, separator",
    [
        pytest.param("# A long license.\n" * 500, ",", id="comments"),
        pytest.param("A long preface\n" * 500, ",", id="titles"),
        pytest.param("\n" * 5000, ",", id="blank lines"),
        ("TITLE,DOMAIN_ID\n", ","),
        ("TITLE of the run\nLUT_in\tLUT_out\n", "\t"),
        ("P1\tP2\n", "\t"),
        ("P5 (bar);P6 (bar)\n", ";"),
        ("<OPEN>,<CLOSE>\n", ","),
        ("v=0.5,v=1\n", ","),
    ],
)
def test_a_table_that_starts_as_another_format_does(lateen, head, separator):
    text = head + "".join(separator.join(map(str, row)) + "\n" for row in TABLE)
    assert run_with(lateen, "-", "out.npy", feed=text.encode()).stderr == ""
    assert np.array_equal(np.load("out.npy"), np.float32(TABLE))


def test_a_picture_with_a_long_header_of_text_is_no_table(lateen):
    cards = [f"{key:8}= {value:>20}" for key, value in
             (("SIMPLE", "T"), ("BITPIX", 8), ("NAXIS", 2), ("NAXIS1", 2), ("NAXIS2", 1))]
    header = "".join(card.ljust(80) for card in [*cards, *["COMMENT"] * 60, "END"]).ljust(2 * 2880)
    Path("in.fits").write_bytes(header.encode() + b"\0\xff".ljust(2880, b"\0"))
    lateen.run("-i in.fits -o out.pgm")
    assert Path("out.pgm").read_bytes() == b"P5\n2 1\n255\n\0\xff"


@pytest.mark.parametrize(
    "content, params, wanted, warning",
    [
        (b"volts\n1\n2147483647\n", "", np.int32([1, 2**31 - 1]), ""),
        (b"1,4294967295", "", np.uint32([1, 2**32 - 1]), ""),
        (b"NaN,-inf,NA\n#N/A,Infinity,-0\n", "", np.float32([[NAN, -INF, NAN], [NAN, INF, 0]]), ""),
        (b"1,2,3\n4,,6\n7,8,\n", "", np.float32([[1, 2, 3], [4, NAN, 6], [7, 8, NAN]]), "2 of them, from"),
        (b"0.1\n123456.785\n", "", np.float32([0.1, 123456.785]), "from line 2, have more digits"),
        (b"\n1\n\n2\n\n", "", np.int32([1, 2]), "left out, the first of them before line 4"),
        (b"a,b\n-,%\n1,2\n,\n3,4\n", "", np.int32([[1, 2], [3, 4]]), "before line 5"),
        (b"Wert\n1,5\n2\n", "decimal=comma", np.float32([1.5, 2]), ""),
        (b'"1,234",5\n', "decimal=point", np.int32([1234, 5]), ""),
        (b"1,234;5\n", "", np.float32([1.234, 5]), ""),
        (b"day,7,b\n2024-01-01,1,2\nx,3,4\n", "columns=b,2", np.int32([[2, 1], [4, 3]]), ""),
        (b"rate,48\nday,a,b\nMon,1,2\n", "skip=1 columns=2-3", np.int32([1, 2]), ""),
        pytest.param(b"b\n" * 200 + b"x,y\n1,2\n3,4\n", "", np.int32([[1, 2], [3, 4]]), "", id="titles"),
        (b"#N/A\n4\n", "", np.float32([NAN, 4]), ""),
        (b"#AB Mon 1\n#CD Tue 2\n", "columns=3", np.int32([1, 2]), ""),
        (b"1,2\n3,4\n", "stream=true", np.int32([[[1, 2]], [[3, 4]]]), ""),
    ],
)
def test_cells_and_parameters(lateen, content, params, wanted, warning):
    got, warnings = read(lateen, content, params)
    assert got.dtype == wanted.dtype and np.array_equal(got, wanted, equal_nan=True)
    assert warning in warnings and bool(warning) == bool(warnings)


@pytest.mark.parametrize(
    "content, words",
    [
        (b"a,b,c\n1,2,3\n\n4,5\n", ["in.csv:4", "column 3", "2 cells", "line 2 has 3"]),
        (b"1,2,3\r\n4,5,6,7\r\n", ["in.csv:2", "column 4"]),
        (b"1,2\n3,4x\n", ["in.csv:2", "column 2", "'4x'"]),
        (b"1,x,3\n4,5,6\n", ["in.csv:1", "column 2", "skip"]),
        (b"1.2.3\n4\n", ["in.csv:1", "'1.2.3'"]),
        ("€5\n4\n".encode(), ["in.csv:1", "'€5'"]),
        (b"1,2\n#DIV/0!,4\n", ["in.csv:2", "column 1", "#DIV/0!"]),
        (b"x\n#REF!\n4\n", ["in.csv:2", "#REF!"]),
        (b"x\n####\n4\n", ["in.csv:2", "####"]),
        (b"x\n#N/A N/A\n4\n5\n", ["in.csv:2", "#N/A N/A"]),
        (b"x,y\n#REF!\n1,2\n", ["in.csv:2", "#REF!"]),
        (b"#### 4\n1 2\n", ["in.csv:1", "####"]),
        (b"1,5;2\n2.5;3\n", ["in.csv:2", "'2.5'", "decimal comma"]),
        (b'"1,234",5\n', ["in.csv:1", "'1,234'", "decimal"]),
        (b"Wert\n1,5\n2,25\n", ["in.csv:2", "decimal"]),
        (b'1,2\n3,"4\n5,6\n', ["in.csv:2", "column 2", "never closed"]),
        (b"a,b\n", ["in.csv", "no numbers"]),
        (b"What is height?\n", ["in.csv", "any known format"]),
        ("1,2\n3,4".encode("utf-16")[:-1], ["in.csv", "UTF-16"]),
    ],
)
def test_faults_are_named_with_their_place(lateen, content, words):
    Path("in.csv").write_bytes(content)
    lateen.refuse("run -i in.csv -o out.npy", *words)


def test_a_column_that_is_not_there(lateen):
    Path("in.csv").write_text("time,speed\n1,2\n")
    lateen.refuse("run -i in.csv -o out.npy --set in.columns=sped", "'sped'", "did you mean 'speed'")
    lateen.refuse("run -i in.csv -o out.npy --set in.columns=1,3", "in.csv:2", "no column 3")


def test_any_float_is_written_shortest_and_read_back(lateen, german):
    floats = np.random.default_rng(1).integers(0, 2**32, (10_000, 3), np.uint32).view(np.float32)
    floats[np.isnan(floats)] = np.nan
    floats[0] = [0.1, -0.0, -np.inf]
    np.save("in.npy", floats)
    lateen.run("-i in.npy -o out.csv", **german)
    text = Path("out.csv").read_text()
    assert text.startswith("0.1,-0,-inf\n")
    shortest = [float(str(number)) for number in floats.ravel()]
    assert np.mean(np.loadtxt("out.csv", delimiter=",").ravel() == shortest) > 0.99
    done = run_with(lateen, "- block=999", "back.npy", feed=text.encode("utf-16"), **german)
    assert np.load("back.npy").tobytes() == floats.tobytes() and done.stderr == ""


@pytest.mark.parametrize("text", ["1\n-2\n3\n", "1.5,2,3\n", "1,2\n3,-2147483648\n5,6\n"])
@pytest.mark.parametrize("params", ["", "block=2 overlap=1"])
def test_columns_rows_and_tables_are_written_as_they_were_read(lateen, text, params):
    Path("in.csv").write_text(text)
    run_with(lateen, f"in.csv {params}", "out.tsv")
    assert Path("out.tsv").read_text() == text.replace(",", "\t")
