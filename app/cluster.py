"""Where independent pieces of work run: here, or on a Dask cluster."""

from collections.abc import Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import contextmanager

from halfwise.core.errors import InvalidInput, Unavailable

CONNECT_SECONDS = 10


@contextmanager
def executor(cluster: str | None = None, *, threads: int = 1) -> Iterator[Executor]:
    """Local threads, or the workers of the Dask scheduler at the address `cluster`.

    Submit module-level functions with picklable arguments. The workers need the same version of Halfwise.
    """
    if cluster is None:
        local = ThreadPoolExecutor(threads)
        try:
            yield local
        finally:
            local.shutdown(cancel_futures=True)
        return
    try:
        from distributed import Client
    except ImportError as error:
        raise InvalidInput("--cluster needs Dask. Install Halfwise with the extra `cluster`.") from error
    try:
        client = Client(cluster, timeout=CONNECT_SECONDS, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        raise Unavailable(f"No Dask scheduler answers at {cluster}: {error}") from error
    with client:
        yield client.get_executor(pure=False)  # type: ignore[no-untyped-call]
