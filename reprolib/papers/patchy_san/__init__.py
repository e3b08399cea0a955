"""PATCHY-SAN (Niepert, Ahmed and Kutzkov 2016), and its network under the common protocol."""

from reprolib.papers.patchy_san.protocols import (
    FIELDS,
    PATCHY_GRAPHS,
    collate_fields,
    network,
    roots_on,
)
from reprolib.protocols.common_graphs import on_graphs
from reprolib.protocols.method import Method
from reprolib.training import Config


def _papers(config: Config) -> Config:
    """The paper's defaults for all else, whatever the data set."""
    return PATCHY_GRAPHS("", size=config.size, roots=config.roots)


_COMMON = on_graphs(
    "patchy-san",
    FIELDS,
    lambda config, *given: network(_papers(config), *given),
    lambda config, *given: collate_fields(_papers(config), *given),
    resolve=lambda config, data: {"roots": roots_on(config, data)},
)
METHOD = Method("patchy-san", "PATCHY-SAN", [_COMMON], [PATCHY_GRAPHS], "orange", "D")
