"""Why a grade is not final, and what else is worth a TA's look.

A hold keeps a grade out of every export until a TA gives the missing fact or settles it. A flag
holds nothing. The `lowered` hold is in `sending`.
"""

from collections.abc import Iterator
from typing import NamedTuple

from autograder.core.results import Hold, Kind, State, StudentResult
from autograder.core.verdict import Status
from autograder.core.versions import ID, folded
from autograder.records import identity, lateness, teams
from autograder.records.choice import WHY_NOT, Choice, in_known_order
from autograder.records.facts import Facts
from autograder.records.lateness import Lateness, OwnDue
from autograder.records.marks import Row, short_digest
from autograder.records.rows import CLASS_LIST, HandIn, Role, Team

_CHOOSE = "Choose one on the student's marking page, or with `autograder show` and `--use N`."
_REGROUP = "Give its groups: `autograder grade --out DIR --roster FILE --assignment ID`."
_STAND = "The latest roster has them in {}, but the groups that were graded before stand."
_FEW = 5  # Names in one message.


class Case(NamedTuple):
    """One student's assignment."""

    facts: Facts
    student: str
    assignment: str
    choice: Choice
    rows: list[Row]
    late: Lateness | None
    result: StudentResult


def hold(kind: Kind, why: str, remedy: str, *facts: object) -> Hold:
    return Hold(kind=kind, why=why, remedy=remedy, facts=short_digest(*facts))


def of(case: Case) -> Iterator[Hold]:
    yield from _unread_uploads(case)
    yield from _outside_uploads(case)
    if (hand_in := case.choice.counts) and case.late:
        yield from _not_graded(case, hand_in)
        yield from _identity(case, hand_in)
        yield from _time(case, hand_in, case.late)
        yield from _version(case, hand_in)
        yield from _marks(case)


def _unread_uploads(case: Case) -> Iterator[Hold]:
    counts, again = case.choice.counts, "Ask for the file again, and grade it."
    for other in case.choice.passed_over:
        # On a platform, the student has seen their upload accepted.
        if other.role is Role.UNREADABLE or (other.role is Role.STRAY and _is_lost(case, other)):
            later = "A later upload was not graded. " if counts else ""
            yield hold(Kind.UNREADABLE, later + other.problem, again, other.number)
    listing = case.facts.store.listings.get(case.assignment, case.student)
    if (
        listing
        and (at := listing.when.at)
        and not (counts and (case.choice.chosen or counts.named))
    ):
        known = (hand_in.when.at for hand_in in case.choice.hand_ins)
        if not any(seen and seen >= at for seen in known):
            why = f"{listing.file} shows an upload that has not been graded."
            yield hold(Kind.UNREADABLE, why, "Grade a new download with it.", str(at))


def _is_lost(case: Case, stray: HandIn) -> bool:
    """Whether it is a platform's upload that was not since graded as another assignment's."""
    own = teams.hand_ins_of(case.facts.store, case.student)
    return bool(stray.address) and not any(
        h.role is Role.WORK and h.assignment != stray.assignment and h.address == stray.address
        for h in own
        if stray.when.upload and h.when.upload == stray.when.upload
    )


def _not_graded(case: Case, hand_in: HandIn) -> Iterator[Hold]:
    verdict, _ = case.facts.verdict(hand_in)
    state, by_hand = case.result.standing(case.assignment), "or give it scores on the marking page."
    if state is State.NOT_GRADED and verdict:
        remedy = f"Run `autograder verify` and grade again, {by_hand}"
        yield hold(Kind.UNREADABLE, "The grader could not score it.", remedy, hand_in.number)
    elif state is State.NOT_GRADED:
        why = hand_in.problem or "Its cells were never stored."
        yield hold(Kind.UNREADABLE, why, f"Ask for the file again, {by_hand}", hand_in.number)
    for why in () if case.choice.chosen else hand_in.unread_work:
        yield hold(Kind.UNREADABLE, why, "Look at the file, or ask for it again.", hand_in.number)
    overridden = {row.name for row in case.rows if row.entered.score is not None}
    for name, why in verdict.outdated.items() if verdict else ():
        if name not in overridden:
            remedy = f"Put the course back as it was handed out, {by_hand}"
            yield hold(Kind.COURSE_CHANGED, why, remedy, hand_in.content, why)


