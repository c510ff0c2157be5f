"""The `adsum` command."""

import os

from django.core.management import execute_from_command_line


def main() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "faceapp.settings"
    execute_from_command_line()


if __name__ == "__main__":
    main()
