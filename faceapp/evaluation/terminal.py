"""What the file commands write: results to standard output, everything else to standard error."""

import re
import sys
from collections.abc import Generator, Iterable, Mapping
from decimal import Decimal
from typing import Any, TypeVar

from rich.box import SIMPLE_HEAD
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress
from rich.table import Column, Table
from rich.text import Text

Item = TypeVar("Item")


def plain(text: object) -> str:
    """A file's name may hold control codes, or bytes that are not text at all."""
    return re.sub("[\x00-\x1f\x7f-\x9f\ud800-\udfff]", "\ufffd", str(text))


def say(line: str) -> None:
    sys.stdout.write(f"{plain(line)}\n")
    sys.stdout.flush()


def warn(line: str) -> None:
    sys.stderr.write(f"{plain(line)}\n")


def track(items: Iterable[Item], label: str, total: int | None) -> Generator[Item, None, None]:
    progress = Progress(
        *Progress.get_default_columns(),
        MofNCompleteColumn(),
        console=Console(stderr=True, soft_wrap=True),
        transient=sys.stderr.isatty(),
        # On one screen the results must pass above the bar. In a pipe they must stay where they are.
        redirect_stdout=sys.stdout.isatty() and sys.stderr.isatty(),
        disable=total == 1,
    )
    with progress:
        yield from progress.track(items, total=total, description=label)


def table(title: str, rows: Iterable[Mapping[str, Any]]) -> None:
    """Each row maps the headings to its cells."""
    first, *rest = rows
    name, *headings = first
    columns = (Column(heading, justify="right", no_wrap=True) for heading in headings)
    grid = Table(name, *columns, box=SIMPLE_HEAD, padding=0, show_edge=False)
    for row in (first, *rest):
        grid.add_row(*(Text(plain(cell)) for cell in row.values()))
    say("")
    say(title)
    console = Console()
    Console(width=console.width if console.is_terminal else 200).print(grid)


def percent(rate: float | None) -> str:
    """With enough digits that a rare error never reads as none."""
    if rate is None:
        return "-"
    return f"{Decimal(f'{rate * 100:.2g}'):f}%" if rate < 0.01 else f"{rate:.2%}"
