"""Telling a live head from a picture of one. docs/threat-model.md says what each check stops."""
