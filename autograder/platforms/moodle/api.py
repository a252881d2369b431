"""Moodle's web service, as its mobile app uses it. A non-editing teacher's token is enough.

The one client library for Python is no longer kept up, so this posts the calls itself.
"""

import html
import re
import tempfile
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any
from urllib.parse import urljoin

import requests

from autograder.core.errors import UserError
from autograder.core.submission import Person, When
from autograder.intake.tree import printable
from autograder.platforms import web
from autograder.platforms.moodle.worksheet import DRAFT, REOPENED
from autograder.platforms.site import FEEDBACK_PREFIX, Entry, Marking, RemoteFile

PAGE = re.compile(r"(?P<root>[^?#]+)/mod/assign/view\.php\?(?:[^#]*&)?id=(?P<id>\d+)(?:[&#].*)?")
_HOW_TO_GET = "The guide to submissions says how to get one for Moodle's mobile service."
_SOURCE = "Moodle's time of the submission"
_NO_GROUP = "Default group"
_PAGE_SIZE = 100
_ADVICE = {
    "userisfilteredout": "Clear the filters on the assignment's Submissions page in Moodle.",
    "invalidrecord": "Check the address.",
    "invalidcoursemodule": "Check the address.",
}
Json = dict[str, Any]


class MoodleSite:
    name = "Moodle"

    def __init__(self, page: re.Match[str], say: Callable[[str], None]) -> None:
        self._root = page["root"]
        self.url = f"{self._root}/mod/assign/view.php?id={page['id']}"
        self._token = web.token_for(self.url, _HOW_TO_GET)
        self._session = web.session(self.url, say)
        self._module = module = self._call("core_course_get_course_module", cmid=page["id"])["cm"]
        courses = self._call(
            "mod_assign_get_assignments", courseids=[module["course"]], includenotenrolledcourses=1
        )["courses"]
        found = [
            a for course in courses for a in course["assignments"] if a["cmid"] == module["id"]
        ]
        if not found:
            raise UserError(f"{self.url} is not an assignment that your token may grade.")
        self._settings: Json = found[0]
        self._id = self._settings["id"]
        self._enabled = {
            row["plugin"]
            for row in self._settings["configs"]
            if (row["subtype"], row["name"], row["value"]) == ("assignfeedback", "enabled", "1")
        }
        self.title = _plain(self._settings["name"])
        self.out_of: float | None = self._settings["grade"]
        self.due = _moment(self._settings["duedate"])
        self._flags: dict[int, Json] = {}
        self._attempts: dict[int, int] = {}
        self._given: dict[int, list[Json]] = {}  # By user, the feedback that `marking` found.

    def entries(self) -> list[Entry]:
        self._flags = {row["userid"]: row for row in self._rows("user_flags", "userflags")}
        grades = {row["userid"]: _points(row) for row in self._rows("grades", "grades")}
        # A team's files are on a row of its own, whose user is 0.
        submissions = {
            (row["userid"], row["groupid"]): row for row in self._rows("submissions", "submissions")
        }
        entries = []
        for user in self._participants():
            number = user["recordid"] if user["recordid"] > 0 else ""  # Only in anonymous work.
            entry = Entry(self._person(user, str(number)), user["id"], grade=grades.get(user["id"]))
            key = (user["id"], 0)
            if self._settings["teamsubmission"]:
                entry.group_id = user.get("groupid", 0)
                key = (0, entry.group_id)
                entry.person.group = _plain(user.get("groupname", _NO_GROUP))
            if submission := submissions.get(key):
                self._attempts[entry.user] = submission["attemptnumber"]
                _add_work(entry, submission)
            entries.append(entry)
        return entries

    def _participants(self) -> Iterator[Json]:
        everyone = {"assignid": self._id, "groupid": 0, "filter": "", "includeenrolments": 0}
        skip, page = 0, None
        while page is None or len(page) == _PAGE_SIZE:
            page = self._call(
                "mod_assign_list_participants", **everyone, skip=skip, limit=_PAGE_SIZE
            )
            skip += _PAGE_SIZE
            yield from page

    def _person(self, user: Json, number: str) -> Person:
        """Under anonymous marking Moodle still gives user ids, and to some roles the names."""
        if self._settings["blindmarking"] and not self._settings["revealidentities"]:
            number = number or re.findall(r"\d+", user["fullname"])[0]  # Numbered just now.
            return Person(f"Participant {number}", participant=number)
        name, email = _plain(user["fullname"]), user.get("email", "")
        ids = [text for text in (email, user.get("username"), user.get("idnumber")) if text]
        platform = {"moodle_user": str(user["id"])} | ({"email": email} if email else {})
        return Person(ids[0] if ids else name, name, ids, platform, number)

    def add_own_due(self, entry: Entry) -> None:
        due = _moment(self._flags.get(entry.user, {}).get("extensionduedate", 0))
        if not due:  # An override is known only to this call.
            own = self._call("mod_assign_get_participant", assignid=self._id, userid=entry.user)
            due = _moment(own["duedate"]) or (self.due and entry.person.when.at)  # It may lift it.
        entry.person.due = due if due != self.due else None

    def fetch(self, file: RemoteFile, path: Path) -> None:
        if not file.url.startswith(f"{self._root}/"):
            raise web.Refused("Moodle keeps it on another site")
        response = self._post(file.url, {"token": self._token}, stream=True)
        if response.is_redirect:  # To a file store, which gets no token.
            response = self._session.get(
                urljoin(file.url, response.headers["Location"]), stream=True
            )
        elif "Content-Disposition" not in response.headers and response.status_code == 200:
            self._answer(response)  # It says why there is no file with the status of a success.
        web.save(response, path, file.size)

    def check_gradable(self) -> list[str]:
        settings = self._settings
        if settings["grade"] <= 0 or any(
            a["method"] for a in self._module.get("advancedgrading", ())
        ):
            raise UserError(
                f"{self.title} takes no plain points. In its settings in Moodle, set the grade's "
                "type to Point, and the grading method to Simple direct grading."
            )
        if "file" not in self._enabled:
            raise UserError(
                f'{self.title} takes no feedback files. In its settings in Moodle, tick "Feedback '
                'files" under Feedback types. Nothing was sent.'
            )
        steps = []
        if settings["markingworkflow"]:
            steps.append("Students see nothing until you set their workflow state to Released.")
        if settings["blindmarking"] and not settings["revealidentities"]:
            steps.append("The grades reach Moodle's gradebook when identities are revealed.")
        return steps

    def charges_lateness(self) -> bool:
        return bool(self._settings.get("gradepenalty"))

    def marking(self, entry: Entry) -> Marking:
        status = self._call(
            "mod_assign_get_submission_status",
            assignid=self._id,
            userid=entry.user,
            moodlewssettingraw=1,  # A comment as it is stored, so that it can be sent back.
            moodlewssettingfileurl=0,
        )
        feedback = status.get("feedback", {})
        row = feedback.get("grade")
        self._given[entry.user] = feedback.get("plugins", [])
        slot = f"attempt {self._attempts.get(entry.user, 0)}"
        state = self._flags.get(entry.user, {}).get("workflowstate")
        if not row:  # Moodle shows no feedback without a grade in the gradebook, or a file.
            rows = (row for row in self._rows("grades", "grades") if row["userid"] == entry.user)
            row = next(rows, {})
        if self._settings["markingworkflow"] and state != "released":
            # It hides the feedback until then, so any save that is not ours may have added some.
            slot += f" saved {row.get('timemodified')}"
            return Marking(_points(row), None, slot, unseen=row.get("grader", 0) > 0)
        names = [file.name for file in _files(self._given[entry.user])]
        return Marking(_points(row), names, slot, closed=self._closed(entry))

    def _closed(self, entry: Entry) -> str:
        """Moodle would keep the feedback and drop the grade, in silence."""
        with suppress(web.Refused):  # Without the right to ask, reading the grade back shows it.
            report = self._call(
                "gradereport_user_get_grade_items",
                courseid=self._module["course"],
                userid=entry.user,
            )
            for item in (item for user in report["usergrades"] for item in user["gradeitems"]):
                fixed = item.get("gradeislocked") or item.get("gradeisoverridden")
                if fixed and item.get("cmid") == self._module["id"]:
                    return "locked or overridden in Moodle's gradebook"
        return ""

    def send(self, entry: Entry, grade: float, name: str, page: bytes | None) -> None:
        """A save replaces the comment and all the files, so those of others are sent back."""
        given = self._given[entry.user]
        data: Json = {}
        if page is not None:
            files = {f.name: f for f in _files(given) if not f.name.startswith(FEEDBACK_PREFIX)}
            draft = self._upload(name, page, 0)
            with tempfile.TemporaryDirectory() as folder:
                for file in files.values():
                    self.fetch(file, Path(folder, "file"))
                    self._upload(file.name, Path(folder, "file").read_bytes(), draft)
            data["files_filemanager"] = draft
        if "comments" in self._enabled:
            fields = (
                f for p in given if p["type"] == "comments" for f in p.get("editorfields", ())
            )
            comment = next(fields, {"text": "", "format": 1})
            data["assignfeedbackcomments_editor"] = {
                key: comment[key] for key in ("text", "format")
            }
        self._call(
            "mod_assign_save_grade",
            assignmentid=self._id,
            userid=entry.user,
            grade=grade,
            attemptnumber=self._attempts.get(entry.user, -1),
            addattempt=0,
            workflowstate=self._flags.get(entry.user, {}).get("workflowstate") or "",
            applytoall=0,  # Slip days and holds are each member's own.
            plugindata=data,
        )

    def _upload(self, name: str, data: bytes, draft: int) -> int:
        """Add a file to a draft area of the TA's, or with 0 to a new one. Returns the area."""
        folder, _, name = f"/{name}".rpartition("/")
        form = {"token": self._token, "itemid": draft, "filepath": f"{folder}/"}
        url = f"{self._root}/webservice/upload.php"
        [stored] = self._answer(self._post(url, form, files={"file": (name, data)}))
        if "error" in stored:
            raise web.Refused(f"Moodle did not take {name}: {stored['error']}")
        return int(stored["itemid"])

    def _rows(self, what: str, key: str) -> list[Json]:
        reply = self._call(f"mod_assign_get_{what}", assignmentids=[self._id])
        if any(warning["warningcode"] == "1" for warning in reply.get("warnings", ())):
            raise UserError(f"Your token's user may not grade {self.title}. Ask to be its teacher.")
        return [row for assignment in reply["assignments"] for row in assignment[key]]

    def _call(self, function: str, **arguments: Any) -> Any:
        form = {"wstoken": self._token, "wsfunction": function, "moodlewsrestformat": "json"}
        url = f"{self._root}/webservice/rest/server.php"
        return self._answer(self._post(url, form | dict(_flat("", arguments))))

    def _post(self, url: str, form: Json, **options: Any) -> requests.Response:
        """The token is in the body, which logs leave out, and a redirect would send on."""
        return self._session.post(url, form, allow_redirects=False, **options)

    def _answer(self, response: requests.Response) -> Any:
        try:
            reply = response.json()
        except ValueError:
            raise UserError(
                f"{self._root} answered {response.status_code}, and not as Moodle's web service "
                "does. Check the address, and ask its administrator whether mobile services are on."
            ) from None
        if not (isinstance(reply, dict) and "errorcode" in reply):
            return reply
        code = reply["errorcode"]
        said = _plain(reply.get("message") or reply.get("error") or code).replace(
            self._token, "..."
        )
        if code in ("invalidtoken", "accessexception"):
            raise UserError(
                f"Moodle did not accept the token ({said}). It may have expired, or mobile "
                f"services may be off. {_HOW_TO_GET}"
            )
        raise web.Refused(f"Moodle said: {said} {_ADVICE.get(code, '')}".strip())


