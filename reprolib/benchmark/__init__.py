"""Training methods on one data set, searching their hyperparameters, and comparing them."""

__all__: list[str] = []
