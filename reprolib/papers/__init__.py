"""One folder a paper, named as in ``data/papers.csv``.

Its ``__init__`` has the ``METHOD``, with its networks for the common protocol. Its ``plans`` has
the experiments of its ``CHAPTERS``, and the other modules have its paper's protocols.
"""

__all__: list[str] = []
