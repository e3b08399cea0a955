"""The registry of methods, the protocol that they all share, and training on request."""

__all__: list[str] = []
