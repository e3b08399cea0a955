"""The one loop, its rules and observers, and what it trains. Start at ``loop.py``."""

__all__: list[str] = []
