"""Canvas's REST API, through the canvasapi library."""

import re
import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path
from typing import Any

from canvasapi import exceptions
from canvasapi.course import Course
from canvasapi.group import GroupCategory
from canvasapi.requester import Requester
from canvasapi.upload import Uploader

from autograder.core.errors import UserError
from autograder.core.submission import Person, When
from autograder.intake.tree import printable
from autograder.platforms import web
from autograder.platforms.site import Entry, Marking, RemoteFile

PAGE = re.compile(
    r"(?P<root>\w+://[^/?#]+)/courses/(?P<course>\d+)/"
    r"(?:assignments/|gradebook/speed_grader\?assignment_id=)(?P<id>\d+)(?:[/?&#].*)?"
)
_HOW_TO_GET = "In Canvas, choose Account, Settings, New Access Token."


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except exceptions.InvalidAccessToken:
        expired = "Canvas did not accept the token, which may have expired."
        raise UserError(f"{expired} {_HOW_TO_GET}") from None
    except exceptions.ResourceDoesNotExist:
        raise web.Refused("Canvas has no such page. Check the address.") from None
    except (exceptions.Unauthorized, exceptions.Forbidden):
        raise web.Refused(
            "Canvas does not let your token's user do that. They must be a teacher or TA of the "
            "course, and its grading period must be open."
        ) from None
    except exceptions.CanvasException as error:
        raise web.Refused(f"Canvas said: {printable(str(error))[:200]}") from None
    except (ValueError, KeyError, AttributeError):  # Not its JSON, or a next page on another host.
        raise UserError("The server did not answer as Canvas does. Check the address.") from None


