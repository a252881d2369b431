"""A code cell and its saved output as Markdown, for a person who marks it. Nothing is run."""

import re
from typing import Any

_MOST_CHARACTERS = 5000  # Of one output's text.
_COLOUR = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")
_BASE64 = re.compile(r"[A-Za-z0-9+/=]+")


def fenced(text: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}\n{text}\n{fence}"


def as_markdown(outputs: list[dict[str, Any]]) -> str:
    shown = list(filter(None, map(_one, outputs)))
    return "\n\n".join(["**Saved output:**", *shown]) if shown else ""


def _one(output: dict[str, Any]) -> str:
    data = output["data"] if isinstance(output.get("data"), dict) else {}
    for kind in ("image/png", "image/jpeg", "image/gif"):
        if _BASE64.fullmatch(picture := "".join(_text(data.get(kind)).split())):
            return f"![A plot](data:{kind};base64,{picture})"
    text = _text(output.get("text") or data.get("text/plain"))
    if output.get("output_type") == "error":
        text = f"{output.get('ename')}: {output.get('evalue')}"
    text = _COLOUR.sub("", text).rstrip()
    if len(text) > _MOST_CHARACTERS:
        text = f"{text[:_MOST_CHARACTERS]}\n[Cut here. The rest is in the student's file.]"
    if any(kind.startswith(("image/", "application/")) for kind in data):
        text += "\n[This kind of picture is shown only in the student's file.]"
    return fenced(text) if text else ""


def _text(value: Any) -> str:
    return (
        value if isinstance(value, str) else "".join(map(str, value)) if type(value) is list else ""
    )
