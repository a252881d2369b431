"""Stand-ins for Moodle and Canvas, on loopback. All students here are samples.

Moodle's answers as a real Moodle 5.0 did. Canvas's follows its API's documentation and source.
"""

import json
import re
import threading
from dataclasses import dataclass, field
from datetime import datetime
from email import message_from_bytes, policy
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qsl, urlsplit

TOKEN = "5ample70ken5ample70ken"
DUE = "2021-01-15T23:59:00+05:30"
ON_TIME, LATE = "2021-01-15T20:00:00+05:30", "2021-01-17T09:00:00+05:30"


@dataclass
class Seat:
    """A student as the platform has them."""

    name: str
    work: bytes | None = None
    at: str = ON_TIME
    status: str = "submitted"
    due: str = DUE
    extension: str = ""
    group: int = 0
    attempt: int = 0
    grade: float | None = None
    locked: bool = False
    comment: str = ""
    feedback: dict = field(default_factory=dict)


class Server:
    def __init__(self):
        self.seats, self.settings, self.requests, self.saves = {}, {}, [], 0
        self.before = lambda path, form: None  # May give an answer in place of the server's.
        outer = self

        class Handler(BaseHTTPRequestHandler):
            def serve(self):
                url = urlsplit(self.path)
                body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
                outer.requests.append(f"{self.path} {self.headers} {body}")
                form = dict(parse_qsl(url.query)) | _form(
                    self.headers.get("Content-Type", ""), body
                )
                form |= {"method": self.command, "auth": self.headers.get("Authorization")}
                answer = outer.before(url.path, form) or outer.answer(url.path, form)
                status, headers, data = answer if isinstance(answer, tuple) else (200, {}, answer)
                data = data if isinstance(data, bytes) else json.dumps(data).encode()
                self.send_response(status)
                for header in (headers | {"Content-Length": len(data)}).items():
                    self.send_header(*header)
                self.end_headers()
                self.wfile.write(data)

            do_GET = do_POST = do_PUT = serve

            def log_message(self, *_):
                pass

        self._server = HTTPServer(("127.0.0.1", 0), Handler)
        self.root = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()

    def close(self):
        self._server.shutdown()
        self._server.server_close()

    def grades(self):
        return {seat.name: seat.grade for seat in self.seats.values()}


def _form(kind, body):
    if not kind.startswith("multipart"):
        return dict(parse_qsl(body.decode(), keep_blank_values=True))
    form = {}
    whole = message_from_bytes(f"Content-Type: {kind}\r\n\r\n".encode() + body, policy=policy.HTTP)
    for part in whole.iter_parts():
        name, data = (
            part.get_param("name", header="content-disposition"),
            part.get_payload(decode=True),
        )
        form[name] = (part.get_filename(), data) if name == "file" else data.decode()
    return form


def _seconds(text):
    return int(datetime.fromisoformat(text).timestamp()) if text else 0


class FileStore(Server):
    """Another host, to which a platform redirects."""

    def answer(self, path, form):
        return self.settings[path]


class Moodle(Server):
    ANONYMOUS, CHARGES = {"blindmarking": 1}, {"gradepenalty": 1}

    def __init__(self):
        super().__init__()
        self.url, self.drafts = f"{self.root}/mod/assign/view.php?id=7", {}

    def answer(self, path, form):
        if form.get("wstoken", form.get("token")) != TOKEN:
            return {"exception": "x", "errorcode": "invalidtoken", "message": "Invalid token"}
        if found := re.fullmatch(r"/webservice/pluginfile.php/(\d+)/(.+)", path):
            seat = self.seats[int(found[1])]
            return (
                200,
                {"Content-Disposition": "attachment"},
                seat.feedback.get(found[2], seat.work),
            )
        if path == "/webservice/upload.php":
            item = int(form["itemid"]) or len(self.drafts) + 1
            self.drafts.setdefault(item, {}).update([form["file"]])
            return [{"itemid": item}]
        user = int(form.get("userid", 0))
        return getattr(self, form["wsfunction"].removeprefix("mod_assign_"))(form, user)

    def core_course_get_course_module(self, *_):
        return {"cm": {"id": 7, "course": 2, "advancedgrading": [{"method": None}]}}

    def get_assignments(self, *_):
        on = {"subtype": "assignfeedback", "name": "enabled", "value": "1"}
        off = ("teamsubmission", "blindmarking", "revealidentities", "markingworkflow")
        own = {"id": 3, "cmid": 7, "name": "Sums", "grade": 40, "duedate": _seconds(DUE)}
        own["configs"] = [on | {"plugin": name} for name in ("file", "comments")]
        return {"courses": [{"assignments": [dict.fromkeys(off, 0) | own | self.settings]}]}

    def _each(self, key, row):
        rows = filter(None, (row(user, seat) for user, seat in self.seats.items()))
        return {"assignments": [{key: list(rows)}], "warnings": []}

    def get_user_flags(self, *_):
        return self._each(
            "userflags", lambda u, s: {"userid": u, "extensionduedate": _seconds(s.extension)}
        )

    def _grade(self, user, seat):
        return {"userid": user, "grade": f"{-1 if seat.grade is None else seat.grade:.5f}"}

    def get_grades(self, *_):
        return self._each("grades", self._grade)

    def _files(self, user, files):
        url = f"{self.root}/webservice/pluginfile.php/{user}/"
        listed = [
            {"filename": name, "filepath": "/", "filesize": len(data), "fileurl": url + name}
            for name, data in files.items()
        ]
        return {"type": "file", "fileareas": [{"files": listed}]}

    def get_submissions(self, *_):
        def row(user, seat):
            whose = {"id": user, "userid": 0 if seat.group else user, "groupid": seat.group}
            state = {"status": seat.status, "attemptnumber": seat.attempt}
            files = [self._files(user, {"sums.ipynb": seat.work} if seat.work else {})]
            exists = seat.work or seat.attempt
            return exists and whose | state | {"timemodified": _seconds(seat.at), "plugins": files}

        return self._each("submissions", row)

    def list_participants(self, form, _):
        rows = []
        for user, seat in self.seats.items():
            row = {"id": user, "fullname": seat.name, "email": f"{seat.name.lower()}@example.org"}
            row["recordid"] = user + 500 if self.settings.get("blindmarking") else -1
            rows.append(
                row | ({"groupid": seat.group, "groupname": "A &amp; B"} if seat.group else {})
            )
        return rows[int(form["skip"]) :][: int(form["limit"])]

    def get_participant(self, _, user):
        return {"duedate": _seconds(self.seats[user].due)}

    def get_submission_status(self, _, user):
        seat = self.seats[user]
        comment = {"type": "comments", "editorfields": [{"text": seat.comment, "format": 1}]}
        plugins = [self._files(user, seat.feedback), comment]
        return {"feedback": {"grade": self._grade(user, seat), "plugins": plugins}}

    def gradereport_user_get_grade_items(self, _, user):
        item = {"cmid": 7, "gradeislocked": self.seats[user].locked}
        return {"usergrades": [{"gradeitems": [item]}]}

    def save_grade(self, form, user):
        seat, self.saves = self.seats[user], self.saves + 1
        seat.grade = seat.grade if seat.locked else float(form["grade"])
        seat.comment = form.get("plugindata[assignfeedbackcomments_editor][text]", "")
        if draft := form.get("plugindata[files_filemanager]"):
            seat.feedback = self.drafts[int(draft)]


