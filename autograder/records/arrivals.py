"""From a run's downloads and roster to stored hand-ins. Seeing one again adds nothing."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from autograder.core.errors import UserError
from autograder.core.submission import Delivery, Download, Person, Roster, Submission
from autograder.notebooks.identity import declared_id
from autograder.records import identity, purpose, rosters, students, teams
from autograder.records.choice import choose, in_known_order
from autograder.records.facts import Facts
from autograder.records.rows import HandIn, Role, Team
from autograder.records.upgrade import earlier_names


@dataclass
class Arrival:
    """One run's input. Making it changes nothing, and `store` then adds what is new."""

    facts: Facts
    downloads: list[Download]
    named: Sequence[str]  # With --assignment.
    roster: Roster | None = None
    found: set[int] = field(default_factory=set)  # Hand-ins, new or not.

    listed: Sequence[str] = ()  # What the roster proved to be for.

    def __post_init__(self) -> None:
        known = self.facts.course.select()
        self._purposes = [
            purpose.of_download(download, known, self.named, self.facts.is_blank)
            for download in self.downloads
        ]

    def notebooks(self) -> Counter[str]:
        """How many it holds to grade, by assignment."""
        return Counter(
            assignment
            for download, meant in zip(self.downloads, self._purposes, strict=True)
            for delivery in download.deliveries
            for assignment, submission, _ in self._files(download, meant, delivery)
            if submission.cells or submission.shelved
        )

    def store(self) -> set[int]:
        """Returns the hand-ins that it holds, new or not."""
        store, roster = self.facts.store, self.roster
        brought = sorted({assignment for meant in self._purposes for assignment in meant})
        meant = self.named or brought
        listed = purpose.of_roster(store, roster, meant, not self.downloads) if roster else []
        self.listed = listed
        has_groups = bool(roster and any(person.group for person in roster.people))
        if roster and has_groups and len(listed) > 1 and not self.named:
            raise UserError(
                f"Are the groups in {roster.file} for {' or '.join(listed)}? Nothing was changed. "
                "Say which with --assignment ID, which may be repeated."
            )
        decided = {h.team for h in store.hand_ins if store.teams[h.team].members}
        for assignment in listed if roster and has_groups else ():
            rosters.add_groups(store, roster, assignment)  # type: ignore[arg-type]
        # Students who hand in alone come before the roster, so that their ids are their files'.
        self._store_downloads(of_groups=False)
        if roster:
            rosters.enrol(store, roster, listed)
        for assignment in listed if has_groups else ():
            rosters.fill_groups(store, assignment, self._standing(assignment, decided))
        self._store_downloads(of_groups=True)
        for assignment in listed:
            rosters.take_times(store, assignment, self.found)
        students.drop_idle(store)
        self.downloads.clear()
        return self.found

    def _standing(self, assignment: str, decided: set[int]) -> set[int]:
        """The groups that a roster may not change: those that were graded before, unless it came
        alone, or with their work and the name of its assignment.
        """
        if not self.downloads:
            return set() if self.roster and self.roster.regroups else decided
        groups = teams.groups_of(self.facts.store, assignment)
        labels = {d.label for download in self.downloads for d in download.deliveries if self.named}
        here = {team.number for label in labels if (team := teams.named(groups, label))}
        return decided - here

    def _store_downloads(self, of_groups: bool) -> None:
        store = self.facts.store
        for download, meant in zip(self.downloads, self._purposes, strict=True):
            groups = {a: teams.groups_of(store, a) for a in self.facts.course.select()}
            labels = {identity.letters(team.label) for a in meant for team in groups[a]} - {""}
            deliveries = [
                delivery
                for delivery in download.deliveries
                if of_groups == (identity.letters(delivery.label) in labels)
            ]
            people = [_people(delivery, of_groups) for delivery in deliveries]
            # Some platforms keep several submissions of one student's.
            distinct = {repr(person): person for some in people for person in some}
            ids = students.place(store, meant[0] if meant else "", [*distinct.values()], False)
            placed = dict(zip(distinct, ids, strict=True))
            for delivery, some in zip(deliveries, people, strict=True):
                members = [placed[repr(person)] for person in some]
                uploader = "" if delivery.members else next(iter(members), "")
                for assignment, submission, role in self._files(download, meant, delivery):
                    team = teams.named(groups[assignment], delivery.label, uploader)
                    if not (team or members):  # Its label fits two groups, or none of this one's.
                        members = students.place(store, assignment, _people(delivery), False)
                    team = team or teams.of_students(store, assignment, members)
                    self._add(download, delivery, team, uploader, submission, role)

    def _files(
        self, download: Download, meant: Sequence[str], delivery: Delivery
    ) -> Iterator[tuple[str, Submission, Role]]:
        """What a delivery hands in. The other notebooks in it are not hand-ins."""
        declared = bool(self.named) or download.one_assignment
        own = {k: s for k, s in delivery.submissions.items() if k in meant or not declared}
        roles = {key: self._role(key, submission) for key, submission in own.items()}
        several = not declared and [*roles.values()].count(Role.WORK) > 1
        alone = download.named and len(own) == 1
        for key, submission in own.items():
            for other in submission.not_chosen:
                yield key, other, Role.NOT_CHOSEN
            if roles[key] is Role.BLANK and not (declared or submission.declared or alone):
                del roles[key]
            elif several and roles[key] is Role.WORK and not submission.declared:
                yield key, submission, Role.EXTRA
            else:
                yield key, submission, roles[key]
        missing = [key for key in meant or self._under_way() if key not in roles]
        rest = Submission("", when=delivery.when, address=delivery.address)
        if delivery.unreadable:
            rest.unreadable = " ".join(delivery.notes)
            yield from ((key, rest, Role.UNREADABLE) for key in missing)
        elif missing and not roles:
            rest.unreadable = _in_place_of(missing[-1], delivery)
            yield missing[-1], rest, Role.STRAY

    def _role(self, assignment: str, submission: Submission) -> Role:
        if submission.unreadable:
            return Role.UNREADABLE
        if self.facts.is_blank(assignment, submission):
            return Role.BLANK
        return Role.MOSTLY_ANOTHER if submission.mostly_another else Role.WORK

    def _under_way(self) -> list[str]:
        """Where to hold a student of whose files nothing at all can be read."""
        known = self.facts.course.select()
        begun = [a for a in known if self.facts.store.hand_ins.where("assignment", a)]
        return begun[-1:] or known[:1]

    def _add(
        self,
        download: Download,
        delivery: Delivery,
        team: Team,
        uploader: str,
        submission: Submission,
        role: Role,
    ) -> None:
        store = self.facts.store
        known = store.hand_ins.where("team", team.number)
        if delivery.members:  # The download may have corrected who is on a submission.
            same = store.hand_ins.where("file", submission.file)
            known += [h for h in same if h.when == submission.when and h.when.at and h not in known]
        content, (cells, pictured) = "", submission.content()
        if cells:
            names = earlier_names(team.assignment, cells, {h.content for h in known})
            content = store.keep(cells, pictured, names)
        lost = delivery.notes if delivery.unreadable and submission.file else []
        new = HandIn(
            number=0,
            assignment=team.assignment,
            team=team.number,
            role=role,
            content=content,
            file=submission.file or None,
            problem=submission.unreadable or "",
            notes=(*submission.notes, *lost),
            flags=tuple(submission.flags),
            unread_work=(*submission.unread_work, *lost),
            declared_id=declared_id(cells),
            when=submission.when,
            uploader=uploader,
            label=delivery.label,
            participant="" if team.group else delivery.participant,
            address=submission.address,
            named=download.named and not submission.when.source and not submission.address,
        )
        self.found.add(self._number(new, sorted(known, key=lambda h: h.number)))

    def _number(self, new: HandIn, known: list[HandIn]) -> int:
        """That of the same hand-in if it was seen before, or else a new one."""
        store, counts = self.facts.store, choose(known).counts
        if new.role is Role.EXTRA and not (counts and counts.role is Role.WORK):
            # It has nothing to replace.
            new = new.model_copy(update={"role": Role.WORK, "among_others": True})
        old = next((hand_in for hand_in in reversed(known) if _is_same(hand_in, new)), None)
        # A TA who names one file, after naming another, is correcting that.
        corrects = new.named and len(self.downloads) == 1 and counts and counts.named
        if old is None or (corrects and counts and counts.content != new.content):
            return store.hand_ins.put(new, number=store.number()).number
        replaced = counts and counts.content != old.content and old.role is new.role is Role.WORK
        again = replaced and counts and not in_known_order(counts.when, old.when)
        changes: dict[str, object] = {"team": new.team, "came_again": old.came_again or bool(again)}
        if new.role is Role.WORK and not new.among_others:
            changes["among_others"] = False
        if new.address:
            changes |= {"address": new.address, "participant": new.participant}
        if new.when.at or new.when.upload:
            changes["when"] = old.when if old.when.days_late and not new.when.at else new.when
        return store.hand_ins.put(old, **changes).number


