"""One folder a paper, named as in ``data/papers.csv``.

Its ``__init__`` has the ``METHOD``, and its ``plans`` has the experiments of its ``CHAPTERS``.
"""

__all__: list[str] = []
