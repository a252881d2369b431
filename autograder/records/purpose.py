"""Which assignment a download or a roster is for. If that is unclear, the TA is asked."""

from collections import Counter
from collections.abc import Callable, Collection, Sequence

from autograder.core.errors import UserError
from autograder.core.submission import Download, Roster, Submission
from autograder.records.store import Store

IsBlank = Callable[[str, Submission], bool]


def of_download(
    download: Download, known: Sequence[str], named: Sequence[str], is_blank: IsBlank
) -> list[str]:
    """The assignments that most of its students answered, or that were named.

    A platform's download has exactly one. A plain folder in which nothing can be read has none.
    """
    files = [
        (key, submission)
        for delivery in download.deliveries
        for key, submission in delivery.submissions.items()
        if not submission.mostly_another
    ]
    answered = Counter(key for key, submission in files if not is_blank(key, submission))
    counts = answered or Counter(key for key, _ in files)
    usual = [key for key in known if counts[key] * 2 > max(counts.values(), default=0)]
    if not download.one_assignment:
        return list(named) or usual
    if (
        len(named) == 1
        and len(download.deliveries) > 1
        and usual
        and not any(named[0] in delivery.submissions for delivery in download.deliveries)
    ):
        raise UserError(
            f"{download.where} holds work for {' and '.join(usual)}, and none for {named[0]}. "
            "Nothing was changed. Check --assignment."
        )
    allowed = list(named or known)
    fits = allowed if len(allowed) == 1 else [key for key in usual if key in allowed]
    return [_only(download.where, fits or allowed)]


def of_roster(store: Store, roster: Roster, meant: Sequence[str], alone: bool = True) -> list[str]:
    """`meant` are those that were named, or else those of the downloads that came with it.

    `alone` says that none did.
    """
    people = roster.people
    numbers = {person.participant for person in people} - {""}
    has_groups = any(person.group for person in people)
    if not (numbers or has_groups or any(p.due or p.when.source for p in people)):
        return list(meant)
    # A group's download has the group's number, which is no participant's.
    rows = [*store.listings, *(() if has_groups else store.hand_ins)]
    if not meant:
        own = {row.assignment for row in rows if row.participant in numbers}
        ruled_out = {row.assignment for row in rows if numbers and row.participant}
        begun = {hand_in.assignment for hand_in in store.hand_ins}
        return [_only(roster.file, sorted(own or begun - ruled_out))]
    listed = {row.participant for row in store.listings.where("assignment", meant[0])} - {""}
    if alone and numbers and listed and not numbers & listed:
        raise UserError(
            f"{roster.file} is another assignment's worksheet: its participant numbers are not "
            f"those of {meant[0]}. Nothing was changed. Grade its own download with it."
        )
    timed = {(p.participant, p.when.at) for p in people if p.participant and p.when.at}
    same = Counter(r.assignment for r in store.listings if (r.participant, r.when.at) in timed)
    for other, count in same.items():
        if other not in meant and count * 2 > len(timed) and not same.keys() & set(meant):
            raise UserError(
                f"{roster.file} has the participant numbers and times of {other}, not of "
                f"{' or '.join(meant)}. Nothing was changed. Give its own worksheet."
            )
    return [_only(roster.file, meant)] if numbers else list(meant)


def _only(what: str, fits: Collection[str]) -> str:
    if len(fits) != 1:
        which = f"Is {what} for {' or '.join(fits)}?" if fits else f"What is {what} for?"
        raise UserError(f"{which} Nothing was changed. Say which with --assignment ID.")
    return next(iter(fits))
