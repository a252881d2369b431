"""Run jobs on a Dask cluster. Workers are sent the course, so they need no shared disk."""

import logging
import queue
import threading
import uuid
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from itertools import islice
from typing import Any

from autograder.core.errors import UserError
from autograder.core.locate import packaged_course
from autograder.core.verdict import Verdict
from autograder.grading import snapshot
from autograder.runners.jobs import Job, Plan, ProcessPool, failed_verdict, secrets_of
from autograder.worker.sandbox import Sandbox, why_no_landlock

CONNECT_SECONDS = 10
WORKERLESS_SECONDS = 60
POLL_SECONDS = 5
IDLE_SECONDS = 120  # After this, a worker ends the graders of a run whose client has vanished.
IN_FLIGHT = 2000  # Jobs that the scheduler holds at once.


class _Run:
    """One run's graders, on one Dask worker."""

    all: dict[str, "_Run"] = {}
    lock = threading.RLock()

    def __init__(self, plan: Plan) -> None:
        local = (*plan.secrets, *secrets_of(packaged_course()))
        self.pool = ProcessPool(replace(plan, secrets=local))
        self.busy = 0
        self.timer: threading.Timer | None = None


@contextmanager
def _pool(run_id: str, plan: Plan) -> Iterator[ProcessPool]:
    with _Run.lock:
        if run_id not in _Run.all:
            _Run.all[run_id] = _Run(plan)
        run = _Run.all[run_id]
        run.busy += 1
        if run.timer:
            run.timer.cancel()
    try:
        yield run.pool
    finally:
        with _Run.lock:
            run.busy -= 1
            if not run.busy:
                run.timer = threading.Timer(IDLE_SECONDS, _finish, [run_id, True])
                run.timer.daemon = True
                run.timer.start()


def _finish(run_id: str, only_if_idle: bool = False) -> None:
    with _Run.lock:
        run = _Run.all.get(run_id)
        if run is None or (only_if_idle and run.busy):
            return
        del _Run.all[run_id]
    run.pool.close()


def _check_worker(versions: dict[str, str], sandbox: Sandbox) -> None:
    own = snapshot.versions()
    differences = [
        f"{name} {own.get(name, 'missing')} there, {versions.get(name, 'missing')} here"
        for name in sorted(own | versions)
        if own.get(name) != versions.get(name)
    ]
    if differences:
        raise UserError(
            f"A Dask worker has other library versions, so its grades could differ: "
            f"{'; '.join(differences)}. Install the same versions everywhere."
        )
    if sandbox is Sandbox.LANDLOCK and (reason := why_no_landlock()):
        raise UserError(f"A Dask worker cannot lock up students' code: {reason}.")


def _grade(job: Job, run_id: str, plan: Plan, versions: dict[str, str]) -> str:
    _check_worker(versions, plan.sandbox)  # Workers may join at any time.
    with _pool(run_id, plan) as pool:
        return pool.grade(job).model_dump_json()


def _same(plan: Plan) -> Plan:
    return plan


def run_on_cluster(
    plan: Plan, jobs: Iterable[Job], address: str
) -> Generator[tuple[int, Verdict], None, None]:
    """Each job's position and verdict, as it finishes."""
    try:
        import distributed
    except ImportError:
        raise UserError("--scheduler needs Dask: install this package's `dask` extra.") from None
    logging.getLogger("distributed").setLevel(logging.ERROR)
    try:
        client = distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError, RuntimeError, ImportError) as error:
        raise UserError(f"Cannot reach a Dask scheduler at {address}: {error}") from None
    run_id = uuid.uuid4().hex
    with client:
        try:
            yield from _run(client, run_id, plan, jobs)
        except (OSError, distributed.CancelledError, distributed.client.ClosedClientError) as error:
            raise UserError(
                f"Lost the cluster at {address} ({error}). The same command finishes the rest."
            ) from None
        finally:
            with suppress(Exception):  # The workers' timers see to it otherwise.
                if client.status == "running":
                    client.run(_finish, run_id, on_error="ignore")


def _run(
    client: Any, run_id: str, plan: Plan, jobs: Iterable[Job]
) -> Iterator[tuple[int, Verdict]]:
    import distributed

    versions = snapshot.versions()
    _need_workers(client)
    for worker, error in client.run(
        _check_worker, versions, plan.sandbox, on_error="return"
    ).items():
        if error:
            advice = " Is this package installed there?" * isinstance(error, ImportError)
            raise UserError(f"{worker}: {error}{advice}")

    # Unlike scattered data, a task's result is made again if the worker that held it dies.
    shared = client.submit(_same, plan, key=f"plan-{run_id}")
    waiting = enumerate(jobs)
    running: dict[Any, tuple[int, Job]] = {}
    finished: queue.SimpleQueue[Any] = queue.SimpleQueue()
    while True:
        for index, job in islice(waiting, IN_FLIGHT - len(running)):
            key = f"grade-{run_id}-{index}"
            future = client.submit(_grade, job, run_id, shared, versions, key=key)
            future.add_done_callback(finished.put)
            running[future] = index, job
        if not running:
            return
        future = _while_there_are_workers(client, finished.get)
        index, job = running.pop(future)
        try:
            # A finished job's result is lost with its worker, and is then made again.
            text = _while_there_are_workers(client, future.result)
            yield index, Verdict.model_validate_json(text)
        except distributed.KilledWorker:
            yield index, failed_verdict(plan, job, "Its Dask workers kept dying.")
        except ImportError as error:
            raise UserError(f"A Dask worker lacks this package: {error}") from None


def _while_there_are_workers(client: Any, wait: Callable[..., Any]) -> Any:
    while True:
        with suppress(TimeoutError, queue.Empty):
            return wait(timeout=POLL_SECONDS)
        _need_workers(client)


def _need_workers(client: Any) -> None:
    try:
        client.wait_for_workers(1, timeout=WORKERLESS_SECONDS)
    except TimeoutError:
        raise UserError(
            f"The cluster has had no worker for {WORKERLESS_SECONDS} seconds. Start some with "
            "`dask worker`; the same command then finishes the rest."
        ) from None