class CanvasSite:
    name = "Canvas"

    @_explained()
    def __init__(self, page: re.Match[str], say: Callable[[str], None]) -> None:
        self._path = f"courses/{page['course']}/assignments/{page['id']}"
        self.url = f"{page['root']}/{self._path}"
        self._token = web.token_for(self.url, _HOW_TO_GET)
        self._requester = Requester(page["root"], self._token)
        # The library has no setting for timeouts or retries.
        self._session = self._requester._session = web.session(self.url, say)
        self._course = Course(self._requester, {"id": int(page["course"])})
        self._assignment = self._course.get_assignment(
            int(page["id"]), override_assignment_dates=False
        )
        self._settings: dict[str, Any] = vars(self._assignment)
        self.title = printable(self._settings["name"])
        self.out_of: float | None = self._settings.get("points_possible")
        self.due = _moment(self._settings.get("due_at"))

    @_explained()
    def entries(self) -> list[Entry]:
        # These are the current students. Submissions also list Student View and those who left.
        listed = self._course.get_users(enrollment_type=["student"], include=["email"])
        users = {user.id: vars(user) for user in listed}
        groups = self._groups()
        entries = []
        for row in map(vars, self._assignment.get_submissions(include=["group"])):
            if (user := users.get(row["user_id"])) is None:
                continue
            entry = Entry(self._person(user, str(row["id"])), user["id"], grade=_entered(row))
            person, group = entry.person, row.get("group") or {}
            if (due := _moment(row.get("cached_due_date"))) != self.due:
                person.due = due
            # Work stays with the group that handed it in, but a grade goes to today's group.
            today = groups.get(entry.user, "")
            if not self._settings.get("grade_group_students_individually"):
                entry.shares_grade = today
            if at := _moment(row.get("submitted_at")):
                person.when = When("Canvas's time of the submission", at)
                if group.get("id"):
                    entry.group_id, person.group = group["id"], self._group_name(group)
                entry.work = f"group {entry.group_id} {at}" if person.group else str(entry.user)
                entry.text = row.get("body") or row.get("url") or ""
                entry.files = [
                    RemoteFile(file.display_name, file.url, file.size)
                    for file in row.get("attachments") or ()
                ]
                if row.get("late_policy_status") in ("none", "extended") or (self.due and not due):
                    person.due = max(at, due or at)  # A teacher has said that it cannot be late.
            if row.get("excused"):
                entry.closed = "excused in Canvas"
            entries.append(entry)
        return entries

    def _person(self, user: dict[str, Any], number: str) -> Person:
        """A submission's own id stands for the student. Unlike a user's, it names nobody."""
        if self._settings.get("anonymize_students"):
            return Person(f"Participant {number}", participant=number)
        keys = {"login": "login_id", "sis_id": "sis_user_id", "email": "email", "canvas_id": "id"}
        platform = {ours: str(user[theirs]) for ours, theirs in keys.items() if user.get(theirs)}
        ids = [text for key, text in platform.items() if key != "canvas_id"]
        name = printable(user["name"])
        return Person(ids[0] if ids else name, name, ids, platform, number)

    def _group_name(self, group: dict[str, Any]) -> str:
        hidden = self._settings.get("anonymize_students") or not group["name"]
        return f"Group {group['id']}" if hidden else printable(group["name"])

    def _groups(self) -> dict[int, str]:
        if not (category := self._settings.get("group_category_id")):
            return {}
        groups = GroupCategory(self._requester, {"id": category}).get_groups()
        return {user.id: str(group.id) for group in groups for user in group.get_users()}

    def add_own_due(self, entry: Entry) -> None:
        """The list of submissions has given it."""

    def fetch(self, file: RemoteFile, path: Path) -> None:
        signed = {"Authorization": f"Bearer {self._token}"}  # The session drops it for other hosts.
        web.save(self._session.get(file.url, headers=signed, stream=True), path, file.size)

    def check_gradable(self) -> list[str]:
        settings = self._settings
        if settings.get("grading_type") in ("pass_fail", "not_graded") or not self.out_of:
            raise UserError(
                f"{self.title} takes no points. Give it some in its settings in Canvas."
            )
        if settings.get("moderated_grading") and not settings.get("grades_published"):
            raise UserError(f"{self.title} is moderated, so Canvas takes only provisional grades.")
        hidden = settings.get("post_manually")
        return ["Students see nothing until you choose Post Grades in Canvas."] if hidden else []

    @_explained()
    def charges_lateness(self) -> bool:
        with suppress(exceptions.ResourceDoesNotExist):  # The course never had a policy.
            return bool(self._course.get_late_policy().late_submission_deduction_enabled)
        return False

    @_explained()
    def marking(self, entry: Entry) -> Marking:
        row = vars(self._assignment.get_submission(entry.user, include=["submission_comments"]))
        files = (f for c in row.get("submission_comments", ()) for f in c.get("attachments", ()))
        return Marking(_entered(row), [file["display_name"] for file in files])

    @_explained()
    def send(self, entry: Entry, grade: float, name: str, page: bytes | None) -> None:
        path = f"{self._path}/submissions/{entry.user}"
        # Under a grading scheme, "4" could otherwise be taken for the name of a grade.
        form: list[tuple[str, Any]] = [("prefer_points_over_scheme", True)]
        form.append(("submission[posted_grade]", f"{grade:.2f}"))
        if page is not None:
            with tempfile.TemporaryDirectory() as folder:
                Path(folder, name).write_bytes(page)
                upload = Uploader(self._requester, f"{path}/comments/files", Path(folder, name))
                done, stored = upload.start()
            if not done:
                raise web.Refused("Canvas did not take the feedback file.")
            form.append(("comment[text_comment]", "Your feedback is attached."))
            form.append(("comment[file_ids][]", stored["id"]))
        self._requester.request("PUT", path, _kwargs=form)


def _entered(row: Mapping[str, Any]) -> float | None:
    """`score` has had Canvas's late penalty taken off."""
    return row.get("entered_score", row.get("score"))


def _moment(text: str | None) -> datetime | None:
    return datetime.fromisoformat(text) if text else None
