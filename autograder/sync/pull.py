"""From an assignment's page to graded hand-ins. The files stay on disk only while they are read."""

import tempfile
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from autograder.core.course import Course
from autograder.core.errors import UserError
from autograder.core.submission import Delivery, Download, Roster
from autograder.intake.bundle import Bundle
from autograder.intake.delivery import deliver
from autograder.intake.recognise import Recogniser
from autograder.intake.tree import Node, open_path, printable
from autograder.platforms.site import Entry, Site
from autograder.platforms.web import Refused
from autograder.records import identity, lateness, store, term
from autograder.records.verdicts import RunOptions
from autograder.reports import batch
from autograder.sync import link


def check_link(course: Course, out: Path, assignment: str, site: Site) -> None:
    """One page is one assignment. Last week's address would hand in last week's work again."""
    if not (out / store.FILE).exists():
        return
    with term.opened(course, out) as opened:
        links = {key: link.read(opened, key) for key in course.select()}
    for key, known in links.items():
        if known and (known.url == site.url) != (key == assignment):
            raise UserError(
                f"{key} was pulled from {known.url}. Nothing was changed. Check the address and "
                "--assignment. For another site or section, use another --out."
            )


def due_notice(course: Course, assignment: str, site: Site) -> str:
    """grading.yml decides what is late, so say where the platform has told students otherwise."""
    config, ours = course.config, lateness.due_date(course.config, assignment)
    if not site.due or config.late.charged_by == "platform":
        return ""
    if ours and abs((ours - site.due).total_seconds()) < 60:
        return ""
    used = f"{lateness.shown(ours, config)}, which is used" if ours else "none, so nobody is late"
    theirs = lateness.shown(site.due, config)
    return f"The due date on {site.name} is {theirs}. grading.yml has {used}."


def pull(
    course: Course,
    out: Path,
    assignment: str,
    site: Site,
    options: RunOptions,
    progress: link.Progress,
) -> batch.Batch:
    check_link(course, out, assignment, site)
    entries = site.entries()
    if not entries:
        raise UserError(f"{site.name} shows your token's user no students in {site.title}.")
    _tell_groups_apart(entries)
    teams: dict[str, list[Entry]] = defaultdict(list)
    for done, entry in enumerate(entries):
        progress("Reading the class", done, len(entries))
        site.add_own_due(entry)
        entry.person.line = done + 1
        if entry.work:
            teams[entry.work].append(entry)
    recogniser, deliveries = Recogniser(course.config), []
    for done, team in enumerate(teams.values()):
        progress("Downloading", done, len(teams))
        deliveries.append(_download(site, team[0], recogniser, course))
    download = Download(deliveries, site.title, one_assignment=True)
    roster = Roster(f"{site.name}'s class list", [entry.person for entry in entries])
    taken = batch.take(course, out, [download], [assignment], roster, options)
    with term.opened(course, out) as opened:
        link.write(opened, assignment, link.Link(url=site.url, seen=[*map(link.version, entries)]))
    return taken


def _tell_groups_apart(entries: list[Entry]) -> None:
    """The records know a group by the letters and digits of its name."""
    numbers = defaultdict(set)
    for entry in (grouped := [entry for entry in entries if entry.person.group]):
        numbers[identity.letters(entry.person.group)].add(entry.group_id)
    for entry in grouped:
        if not (name := identity.letters(entry.person.group)) or len(numbers[name]) > 1:
            entry.person.group += f" ({entry.group_id})"


def _download(site: Site, entry: Entry, recogniser: Recogniser, course: Course) -> Delivery:
    """A file that the server will not give costs only its owners, who are held."""
    person, nodes = entry.person, []
    with tempfile.TemporaryDirectory() as folder:
        for number, file in enumerate(entry.files):
            path, label = Path(folder, str(number)), printable(file.name)
            name = label.rpartition("/")[2]
            try:
                site.fetch(file, path)
                nodes.append(replace(open_path(path), name=name, label=label))
            except Refused as error:
                nodes.append(
                    Node(
                        name,
                        label,
                        problem=f"was not downloaded ({error}): pull again",
                        refused=True,
                    )
                )
        if entry.text and not entry.files:
            nodes.append(Node("text", "The hand-in", problem="is text or a link, not a file"))
        bundle = Bundle(person.group or person.student, nodes, when=person.when, upload=entry.work)
        if not person.group:
            bundle.name, bundle.platform = person.name, person.platform
            bundle.participant = person.participant
        delivery = deliver([bundle], recogniser, course.config)
    assert delivery is not None
    return delivery