class Canvas(Server):
    ANONYMOUS, CHARGES = {"anonymize_students": True}, {"late_policy": True}
    _API = "/api/v1/courses/2"

    def __init__(self):
        super().__init__()
        self.url, self.uploads = f"{self.root}/courses/2/assignments/7", []

    def answer(self, path, form):
        if path == "/upload":
            self.uploads.append(form["file"])
            return 201, {}, {"id": len(self.uploads), "url": "x"}
        if form["auth"] != f"Bearer {TOKEN}":
            return 401, {"WWW-Authenticate": "Bearer"}, {"errors": [{"message": "Expired."}]}
        match path.removeprefix(self._API).removeprefix("/api/v1").strip("/").split("/"):
            case ["files", user]:
                return self.seats[int(user)].work
            case ["late_policy"] if self.settings.get("late_policy"):
                return {"late_policy": {"late_submission_deduction_enabled": True}}
            case ["users" | "search_users"]:
                users = [
                    {"id": u, "name": s.name, "login_id": s.name.lower()}
                    for u, s in self.seats.items()
                ]
                return self._page(path, form, users)
            case ["group_categories", _, "groups"]:
                return [{"id": group} for group in {s.group for s in self.seats.values()} - {0}]
            case ["groups", group, "users"]:
                return [{"id": u} for u, seat in self.seats.items() if seat.group == int(group)]
            case ["assignments", "7"]:
                own = {
                    "id": 7,
                    "course_id": 2,
                    "name": "Sums",
                    "points_possible": 40,
                    "due_at": DUE,
                }
                return own | self.settings
            case ["assignments", "7", "submissions"]:
                student_view = {"id": 1, "user_id": 999}
                return self._page(path, form, [*map(self._submission, self.seats), student_view])
            case ["assignments", "7", "submissions", user]:
                if form["method"] == "PUT":
                    return self._save(int(user), form)
                return self._submission(int(user))
            case ["assignments", "7", "submissions", _, "comments", "files"]:
                return {
                    "upload_url": f"{self.root}/upload",
                    "upload_params": {"name": form["name"]},
                }
        return 404, {}, {"errors": []}

    def _page(self, path, form, rows):
        page = int(form.get("page", 1))
        more = {"Link": f'<{self.root}{path}?page={page + 1}>; rel="next"'}
        return 200, more if rows[page * 2 :] else {}, rows[page * 2 - 2 : page * 2]

    def _submission(self, user):
        seat = self.seats[user]
        row = {"id": user + 500, "user_id": user, "cached_due_date": seat.extension or seat.due}
        row |= {"entered_score": seat.grade, "score": seat.grade and seat.grade - 1}
        row["submission_comments"] = [{"attachments": [{"display_name": n}]} for n in seat.feedback]
        work = seat.work or (seat.group and self._group_work(seat.group))
        if work:
            owner = next(u for u, s in self.seats.items() if s.work is work)
            file = {
                "display_name": "sums.ipynb",
                "size": len(work),
                "url": f"{self.root}/files/{owner}",
            }
            row |= {
                "submitted_at": self.seats[owner].at if seat.group else seat.at,
                "attachments": [file],
            }
            row["group"] = {"id": seat.group or None, "name": "A & B" if seat.group else None}
        return row

    def _group_work(self, group):
        return next((s.work for s in self.seats.values() if s.group == group and s.work), None)

    def _save(self, user, form):
        seat, self.saves = self.seats[user], self.saves + 1
        if seat.locked:
            return 403, {}, {"status": "unauthorized"}
        together = seat.group and not self.settings.get("grade_group_students_individually")
        for other in self.seats.values():
            if other is seat or (together and other.group == seat.group):
                other.grade = float(form["submission[posted_grade]"])
        if file := form.get("comment[file_ids][]"):
            seat.feedback.update([self.uploads[int(file) - 1]])
        return self._submission(user)
