"""Student numbers as a spreadsheet shows them: 4217 in the format 000000 is 004217.

calamine gives values without their formats, so each kind of workbook is asked for those separately.
"""

import io
import re
from collections.abc import Iterator
from xml.etree import ElementTree
from zipfile import ZipFile

# By row, column and value, which is enough to tell the cells of different sheets apart.
Shown = dict[tuple[int, int, float], str]
Formatted = Iterator[tuple[int, int, float, str]]

# A digit's place, or text that is printed as it stands.
TOKEN = re.compile(r'([0#])|"([^"]*)"|\\(.)|([-/ ])')
ODF_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
ODF_VALUE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}value"


def shown_numbers(data: bytes) -> Shown:
    if data.startswith(b"PK"):
        archive = ZipFile(io.BytesIO(data))
        if "content.xml" in archive.namelist():
            return _from_ods(archive)
        cells = _from_xlsx(archive)
    else:
        cells = _from_xls(data)
    return {
        (row, column, value): apply(code, int(value))
        for row, column, value, code in cells
        if value.is_integer() and value >= 0
    }


def _digits_part(code: str) -> str:
    """The format for positive numbers, if it pads or labels whole numbers."""
    code = re.sub(r"\[[^\]]*\]|_.", "", code.partition(";")[0])
    return code if code != "0" and "0" in code and not TOKEN.sub("", code) else ""


def apply(code: str, number: int) -> str:
    tokens = TOKEN.findall(code)
    places = [token[0] for token in tokens if token[0]]
    digits = str(number).zfill(places.count("0")).rjust(len(places))
    # The first place takes all the digits that the others have no room for.
    first = len(digits) - len(places) + 1
    filling = iter([digits[:first], *digits[first:]])
    return "".join(next(filling).strip() if place else "".join(text) for place, *text in tokens)


def _from_xlsx(archive: ZipFile) -> Formatted:
    if "xl/styles.xml" not in archive.namelist():
        return
    styles = ElementTree.fromstring(archive.read("xl/styles.xml"))
    formats = {each.get("numFmtId"): each.get("formatCode", "") for each in styles.iterfind("{*}numFmts/*")}
    codes = [_digits_part(formats.get(each.get("numFmtId"), "")) for each in styles.iterfind("{*}cellXfs/*")]
    if not any(codes):
        return
    for name in archive.namelist():
        if re.fullmatch(r"xl/worksheets/[^/]+\.xml", name):
            for row, column, cell in _xlsx_cells(archive, name):
                code = codes[int(cell.get("s", 0))]
                if code and cell.get("t", "n") == "n" and (value := cell.findtext("{*}v")):
                    yield row, column, float(value), code


def _xlsx_cells(archive: ZipFile, name: str) -> Iterator[tuple[int, int, ElementTree.Element]]:
    """A row or a cell that states no position follows the one before it."""
    row = 0
    for _event, element in ElementTree.iterparse(archive.open(name)):
        if element.tag.endswith("}row"):
            row, column = int(element.get("r", row + 1)), 0
            for cell in element:
                letters = cell.get("r", "").rstrip("0123456789")
                stated = sum((ord(letter) - 64) * 26**power for power, letter in enumerate(letters[::-1]))
                column = stated or column + 1
                yield row - 1, column - 1, cell
            element.clear()


def _from_xls(data: bytes) -> Formatted:
    import xlrd

    # Its warnings would otherwise land in the JSON on standard output.
    book = xlrd.open_workbook(file_contents=data, formatting_info=True, logfile=io.StringIO())
    codes = [_digits_part(book.format_map[style.format_key].format_str or "") for style in book.xf_list]
    for sheet in book.sheets():
        for row, cells in enumerate(sheet.get_rows()):
            for column, cell in enumerate(cells):
                if cell.ctype == xlrd.XL_CELL_NUMBER and (code := codes[cell.xf_index or 0]):
                    yield row, column, float(cell.value), code


def _from_ods(archive: ZipFile) -> Shown:
    """This format stores what each cell shows beside its value."""
    shown, row = {}, 0
    for _event, element in ElementTree.iterparse(archive.open("content.xml")):
        if element.tag == f"{ODF_TABLE}table":
            row = 0
        elif element.tag == f"{ODF_TABLE}table-row":
            rows, column = range(row, row + int(element.get(f"{ODF_TABLE}number-rows-repeated", 1))), 0
            for cell in element:
                text = cell.findtext("{*}p", "")
                if (value := cell.get(ODF_VALUE)) and re.fullmatch(r"0\d[\d/-]*|[A-Za-z]+-?\d+", text):
                    shown.update({(each, column, float(value)): text for each in rows})
                column += int(cell.get(f"{ODF_TABLE}number-columns-repeated", 1))
            row = rows.stop
            element.clear()
    return shown
