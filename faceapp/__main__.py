"""The `adsum` command."""

import os
import sys
from importlib.metadata import version


def main() -> None:
    arguments = sys.argv[1:]
    if arguments in (["--version"], ["version"]):
        sys.stdout.write(f"Adsum {version('adsum')}\n")
        return
    # Both are needed before the settings load, which the import below sets off.
    os.environ["DJANGO_SETTINGS_MODULE"] = "faceapp.settings"
    if arguments[:1] == ["demo"]:
        os.environ["ADSUM_DEMO"] = "1"
    from faceapp.ops import launcher

    launcher.run(arguments)


if __name__ == "__main__":
    main()