def _add_work(entry: Entry, submission: Json) -> None:
    plugins, status = submission.get("plugins", []), submission["status"]
    entry.files = _files(plugins)
    entry.text = "".join(f["text"] for plugin in plugins for f in plugin.get("editorfields", ()))
    if status == "reopened":
        entry.closed, entry.person.when = REOPENED, When(_SOURCE, draft=REOPENED)
    if status != "new" and (entry.files or entry.text):
        entry.work = str(submission["id"])
        draft = {"draft": DRAFT, "reopened": REOPENED}.get(status, "")
        at = _moment(submission["timemodified"])
        entry.person.when = When(_SOURCE, at, draft=draft)


def _files(plugins: list[Json]) -> list[RemoteFile]:
    return [
        RemoteFile((file["filepath"] + file["filename"])[1:], file["fileurl"], file["filesize"])
        for plugin in plugins
        if plugin["type"] == "file"
        for area in plugin.get("fileareas", ())
        for file in area.get("files", ())
    ]


def _flat(name: str, value: Any) -> Iterator[tuple[str, Any]]:
    """Lists and mappings as PHP reads them from a form."""
    if not isinstance(value, dict | list):
        yield name, value
        return
    for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
        yield from _flat(f"{name}[{key}]" if name else str(key), inner)


def _points(row: Json) -> float | None:
    """Moodle writes "no grade" as -1, or as nothing."""
    value = float(row.get("grade") or -1)
    return value if value >= 0 else None


def _moment(seconds: int) -> datetime | None:
    return datetime.fromtimestamp(seconds, UTC) if seconds else None


def _plain(text: str) -> str:
    return printable(html.unescape(text))
