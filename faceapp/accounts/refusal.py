class Refusal(Exception):
    """A service's "no", worded for the person who asked."""