def _identity(case: Case, hand_in: HandIn) -> Iterator[Hold]:
    facts, student = case.facts, case.student
    store, team = facts.store, facts.store.teams[hand_in.team]
    if team.group and hand_in.uploader and hand_in.uploader not in team.members:
        why = f"{hand_in.uploader} uploaded for {team.group}, but is not listed in it."
        yield hold(Kind.GROUP, why, _REGROUP, hand_in.uploader, team.members)
    if not team.group and identity.letters(hand_in.label) in facts.group_names:
        why = f"{hand_in.label} is a group's name, and no list for this assignment says whose."
        yield hold(Kind.GROUP, why, _REGROUP, hand_in.label)
    elif not team.group and facts.group_names and _bears_another_name(case, hand_in):
        why = f"The file is under the name {hand_in.label}, which may be a group's."
        yield hold(Kind.GROUP, why, _REGROUP, hand_in.label)
    elif not (
        store.listings.get(case.assignment, student) or store.listings.get(CLASS_LIST, student)
    ):
        roster = store.listings.first("assignment", case.assignment)
        if roster := roster or store.listings.first("assignment", CLASS_LIST):
            remedy = "Correct the roster, or say who it is with `autograder show` and `--same-as`."
            yield hold(Kind.IDENTITY, f"Not on the roster {roster.file}.", remedy, "unlisted")
    if others := facts.nearly_the_same.get(student):
        why = f"The id is nearly the same as {' and '.join(others[:_FEW])}."
        remedy = "If they are one student, say so with `autograder show` and `--same-as ID`."
        yield hold(Kind.IDENTITY, why, remedy, others)


def _bears_another_name(case: Case, hand_in: HandIn) -> bool:
    """A platform puts a group's name where the student's would be, and does not say which it is."""
    store, label = case.facts.store, identity.letters(hand_in.label)
    known = store.students[case.student]
    if not (hand_in.address and known.name) or store.listings.get(case.assignment, case.student):
        return False
    return not any(word and word in label for word in map(identity.letters, known.name.split()))


def _listed_elsewhere(case: Case) -> Team | None:
    """The group that a roster puts the student in, if they are not in it."""
    store = case.facts.store
    listing = store.listings.get(case.assignment, case.student)
    groups = store.teams.where("group", listing.group) if listing and listing.group else ()
    own = (team for team in groups if team.assignment == case.assignment)
    return next((team for team in own if case.student not in team.members), None)


def _outside_uploads(case: Case) -> Iterator[Hold]:
    """Work that the student may have had a part in, and that does not count for them."""
    store, listed = case.facts.store, _listed_elsewhere(case)
    if listed and not listed.members and store.hand_ins.first("team", listed.number):
        yield hold(Kind.GROUP, _STAND.format(listed.group), _REGROUP, listed.number)
    for own in store.hand_ins.where("uploader", case.student):
        team = store.teams[own.team]
        if own.assignment == case.assignment and case.student not in team.members:
            counted = (case.facts.choice(m, case.assignment).counts for m in team.members)
            if not own.withdrawn and (not team.members or own in counted):
                why = f"{case.student} uploaded for {team.group}, but is not listed in it."
                yield hold(Kind.GROUP, why, _REGROUP, case.student, team.members)


