from django.http import HttpRequest

MOST_WORDS = 6


def search_text(request: HttpRequest) -> str:
    """What was typed into the page's search box. PostgreSQL takes no NUL."""
    return " ".join(request.GET.get("q", "").replace("\0", "").replace(",", " ").split()[:MOST_WORDS])
