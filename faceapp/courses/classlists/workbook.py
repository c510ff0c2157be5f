"""A program that turns a workbook on its input into rows of text, as JSON.

It runs apart because calamine holds a sheet as a full grid and aborts when that does not fit: two cells far
apart make a 5 kB file ask for 3 GB.
"""

import io
import json
import resource
import sys
import zipfile
from collections.abc import Sequence

import python_calamine as calamine

from faceapp.courses.classlists import number_formats
from faceapp.courses.classlists.limits import MAX_COLUMNS, MAX_ROWS, MAX_UNPACKED_BYTES, SPARE_ROWS

MEMORY_BYTES = 1024**3
TOO_LARGE, TOO_LONG, LOCKED = 10, 11, 12
# Spreadsheets keep 15 digits of a number and lose the rest.
EXACT_BELOW = 1e15

Rows = list[tuple[int, list[str]]]


def read_sheets(data: bytes) -> dict[str, Rows]:
    if data.startswith(b"PK"):
        archive = zipfile.ZipFile(io.BytesIO(data))
        if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED_BYTES:
            sys.exit(TOO_LARGE)
    book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(data))
    sheets = {
        sheet.name: book.get_sheet_by_name(sheet.name, load_merged_cells=False)
        for sheet in book.sheets_metadata
        if sheet.typ == calamine.SheetTypeEnum.WorkSheet
        and sheet.visible == calamine.SheetVisibleEnum.Visible
    }
    if any(sheet.height > MAX_ROWS + SPARE_ROWS for sheet in sheets.values()):
        sys.exit(TOO_LONG)
    shown = number_formats.shown_numbers(data)
    return {name: _rows(sheet, shown) for name, sheet in sheets.items()}


def _rows(sheet: calamine.CalamineSheet, shown: number_formats.Shown) -> Rows:
    top, left = sheet.start or (0, 0)
    rows = []
    grid: Sequence[Sequence[object]] = sheet.to_python(preserve_errors=True)
    for row, values in enumerate(grid, top):
        cells = [
            _text(shown.get((row, column, value), value) if isinstance(value, int | float) else value)
            for column, value in enumerate(values[:MAX_COLUMNS], left)
        ]
        rows.append((row + 1, [""] * min(left, MAX_COLUMNS) + cells))
    return rows


def _text(value: object) -> str:
    if isinstance(value, calamine.CellError):
        return value.value
    if isinstance(value, int | float) and abs(value) >= EXACT_BELOW:
        return f"{value:E}"
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def main() -> None:
    if sys.platform == "linux":
        resource.setrlimit(resource.RLIMIT_AS, (MEMORY_BYTES, MEMORY_BYTES))
    # A core dump would put the class list on the disk.
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    try:
        text = json.dumps(read_sheets(sys.stdin.buffer.read()))
    except calamine.PasswordError:
        sys.exit(LOCKED)
    except calamine.CalamineError as error:
        sys.exit(TOO_LARGE if "limit" in str(error) else str(error))
    except MemoryError:
        sys.exit(TOO_LARGE)
    if len(text) > MAX_UNPACKED_BYTES:
        sys.exit(TOO_LARGE)
    sys.stdout.write(text)


if __name__ == "__main__":
    main()
