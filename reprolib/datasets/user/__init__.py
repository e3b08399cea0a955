"""Readers for user data. They parse text, and never unpickle or evaluate anything."""

__all__: list[str] = []
