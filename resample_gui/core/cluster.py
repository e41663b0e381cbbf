"""Runs the same tasks on a Dask cluster, or on any executor. Nothing connects unless it is given an address."""

from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import contextmanager
from typing import Any

from resample_gui.core.problems import InputError
from resample_gui.core.runner import Runner, on_executor, on_threads

CONNECT_SECONDS = 3


def runner_for(executor: Executor | Any) -> Runner:
    """For None, an Executor, a Dask client or the executor that a client gives."""
    if executor is None:
        return on_threads
    client: Any = executor if hasattr(executor, "scatter") else getattr(executor, "_client", None)
    if client is None:
        return on_executor(executor)
    if not (threads := sum(client.nthreads().values())):
        raise InputError("The cluster has no workers. Start one, or run on this computer.", "scheduler")
    # Every worker holds the data, so the loss of one loses only its unfinished tasks, which Dask runs again.
    return on_executor(
        client.get_executor(pure=False), lambda work: client.scatter([work], broadcast=True, hash=False)[0], threads
    )


@contextmanager
def connected(address: str | None) -> Iterator[Any]:
    """A client of the scheduler at `address`, or None if there is no address."""
    if not address:
        yield None
        return
    try:
        from distributed import Client
    except ImportError:
        raise InputError(
            'A cluster needs Dask, which is not installed. Install Resample with the extra "dask".', "scheduler"
        ) from None
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f'No Dask scheduler answered at "{address}" within {CONNECT_SECONDS} seconds. Check the address, '
            "which looks "
            "like tcp://host:8786, or run on this computer.",
            "scheduler",
        ) from error
    with client:
        yield client
