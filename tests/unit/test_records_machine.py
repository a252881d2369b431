"""Whole terms on Canvas, played at random, against a plain model of what a fair TA would send.

a1 is group work, and a2 is each student's own. Everyone uploads their whole kit.
"""

import itertools
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple
from unittest import mock

import pytest
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    precondition,
    rule,
    run_state_machine_as_test,
)
from intake_samples import STUB, write, zipped
from term_course import (
    POWERS,
    grade,
    invoke,
    make_course,
    mark,
    sent_to_canvas,
    student_cells,
    work,
)

from autograder.core.errors import UserError
from autograder.core.submission import Cell
from autograder.records import database, extensions, history, store, term

CLASS = [1, 2, 3, 4]  # Canvas's numbers.
STUDENTS, ASSIGNMENTS = st.sampled_from(CLASS), st.sampled_from(["a1", "a2"])
GROUPINGS = st.fixed_dictionaries(dict.fromkeys(CLASS, st.sampled_from(["red", "blue"])))
STEPS = [
    (extensions, "take"),
    (store.Store, "write_all"),
    (history, "record"),
    (database, "back_up"),
    (term.Term, "write"),
]
STARTER = work([Cell("code", STUB.format(name)) for name in ("square", "cube")])


class Killed(BaseException):
    pass


class Upload(NamedTuple):
    number: int
    student: int
    label: str
    score: int
    late: bool
    answer: str

    def file(self, assignment):
        sums = work(student_cells(self.answer), halve=self.score, note=self.number)
        if assignment == "a1":
            kit = {"sums.ipynb": sums, "powers.ipynb": STARTER}
        else:  # Last week's notebook is in it, changed since.
            kit = {"sums.ipynb": sums, "powers.ipynb": work(POWERS, cube=self.score, n=self.number)}
        name = f"{self.label}_{'LATE_' * self.late}{self.student}_{9000 + self.number}_kit.zip"
        return name, zipped(kit)


