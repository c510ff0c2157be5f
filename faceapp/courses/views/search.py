from django.db.models import Q
from django.http import HttpRequest

MOST_WORDS = 6


def search_words(request: HttpRequest) -> list[str]:
    return request.GET.get("q", "").replace("\0", "").replace(",", " ").split()[:MOST_WORDS]


def named(word: str) -> Q:
    """True of a person with the word in either name."""
    return Q(given_name__icontains=word) | Q(family_name__icontains=word)
