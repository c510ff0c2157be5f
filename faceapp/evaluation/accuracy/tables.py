"""Reading the CSV files that label a set of pictures."""

import csv
import io
from pathlib import Path

from charset_normalizer import from_bytes
from django.core.management import CommandError


def read_table(file: Path, *required: str) -> list[dict[str, str]]:
    """The rows by lower-case heading, from a file as any spreadsheet saves it."""
    text = str(from_bytes(file.read_bytes(), cp_isolation=["utf_8", "utf_16", "cp1252"]).best() or "")
    delimiter = max(",;\t", key=text.partition("\n")[0].count)
    try:
        lines = list(csv.reader(io.StringIO(text, newline=""), delimiter=delimiter))
    except csv.Error as error:
        raise CommandError(f"{file} is not a CSV file: {error}.") from error
    header, *rows = [[cell.strip() for cell in line] for line in lines if any(line)] or [[]]
    headings = [heading.lower() for heading in header]
    if not rows or not set(required) <= set(headings):
        raise CommandError(f"{file} needs a header with {', '.join(required)}, and at least one row.")
    padded = (zip(headings, row + [""] * len(headings), strict=False) for row in rows)
    return [{heading: cell for heading, cell in row if heading} for row in padded]