class Term(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.root = Path(tempfile.mkdtemp())
        due = "2027-01-15 23:59"
        self.course = make_course(self.root, due=due, written={"why": 12}, second={"due": due})
        self.out, self.clock = self.root / "grades", itertools.count(1)
        self.on_canvas, self.downloads = {"a1": {}, "a2": {}}, []
        # The model.
        self.seen = {"a1": set(), "a2": set()}
        self.listed = None  # The groups of a1, once a roster has come.
        self.marks = {}  # By answer: the score, and when it was given.
        self.timed = {}  # By student: the upload of a2 that a TA found to be a day late.
        self.settled = set()
        self.sent = {}  # By student and assignment: the automatic part, the mark, and when.

    def teardown(self):
        shutil.rmtree(self.root)

    def counts(self, student, assignment):
        by_group = assignment == "a1" and self.listed
        own = [
            upload
            for upload in self.seen[assignment]
            if (upload.label == self.listed[student] if by_group else upload.student == student)
        ]
        return max(own, default=None)

    def parts(self, student, assignment):
        """The automatic points less lateness, then the mark and when it was given."""
        upload = self.counts(student, assignment)
        if assignment == "a1":
            return 50 + upload.score, *self.marks.get(upload.answer, (None, 0))
        return 60 + upload.score - 10 * (self.timed.get(student) == upload.number), 0, 0

    def fall(self, student, assignment):
        """How far the total is below what was sent, other than by the TA's own marks."""
        automatic, given, at = self.parts(student, assignment)
        was, was_given, sent_at = self.sent.get((student, assignment), (0, 0, 0))
        return was - automatic + (0 if at > sent_at else was_given - given), sent_at

    def fair(self, student, assignment):
        """What a fair TA would send, or None while anything is unsure."""
        upload = self.counts(student, assignment)
        if upload is None or self.parts(student, assignment)[1] is None:
            return None
        if assignment == "a1" and self.listed:
            counted = filter(None, (self.counts(other, "a1") for other in CLASS))
            unowned = (u for u in self.seen["a1"] if u.label not in self.listed.values())
            for other in (*counted, *unowned):
                outsider = self.listed[other.student] != other.label
                if outsider and (other == upload or other.student == student):
                    return None
        has_time = assignment == "a2" and self.timed.get(student) == upload.number
        if upload.late and not has_time and (student, upload.number) not in self.settled:
            return None
        fall = self.fall(student, assignment)
        if fall[0] > 0 and (student, assignment, fall) not in self.settled:
            return None
        return sum(self.parts(student, assignment)[:2])

    def row(self, student):
        return next(
            s for s, r in grade(self.course).items() if r.platform["canvas_id"] == str(student)
        )

    def roster(self):
        rows = (f"Sample {n},{n},s{n},{self.groups[n]}\n" for n in CLASS)
        return "name,canvas_user_id,login_id,group_name\n" + "".join(rows)

    @initialize(groups=GROUPINGS)
    def begin(self, groups):
        self.groups = groups
        self.hand_in("a1", {1, 2}, 20, False, False)
        self.grade_a_download(0, False, None)

    @rule(groups=GROUPINGS, tell=st.booleans())
    def regroup(self, groups, tell):
        self.groups = groups
        if tell:
            grade(self.course, roster=self.roster(), assignments=["a1"])
            self.listed = groups

    @rule(
        assignment=ASSIGNMENTS,
        who=st.sets(STUDENTS, min_size=1),
        score=st.integers(0, 30),
        late=st.sampled_from([False, False, True]),
        reworded=st.booleans(),
    )
    def hand_in(self, assignment, who, score, late, reworded):
        for student in sorted(who):
            number = next(self.clock)
            label = self.groups[student] if assignment == "a1" else "sample" + "abcd"[student - 1]
            answer = f"Answer {number * reworded} of {student} for {label}."
            current = self.on_canvas[assignment]
            for other in [key for key, upload in current.items() if upload.student == student]:
                del current[other]
            current[label] = Upload(number, student, label, score, late, answer)
        self.downloads.append((assignment, list(self.on_canvas[assignment].values())))
        if len(self.downloads) > 1 and score % 3:
            self.grade_a_download(-1, False, None)

    @rule(index=st.integers(0, 9), roster=st.booleans(), kill=st.none() | st.sampled_from(STEPS))
    def grade_a_download(self, index, roster, kill):
        assignment, uploads = self.downloads[index % len(self.downloads)]
        files = dict(upload.file(assignment) for upload in uploads)
        if assignment == "a2":
            with pytest.raises(UserError, match="--assignment"):
                grade(self.course, files)
        named = ["a2"] * (assignment == "a2")
        listed = self.roster() if roster and assignment == "a1" and not self.listed else None
        if kill:
            with suppress(Killed), mock.patch.object(*kill, side_effect=Killed):
                grade(self.course, files, assignments=named, roster=listed)
        grade(self.course, files, assignments=named, roster=listed)
        self.seen[assignment].update(uploads)
        self.listed = self.groups if listed else self.listed

    @rule(who=st.sets(STUDENTS, min_size=2), score=st.integers(0, 12))
    def mark_answers(self, who, score):
        for student in who:
            if upload := self.counts(student, "a1"):
                mark(self.course, "why", score, student=self.row(student))
                self.marks[upload.answer] = score, next(self.clock)

    @precondition(lambda self: self.seen["a2"])
    @rule(student=STUDENTS)
    def give_a_time(self, student):
        if upload := self.counts(student, "a2"):
            self.timed[student] = upload.number
            rows = (
                f"{n},a2,2027-01-16 09:{t // 60:02}:{t % 60:02}\n" for n, t in self.timed.items()
            )
            text = "student,assignment,submitted\n" + "".join(rows)
            write(self.root, {"extensions.csv": text.encode()})
            grade(self.course)

    @rule(assignment=ASSIGNMENTS)
    def settle(self, assignment):
        for kind in ("no-time", "lowered"):
            options = ("--kind", kind, "--all", "--assignment", assignment)
            assert invoke("settle", "--out", self.out, *options).exit_code == 0
        for student in CLASS:
            if upload := self.counts(student, assignment):
                if self.timed.get(student) != upload.number:
                    self.settled.add((student, upload.number))
                if self.parts(student, assignment)[1] is not None:
                    self.settled.add((student, assignment, self.fall(student, assignment)))

    @rule(lost=st.sampled_from([".autograder", "results", "feedback", "backups"]))
    def delete_what_is_derived(self, lost):
        shutil.rmtree(self.out / lost)
        grade(self.course)

    @rule()
    def export(self):
        for assignment in filter(self.seen.get, self.seen):
            fair = {student: self.fair(student, assignment) for student in CLASS}
            assert sent_to_canvas(self.course, assignment, CLASS) == fair
            for student in CLASS:
                if fair[student] is not None:
                    parts = self.parts(student, assignment)[:2]
                    self.sent[student, assignment] = *parts, next(self.clock)


@pytest.mark.parametrize("terms", [4, pytest.param(60, marks=pytest.mark.slow)])
def test_only_what_a_fair_ta_would_send_is_sent(terms):
    run_state_machine_as_test(
        Term,
        settings=settings(
            max_examples=terms,
            stateful_step_count=25,
            derandomize=True,
            phases=[Phase.generate],  # Shrinking a whole term takes many minutes.
            database=None,
            deadline=None,
            suppress_health_check=list(HealthCheck),
        ),
    )
