import json

import pytest
from django.core.management import call_command

from tests.support.portraits import pipeline, workers  # noqa: F401


@pytest.fixture
def adsum(models_dir, capsys):
    """Run a file command in this process, and give its standard output and error."""

    def run(*arguments):
        call_command(*map(str, arguments))
        return capsys.readouterr()

    return run


@pytest.fixture
def adsum_json(adsum):
    return lambda *arguments: [json.loads(line) for line in adsum(*arguments, "--json").out.splitlines()]
