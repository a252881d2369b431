"""Talking to a platform's server: the token, and a session that shows it to no other host."""

import ipaddress
import os
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import keyring
import keyring.errors
import requests
from requests.adapters import HTTPAdapter

from autograder.core.errors import UserError
from autograder.notebooks.limits import MAX_EXPANDED_BYTES, MB

TOKEN_VARIABLE = "AUTOGRADER_TOKEN"
KEYRING_SERVICE = "autograder"
TIMEOUT_SECONDS = (15, 180)  # To connect, and between two parts of a reply.
WAITS = (1, 2, 5, 10, 20, 60)  # In seconds, while the server says to slow down.
MOST_WAIT_SECONDS = 120


class Refused(UserError):
    """The server turned down one request. Others may still work."""


def origin(url: str) -> str:
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc}".lower()


def _is_loopback(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    with suppress(ValueError):
        return ipaddress.ip_address(host).is_loopback
    return host == "localhost"


def check_address(url: str) -> None:
    parts = urlsplit(url)
    if "@" in parts.netloc or "\\" in parts.netloc:
        raise UserError("Give the address without a user name or a password in it.")
    if parts.scheme != "https" and not (parts.scheme == "http" and _is_loopback(url)):
        raise UserError(f"{origin(url)} is not HTTPS, so nothing is sent to it. Use https://.")


def token_for(url: str, how_to_get: str) -> str:
    """It leaves the environment, so that no process that we start inherits it."""
    host = urlsplit(url).netloc
    token = os.environ.pop(TOKEN_VARIABLE, "").strip()
    if not token:
        with suppress(keyring.errors.KeyringError):
            token = (keyring.get_password(KEYRING_SERVICE, host) or "").strip()
    if not token:
        raise UserError(
            f"There is no token for {host}. {how_to_get} Then set {TOKEN_VARIABLE}, or keep it in "
            f"the system's keyring: python -m keyring set {KEYRING_SERVICE} {host}"
        )
    if not (token.isascii() and token.isprintable()):
        raise UserError(f"The token for {host} has a character that no token has. Copy it again.")
    return token


class _Adapter(HTTPAdapter):
    """Every request passes here, each step of a redirect included."""

    def __init__(self, site: str, say: Callable[[str], None]) -> None:
        super().__init__()
        self._site, self._say = origin(site), say

    def send(self, request: Any, *_: Any, **options: Any) -> requests.Response:
        check_address(request.url)
        there = origin(request.url)
        if there != self._site:
            request.headers.pop("Authorization", None)
        options["timeout"] = TIMEOUT_SECONDS
        if _is_loopback(request.url):  # Plain HTTP must not travel through a proxy.
            options["proxies"] = {}
        for wait in WAITS:
            try:
                response = super().send(request, **options)
                if not _says_slow_down(response):
                    if not options.get("stream"):
                        response.content  # noqa: B018 (a reply that breaks off is reported here)
                    return response
            except requests.exceptions.SSLError:
                raise UserError(
                    f"{there} has a certificate that this computer does not trust. If your "
                    "institution has its own, name that file in REQUESTS_CA_BUNDLE."
                ) from None
            except requests.RequestException:
                raise UserError(
                    f"{there} did not answer. Check the address and the network, and try again."
                ) from None
            asked = response.headers.get("Retry-After", "")
            seconds = min(int(asked), MOST_WAIT_SECONDS) if asked.isdecimal() else wait
            response.close()
            self._say(f"{there} is busy or limits our rate. Waiting {seconds} s.")
            time.sleep(seconds)
        raise UserError(f"{there} is still busy or limits our rate. Run this again later.")


def _says_slow_down(response: requests.Response) -> bool:
    """Older Canvas sites say so with a 403."""
    status = response.status_code
    return status in (429, 503) or (status == 403 and "Rate Limit Exceeded" in response.text)


def session(site: str, say: Callable[[str], None]) -> requests.Session:
    made = requests.Session()
    made.auth = lambda request: request  # Or a .netrc would replace the token.
    for scheme in ("http://", "https://"):
        made.mount(scheme, _Adapter(site, say))
    return made


def save(response: requests.Response, path: Path, size: int) -> None:
    """Write a streamed file whose size the platform has stated."""
    with response, path.open("wb") as file, suppress(requests.RequestException):
        if response.status_code != 200:
            raise Refused(f"the server answered {response.status_code}")
        if size > MAX_EXPANDED_BYTES:
            raise Refused(f"it is over the limit of {MAX_EXPANDED_BYTES // MB:,} MB")
        for chunk in response.iter_content(MB):
            file.write(chunk)
            if file.tell() > size:
                break
    if path.stat().st_size != size:
        raise Refused("the server sent something else, or only part of it")
