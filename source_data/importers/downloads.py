"""The public files that `autograder data` can fetch, each pinned by commit and checksum."""

import hashlib
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from autograder.core.errors import UserError

HOST = "https://raw.githubusercontent.com"


class Download(NamedTuple):
    repository: str
    commit: str
    path: str
    sha256: str
    size: int
    credit: str
    licence: str

    @property
    def url(self) -> str:
        return f"{HOST}/{self.repository}/{self.commit}/{self.path}"

    @property
    def terms(self) -> str:
        return f"{self.credit}\nLicence: {self.licence}"

    def is_at(self, path: Path) -> bool:
        """Whether a file is this one, byte for byte."""
        return (
            path.stat().st_size == self.size
            and hashlib.sha256(path.read_bytes()).hexdigest() == self.sha256
        )


NOVEL = Download(
    repository="GITenberg/The-Home-and-the-World_7166",
    commit="6a5acc2a28fe4ce5438e1393d96987c6e90160ce",
    path="7166-8.txt",
    sha256="db19441401545f01757069b3d1134d393854a2e7b4bfce2e83b1ccbc038c9613",
    size=391503,
    credit="The Home and the World, by Rabindranath Tagore, translated by Surendranath Tagore "
    "(1919). Project Gutenberg's eBook 7166.",
    licence="public domain in the USA. Elsewhere, check your country's law.",
)
HINDI = Download(
    repository="cfiltnlp/HiNER",
    commit="5e12e796a7a4b7b8880b2e876adb27894501a8e9",
    path="data/collapsed/validation.conll",
    sha256="9b8f162a254dc389b3eb051b7eee6419e3ef7dff5dc8695942caf97e2803d3b7",
    size=3591322,
    credit="HiNER's validation set, by Rudra Murthy, Pallab Bhattacharjee, Rahul Sharnagat, "
    "Jyotsana Khatri, Diptesh Kanojia and Pushpak Bhattacharyya (LREC 2022).",
    licence="CC BY-SA 4.0. If you pass it on, keep this credit and this licence.",
)


@contextmanager
def fetched(download: Download) -> Iterator[Path]:
    """A temporary copy of the file, whose checksum is right."""
    import pooch  # Slow to import, and a FILE does not need it.

    pooch.get_logger().setLevel("WARNING")
    advice = "Nothing was written. Try again, or get that file another way and name it as FILE."
    with tempfile.TemporaryDirectory() as folder:
        try:
            path = pooch.retrieve(
                download.url, f"sha256:{download.sha256}", Path(download.path).name, folder
            )
        except OSError as error:  # Every error of the HTTP client is one.
            response = getattr(error, "response", None)
            cause = (
                f"you may be offline ({type(error).__name__})"
                if response is None
                else f"the server answered {response.status_code} {response.reason}"
            )
            raise UserError(f"Could not download {download.url}: {cause}. {advice}") from None
        except ValueError:
            raise UserError(
                f"What came from {download.url} has the wrong SHA-256 checksum. A proxy or a "
                f"network's sign-in page may have answered in its place. {advice}"
            ) from None
        yield Path(path)
