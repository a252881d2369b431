"""Telling from the address of an assignment's page which platform it is on."""

from collections.abc import Callable

from autograder.core.errors import UserError
from autograder.platforms import web
from autograder.platforms.canvas import api as canvas
from autograder.platforms.moodle import api as moodle
from autograder.platforms.site import Site

_SITES = ((moodle.PAGE, moodle.MoodleSite), (canvas.PAGE, canvas.CanvasSite))


def connect(url: str, say: Callable[[str], None]) -> Site:
    for pattern, site in _SITES:
        if page := pattern.fullmatch(url.strip()):
            web.check_address(page["root"])
            return site(page, say)
    raise UserError(
        "That is not the address of an assignment. On Moodle it ends in "
        "/mod/assign/view.php?id=12, and on Canvas in /courses/3/assignments/45."
    )
