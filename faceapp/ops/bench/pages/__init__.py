"""Time every page, an import and the exports in a large school."""

from argparse import ArgumentParser, ArgumentTypeError
from typing import Any

SIZES = {
    "students": (50_000, "students in the school"),
    "courses": (2_000, "courses in the school, 2 at least"),
    "marks": (5_000_000, "marks, at least"),
    "requests": (20, "timed requests for each page and role"),
    "imported": (10_000, "students in the imported class list"),
}


def add_arguments(parser: ArgumentParser) -> None:
    for name, (default, meaning) in SIZES.items():
        parser.add_argument(f"--{name}", type=_size, default=default, help=f"{meaning} (default: {default})")


def _size(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise ArgumentTypeError("must be a whole number, 1 or more")
    return int(text)


def run(options: dict[str, Any]) -> dict[str, Any]:
    # Imported late, since every benchmark is loaded to build the command's help.
    from faceapp.ops.bench import scratch
    from faceapp.ops.bench.pages import cast, school, timing

    with scratch.site():
        timing.report("Filling the school")
        size = school.fill(options["students"], max(options["courses"], 2), options["marks"])
        people = cast.assemble()
        return {
            "school": size,
            **timing.pages(people, options["requests"]),
            "exports": timing.exports(people),
            "import": timing.class_list(people, options["imported"]),
        }
