"""Results in words and tables: for a terminal, a page, LaTeX and a citation."""

__all__: list[str] = []