def _time(case: Case, hand_in: HandIn, late: Lateness) -> Iterator[Hold]:
    facts, choice = case.facts, case.choice
    listing = facts.store.listings.get(case.assignment, case.student)
    draft = "" if late.inherited else late.when.draft
    if listing and not (listing.when.at or hand_in.named):  # As after the work was reopened.
        draft = draft or listing.when.draft
    if draft and not choice.chosen:
        remedy = "Grade a new download once it is submitted."
        yield hold(Kind.DRAFT, draft, remedy, hand_in.content)
    if late.unknown and late.at_stake:
        remedy = _give_time(case, late)
        yield hold(Kind.NO_TIME, late.unknown, remedy, hand_in.number)
    if (late.days or late.unknown) and not facts.extensions.get((case.student, case.assignment)):
        for row in facts.extensions.get(("", case.assignment), ()):
            why = f"It may be late, and {row.student!r} in extensions.csv fits no single student."
            remedy = f"Correct line {row.line}.{facts.directory.guess(row.student)}"
            yield hold(Kind.IDENTITY, why, remedy, row.student)
    was_sent = any(
        s.assignment == case.assignment for s in facts.store.sent.where("student", case.student)
    )
    for other in _other_answers(case) if hand_in.among_others and not was_sent else ():
        why = "Whole kits came with different answers, and the assignment was not named."
        yield hold(Kind.NO_TIME, why, f"The first is shown. {_CHOOSE}", other.number)
    first_sent = facts.store.sent.first("assignment", case.assignment)
    came_after = first_sent and first_sent.number < hand_in.number
    if hand_in.among_others and came_after and late.at_stake and not late.when.source:
        why = "It came in a whole kit, with no time, after this assignment's grades were sent."
        yield hold(Kind.NO_TIME, why, _give_time(case, late), hand_in.number)
    for other in () if choice.chosen or hand_in.named else choice.replaced:
        unordered = other.content != hand_in.content and not in_known_order(
            other.when, hand_in.when
        )
        untimed = late.at_stake and (late.inherited or not late.when.source)
        if unordered and (untimed or other.came_again or _drop(case, other)):
            why = "It has two notebooks in no known order. The one graded last is shown."
            yield hold(Kind.NO_TIME, why, _CHOOSE, hand_in.number, other.came_again)
            break


def _give_time(case: Case, late: Lateness) -> str:
    remedy = (
        f"{'Or give' if late.when.problem else 'Give'} the time in extensions.csv, under the "
        "headings student,assignment,submitted, with the id that grades.csv has."
    )
    for row in case.facts.extensions.get((case.student, case.assignment), ()):
        if row.submitted:
            remedy = (
                f"Line {row.line} of extensions.csv is the time of another hand-in. Change "
                "`submitted` there to this one's, or remove the line, grade, and add it again."
            )
    if late.when.late and not late.inherited:
        remedy += " Or let the platform charge it, with `late.charged_by: platform`."
    return remedy if late.days else f"{remedy} Settling this charges no penalty."


def _other_answers(case: Case) -> Iterator[HandIn]:
    """Later notebooks that replace nothing, although their answers differ."""
    facts, counts = case.facts, case.choice.counts
    for other in (other for other in case.choice.passed_over if other.content):
        same = facts.store.hand_ins.where("content", other.content)
        # Another assignment's hand-in may have some of these answers pasted in.
        pasted = any(h.role is Role.WORK and h.assignment != case.assignment for h in same)
        if counts and not pasted and facts.work(other).answers != facts.work(counts).answers:
            yield other


def _drop(case: Case, earlier: HandIn) -> str:
    """How the automatic score, less lateness, fell from an earlier hand-in's, if it did."""
    facts, late = case.facts, case.late
    assert late and case.choice.counts
    before, after = facts.automatic(earlier), facts.automatic(case.choice.counts)
    if not (before and after) or any(result.unsettled for result in after.values()):
        return ""
    due = OwnDue(late.due, "") if late.due else None
    then = lateness.assess(facts.config, case.assignment, earlier.when, False, due, late.slip_days)
    charges = late.charge if then.unknown else min(then.charge, late.charge), late.charge
    was, now = (
        max(0, round(sum(result.score for result in ran.values()) - charge, 2))
        for ran, charge in zip((before, after), charges, strict=True)
    )
    return f"from {was:g} to {now:g}" if now < was else ""


