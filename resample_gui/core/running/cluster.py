"""Runs the same tasks on a Dask cluster, or on any executor. Nothing connects unless it is given an address."""

import asyncio
import pkgutil
import time
import weakref
from collections.abc import Callable, Coroutine, Iterator, Sequence
from concurrent.futures import CancelledError, Executor, Future
from contextlib import contextmanager, suppress
from typing import Any

from resample_gui.core.problems import InputError
from resample_gui.core.running.runner import Output, Runner, Task, on_executor, on_threads
from resample_gui.core.running.stopping import Stopped, stop_when
from resample_gui.core.version import __version__

CONNECT_SECONDS = 3
# Long enough for Dask to restart a worker that died.
PATIENCE_SECONDS = 10.0
_IMPORT_SECONDS = 60
_CHECKED: weakref.WeakSet[Any] = weakref.WeakSet()


def runner_for(executor: Executor | Any) -> Runner:
    """For None, an Executor, a Dask client or the executor that a client gives."""
    if executor is None:
        return on_threads
    if client := executor if hasattr(executor, "scatter") else getattr(executor, "_client", None):
        return _Cluster(client).run
    if not hasattr(executor, "submit"):
        raise InputError(f"{executor!r} cannot run tasks. Pass an Executor or a Dask client.", "executor")
    return on_executor(executor)


def _error(cause: str, remedy: str) -> InputError:
    return InputError(f"{cause}. {remedy}, or run on this computer.", "scheduler")


def _lost() -> InputError:
    return _error(
        "The connection to the Dask scheduler was lost",
        "Check that it is running, with this computer's version of Dask",
    )


class _Cluster(Executor):
    """Dask's own executor waits on the scheduler to cancel a task, and waits for ever once the workers are gone."""

    def __init__(self, client: Any) -> None:
        self.client = client
        self.sent: dict[int, Any] = {}
        try:
            self.threads = self._start(self._count_threads).result(CONNECT_SECONDS)
            if client not in _CHECKED:
                self._start(self._check_versions).result(_IMPORT_SECONDS)
                _CHECKED.add(client)
        except OSError:
            raise _lost() from None
        if not self.threads:
            raise _error("The cluster has no workers", "Start one")

    def run(self, work: Callable[[Task], Output], tasks: Sequence[Task], /) -> Iterator[Output]:
        results: Any = on_executor(self, self._share, self.threads)(work, tasks)
        deserted = self._start(self._until_deserted)
        try:
            for _ in tasks:
                with stop_when(deserted.done):
                    result = next(results)
                yield result
        except Stopped:
            if not deserted.done():
                raise
            raise _error(
                f"No worker has answered for {PATIENCE_SECONDS:g} seconds",
                "Check that they are running, with this computer's version of Dask",
            ) from None
        finally:
            deserted.cancel()
            results.close()

    def submit(self, function: Callable[..., Any], /, *arguments: Any, **_: Any) -> Future[Any]:
        return self._start(self._outcome, self._send(function, *arguments))

    def _share(self, work: Any) -> Any:
        """The work as a task of its own. Unlike scattered data, it outlives every worker that holds it."""
        import dask
        from distributed.protocol.pickle import dumps, loads

        if id(work) not in self.sent:
            with dask.config.set({"distributed.admin.large-graph-warning-threshold": "1 TB"}):
                self.sent[id(work)] = self._send(loads, dumps(work))
            # The cluster keeps it for as long as it could be run again, as when a bootstrap runs until stable.
            weakref.finalize(work, lambda key: self.sent.pop(key).release(), id(work))
        return self.sent[id(work)]

    def _send(self, function: Callable[..., Any], *arguments: Any) -> Any:
        try:
            return self.client.submit(function, *arguments, pure=False)
        except Exception as error:
            if isinstance(error, CancelledError) or self.client.status != "running":
                raise _lost() from error
            raise

    def _start(self, action: Callable[..., Coroutine[Any, Any, Any]], *arguments: Any) -> Future[Any]:
        """Run on the client's own event loop, so that nothing here blocks on the network."""
        if self.client.status != "running":
            raise _lost()
        return asyncio.run_coroutine_threadsafe(action(*arguments), self.client.loop.asyncio_loop)

    async def _outcome(self, remote: Any) -> Any:
        from distributed import KilledWorker

        try:
            return await remote
        except KilledWorker as error:
            raise _error("Workers kept dying, most often for lack of memory", "Give them more") from error
        except ImportError as error:
            raise _error(f"A worker lacks a module ({error})", "Install the same packages there") from error
        except (CancelledError, OSError) as error:
            raise _lost() from error
        finally:
            remote.release()

    async def _check_versions(self) -> None:
        """The scheduler unpickles every task too. It is asked through a function that any Python has."""
        asked = (pkgutil.resolve_name, "resample_gui.core.version:__version__")
        try:
            found = {"scheduler": await self.client.run_on_scheduler(*asked)}
        except ImportError as error:
            found = {"scheduler": error}
        workers = await self.client.run(*asked, on_error="return")
        found |= {f"worker at {address}": answer for address, answer in workers.items()}
        remedy = f"Install Resample {__version__} on the scheduler and on every worker"
        for who, answer in found.items():
            if isinstance(answer, ImportError):
                raise _error(f"The Dask {who} cannot load Resample ({answer})", remedy)
            # Any other failure is a worker that has just died, whose tasks will go to the rest.
            if isinstance(answer, str) and answer != __version__:
                raise _error(f"The Dask {who} has Resample {answer}, and this computer has {__version__}", remedy)

    async def _count_threads(self) -> int:
        return sum((await self.client.nthreads()).values())

    async def _until_deserted(self) -> None:
        answered = time.monotonic()
        while time.monotonic() - answered < PATIENCE_SECONDS:
            await asyncio.sleep(PATIENCE_SECONDS / 10)
            with suppress(OSError):
                if await asyncio.wait_for(self._count_threads(), PATIENCE_SECONDS):
                    answered = time.monotonic()


@contextmanager
def connected(address: str | None) -> Iterator[Any]:
    """A client of the scheduler at `address`, or None if there is no address."""
    if not address:
        yield None
        return
    try:
        import distributed
    except ImportError:
        raise _error("A cluster needs Dask, which is not installed", 'Install the extra "dask"') from None
    try:
        client = distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise _error(
            f'No Dask scheduler answered at "{address}"', "Check the address, which looks like tcp://host:8786"
        ) from error
    except Exception as error:
        # The messages between client and scheduler change from one release to the next, and fail in any way.
        raise _error(
            f"The scheduler did not understand this computer's Dask {distributed.__version__} ({error})",
            "Install the same version of Dask and of Python there",
        ) from error
    try:
        yield client
    finally:
        with suppress(OSError):
            client.close(timeout=CONNECT_SECONDS)
