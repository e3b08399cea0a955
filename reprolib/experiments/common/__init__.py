"""One protocol for every method. It trains users' own data, and the chapter ``comparison``."""

__all__: list[str] = []
