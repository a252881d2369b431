"""From one student's files to what they handed in."""

from collections.abc import Sequence

from autograder.core.config import Config
from autograder.core.submission import Delivery
from autograder.intake.bundle import Bundle
from autograder.intake.choose import fill
from autograder.intake.recognise import Recogniser
from autograder.intake.search import Findings, Search
from autograder.intake.tree import printable


def deliver(bundles: Sequence[Bundle], recogniser: Recogniser, config: Config) -> Delivery | None:
    """None if the bundles are all optional, and hold no answers."""
    found, first = Findings(), None
    for bundle in bundles:
        own = Search(bundle, recogniser).run()
        if own.candidates or not bundle.optional:
            first = first or bundle
            found.candidates += own.candidates
            found.exports += own.exports
            found.others += own.others
    if first is None:
        return None
    delivery = Delivery(
        first.student,
        printable(first.name),
        {key: printable(value) for key, value in first.platform.items()},
        first.participant,
        printable(first.label or first.student),
        first.members,
        address={key: printable(value) for key, value in first.address.items()},
    )
    fill(delivery, found, config)
    if not (delivery.when.source or delivery.when.problem):
        delivery.when = first.when
    return delivery
