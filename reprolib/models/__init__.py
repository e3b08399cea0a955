"""A trained model: predicting with it, and its file."""

__all__: list[str] = []