def _is_same(old: HandIn, new: HandIn) -> bool:
    if (old.assignment, old.content, old.problem) != (new.assignment, new.content, new.problem):
        return False
    if old.role is not new.role and (new.role is Role.WORK or old.role is Role.STRAY):
        return False  # What was passed over is now handed in.
    if (new.named and not old.named) or (old.named and (new.when.source or new.address)):
        return False  # A file that a TA asks for is a hand-in of its own.
    if old.when.stated and new.when.stated:  # Whatever zone it was read in.
        return old.when.stated == new.when.stated
    if in_known_order(old.when, new.when):
        return (
            old.when.at == new.when.at
            if old.when.at and new.when.at
            else (old.when.upload == new.when.upload)
        )
    return True


def _people(delivery: Delivery, of_group: bool = False) -> list[Person]:
    """Who a download says handed this in. A group's files name an uploader only by number."""
    if delivery.members:
        return delivery.members
    if of_group:
        uploader = Person(delivery.student, platform=delivery.platform)
        return [uploader] if identity.numbers(uploader) else []
    return [Person(delivery.student, delivery.name, [], delivery.platform, delivery.participant)]


def _in_place_of(assignment: str, delivery: Delivery) -> str:
    """A student who uploaded the wrong thing believes that they have handed in."""
    if starter := delivery.submissions.get(assignment):
        return f"{starter.file} is the untouched starter."
    for other, submission in delivery.submissions.items():
        wrong = f"{submission.file} is a notebook of {other}, not of {assignment}."
        return f"{wrong} Is it the wrong file?"
    return " ".join(["No notebook of this course was handed in.", *delivery.notes])
