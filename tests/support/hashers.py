from django.contrib.auth.hashers import PBKDF2PasswordHasher


class QuickHasher(PBKDF2PasswordHasher):
    """The real format, so that a site with the real settings accepts the tests' passwords."""

    iterations = 1