def _version(case: Case, hand_in: HandIn) -> Iterator[Hold]:
    """Without an id of their own, a student has a version whose key others may have."""
    facts, declared = case.facts, hand_in.declared_id
    ran, versioned = facts.automatic(hand_in) or {}, facts.versioned(case.assignment)
    unchecked = {row.name for row in case.rows if row.entered.score is None} & ran.keys()
    if all(ran[name].status is Status.NOT_ATTEMPTED for name in versioned & unchecked):
        return
    remedy = "Check the quiz with the student."
    members = set(facts.store.teams[hand_in.team].members)
    if not declared:
        why = f"{ID} is blank or missing, so the quiz was marked on the fixed version."
        yield hold(Kind.NO_ID, why, remedy, hand_in.content)
    elif not (owners := facts.owners_of_ids.get(folded(declared), set())) & members:
        same = facts.store.hand_ins.where("declared_id", declared)
        live = (h for h in same if h.assignment == case.assignment and not h.withdrawn)
        sharing = {m for h in live for m in facts.store.teams[h.team].members}
        if others := sorted((owners | sharing) - members):
            why = f"{ID} is {declared}, which is also the id of {' and '.join(others[:_FEW])}."
            yield hold(Kind.NO_ID, why, remedy, hand_in.content)


def _marks(case: Case) -> Iterator[Hold]:
    for row in case.rows:
        if row.seen:
            what = "the answer, its automatic score or its points changed"
            if row.seen.answer != row.work.shown(row.name):
                what = "the answer changed"
            elif row.mark and row.mark.points != row.points:
                what = f"its points went from {row.mark.points:g} to {row.points:g}"
            elif None not in (row.seen.auto, row.auto) and row.seen.auto != row.auto:
                what = f"the automatic score went from {row.seen.auto:g} to {row.auto:g}"
            score = row.score if row.entered.score is None else row.entered.score
            given = f"marked {score:g}" if row.entered.given and score is not None else ""
            why = f"{row.name}: {what} after it was {given or 'commented on'}."
            remedy = "Change or confirm that on the marking page."
            yield hold(Kind.CHANGED_ANSWER, why, remedy, row.name, row.work_version)
    pending = case.result.pending(case.assignment)
    for row in (row for row in case.rows if row.name in pending):
        why = f"{row.name} has no mark."
        yield hold(Kind.UNMARKED, why, "Run `autograder mark`.", row.name, row.work_version)


def flags(case: Case) -> Iterator[str]:
    facts, choice, hand_in = case.facts, case.choice, case.choice.counts
    yield from (h.problem for h in choice.passed_over if h.role is Role.STRAY and not h.address)
    for other in _other_answers(case):
        yield f"{other.file} does not count: {WHY_NOT[other.role]}. {_CHOOSE}"
    if (listed := _listed_elsewhere(case)) and listed.members:
        yield f"{_STAND.format(listed.group)} {_REGROUP}"
    if not (hand_in and case.late):
        sent = (s for s in facts.store.sent.where("student", case.student) if s.total)
        for last in [s for s in sent if s.assignment == case.assignment][-1:]:
            yield f"No hand-in counts now, but {last.total:g} was sent. No export takes that back."
        return
    verdict, _ = facts.verdict(hand_in)
    yield from verdict.flags if verdict else ()
    if not choice.chosen:
        yield from hand_in.flags
        if hand_in.role is Role.MOSTLY_ANOTHER:
            yield f"{hand_in.file} was graded, although it is mostly another assignment's notebook."
        for drop in filter(None, (_drop(case, other) for other in choice.replaced)):
            yield f"This hand-in lowers the automatic score {drop}, lateness included. {_CHOOSE}"
    if case.late.when.late and not case.late.due and facts.config.late.charged_by != "platform":
        yield "Marked LATE, but grading.yml has no due date, so nothing was deducted."
    for flag in filter(None, (row.flag for row in case.rows)):
        yield f"{flag.marker or 'A marker'} flagged {flag.question}. {flag.reason}".strip()
    if copied := facts.work(hand_in).copied:
        yield f"Has text that is only in the solution notebook: {', '.join(copied)}."


def about_rosters(facts: Facts, student: str) -> Iterator[str]:
    """Who is listed, and handed nothing in."""
    listings = facts.store.listings.where("student", student)
    begun = [a for a in facts.config.assignments if facts.choice(student, a).counts]
    missing = [row for row in listings if row.assignment in facts.config.assignments.keys() - begun]
    if listings and not begun:
        yield f"On the roster {listings[-1].file}, but handed nothing in."
    elif missing:
        what = " or ".join(row.assignment for row in missing)
        yield f"On the roster {missing[-1].file}, but handed nothing in for {what}."
