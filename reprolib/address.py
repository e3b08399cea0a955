"""Where the book is published. It is the setting ``html.baseurl`` of ``_config.yml``."""

import re
from functools import cache
from typing import Any

import yaml

from reprolib import __version__, paths

WHEEL = f"reprolib-{__version__}-py3-none-any.whl"
ARCHIVE = f"reprolib-{__version__}.tar.gz"


def config() -> dict[str, Any]:
    return _parsed((paths.BOOK / "_config.yml").read_bytes())


@cache
def _parsed(text: bytes) -> dict[str, Any]:
    """Each citation asks several times, and a page has hundreds."""
    return yaml.safe_load(text)


def site() -> str:
    """Empty while the book has no address."""
    return config()["html"]["baseurl"].rstrip("/")


def page_url(page: str) -> str:
    return f"{site()}/chapters/{page}.html"


def repository(url: str) -> str:
    """Known only for a site on GitHub Pages."""
    if not (pages := re.fullmatch(r"https://([\w-]+)\.github\.io(?:/([\w.-]+))?/?", url)):
        return ""
    return f"https://github.com/{pages[1]}/{pages[2] or f'{pages[1]}.github.io'}"
