"""The template engine for every HTML page. All values are escaped."""

import re
from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined, Template
from markupsafe import Markup, escape


def points(value: float) -> str:
    return f"{value:.2f}".rstrip("0").rstrip(".")


def _with_code(text: str) -> Markup:
    """Hints write code in `backticks`."""
    return Markup(re.sub(r"`([^`\n]+)`", r"<code>\1</code>", str(escape(text))))


def _typeset(text: str, inline: bool = False) -> Markup:
    from autograder.reports import typeset  # Slow, and most runs have no comment to show.

    return typeset.inline(text) if inline else typeset.html(text, breaks=True)


@cache
def template(name: str, package: str = "autograder.reports") -> Template:
    environment = Environment(
        loader=PackageLoader(package),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters |= {"points": points, "with_code": _with_code, "typeset": _typeset}
    return environment.get_template(name)
