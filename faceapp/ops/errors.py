from django.core.management import CommandError


class Refusal(CommandError):
    """Something that the operator can put right. It is shown as one line, with no traceback."""
