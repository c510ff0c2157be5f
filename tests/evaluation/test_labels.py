import pytest
from django.core.management import CommandError

from faceapp.evaluation.accuracy.labels import read_boxes, read_groups, read_pairs

PAIRS = "2\t1\nAda\t1\t2\nAda\t1\tBo\t3\nBo\t1\t12\nBo\t2\tAda\t2\n"
BOXES = "file,x,y,width,height\n"


@pytest.fixture
def file(tmp_path):
    def write(text, encoding="utf-8"):
        (tmp_path / "labels.txt").write_text(text, encoding)
        return tmp_path / "labels.txt"

    return write


@pytest.mark.parametrize(("separator", "encoding"), [("\t", "utf-16"), (",", "utf-8-sig"), ("  ", "ascii")])
def test_pairs_are_read_into_their_folds(file, separator, encoding):
    pairs = read_pairs(file(PAIRS.replace("\t", separator), encoding))
    assert [(pair.second.name, pair.same_person, pair.fold) for pair in pairs] == [
        ("Ada_0002.jpg", True, 0),
        ("Bo_0003.jpg", False, 0),
        ("Bo_0012.jpg", True, 1),
        ("Ada_0002.jpg", False, 1),
    ]


def test_a_list_of_pairs_that_was_cut_short_is_pointed_out(file, capsys):
    read_pairs(file(PAIRS.replace("2\t1", "2\t300", 1)))
    assert "holds 4 pairs, but its first line promises 1,200" in capsys.readouterr().err


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    ("top", "separator"), [("", ","), ("Volunteers, autumn\r\n\r\n", ";"), ("sep=|\n", "|")]
)
def test_groups_are_read_as_spreadsheets_save_them(file, encoding, top, separator):
    table = "Person,Year,\r\nZoë Müller, First\r\n,,\r\nBo\r\n".replace(",", separator)
    assert read_groups(file(top + table, encoding)) == {"Zoë Müller": {"year": "first"}, "Bo": {"year": ""}}


def test_a_box_may_have_decimal_commas(file, tmp_path):
    boxes = read_boxes(file("file;x;y;width;height\n1.jpg;1,5;2;30;40"))
    assert boxes == {tmp_path / "1.jpg": [(1.5, 2, 30, 40)]}
    boxes = read_boxes(file(BOXES + "1.jpg,1.234,212.125,30,40"))
    assert boxes == {tmp_path / "1.jpg": [(1.234, 212.125, 30, 40)]}


@pytest.mark.parametrize(
    ("read", "text", "cause"),
    [
        (read_pairs, "", "must start with the number of folds"),
        (read_pairs, "Ada 1 2\nAda 1 Bo 2\n", "must start with the number of folds"),
        (read_pairs, "10 300\n\nAda 1 Bo\n", "line 3: a pair is"),
        (read_pairs, "2 1\nAda 1 2\nAda 1 3\n", "matched and mismatched"),
        (read_groups, "name,year\nAda,1\n", "header of person"),
        (read_groups, "person\nAda\n", "a column for each grouping"),
        (read_groups, "person,year,Year\nAda,1,2\n", "two columns with one heading"),
        (read_groups, "person,year\nAda,1\nAda,2\n", "line 3: Ada is listed before"),
        (read_groups, "person,year\nAda,1,2\n", "line 2: there are more cells"),
        (read_groups, "person,year\n,1\n", "line 2: the person is missing"),
        (read_boxes, BOXES + "1.jpg,1,2,3\n", "line 2: could not convert"),
        (read_boxes, BOXES + '1.jpg,"1,234",2,3,4\n', "line 2: write plain numbers"),
        (read_boxes, BOXES + "1.jpg,1.234,2,3,4\n", "line 2: write plain numbers"),
        (read_boxes, BOXES + '1.jpg,"1,234",2.5,3,4\n', "line 2: write plain numbers"),
        (read_boxes, BOXES + "1.jpg,nan,2,3,4\n", "line 2: write plain numbers"),
    ],
)
def test_a_doubtful_file_is_refused_with_the_cause(file, read, text, cause):
    with pytest.raises(CommandError, match=cause):
        read(file(text))
