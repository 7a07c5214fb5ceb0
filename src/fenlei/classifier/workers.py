"""Starting the processes that help to train, or joining those that torchrun or accelerate started.

The first process does all that a single one would. The others only wait for a job, and write nothing.
"""

import logging
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
from torch import distributed

from fenlei.errors import FenleiError, exit_on_error
from fenlei.training import team
from fenlei.training.devices import choose_device

# One machine's processes need no port that others can reach.
_LOOPBACK = dict.fromkeys(
    ("GLOO_SOCKET_IFNAME", "NCCL_SOCKET_IFNAME"), "lo0" if sys.platform == "darwin" else "lo"
)


def run_together(processes: int, device: str, work: Callable[..., Any], *arguments: Any, **own: Any) -> Any:
    """Call `work(*arguments)` in every process. Only this one gets `own` too, and its result is returned."""
    with _started(processes, device), team.on_a_job():
        try:
            team.from_leader((work, arguments))
            return work(*arguments, **own)
        except RuntimeError as error:
            if team.size() > 1 and _is_disconnection(error):
                raise FenleiError("another training process stopped. The same command resumes") from None
            raise


@contextmanager
def joining_launcher() -> Iterator[None]:
    """Under a launcher, only the first process enters this. The others serve it, and exit when it leaves."""
    if int(os.environ.get("WORLD_SIZE", 1)) == 1:
        yield
        return
    team.connect()
    if distributed.get_rank():
        _serve()
        raise SystemExit(0)
    try:
        yield
        with team.on_a_job():
            team.from_leader(None)
    finally:
        distributed.destroy_process_group()


@contextmanager
def _started(processes: int, device: str) -> Iterator[None]:
    if processes == 1 or team.is_connected():
        yield
        return
    target, threads, unchanged = choose_device(device), torch.get_num_threads(), set(os.environ)
    if target.type != "cpu" and (target.index is not None or processes > torch.cuda.device_count()):
        raise FenleiError(
            f"processes: {processes} need as many CUDA GPUs, and there are {torch.cuda.device_count()}. "
            "Choose among them with CUDA_VISIBLE_DEVICES, and leave device as auto"
        )
    share = max(threads // processes, 1)
    os.environ.update(_LOOPBACK | dict(os.environ))
    with tempfile.TemporaryDirectory() as folder:
        workers = [
            subprocess.Popen(
                [sys.executable, "-P", "-m", __name__, folder, str(processes)],
                env=os.environ | {"LOCAL_RANK": str(rank), "OMP_NUM_THREADS": str(share)},
                stdin=subprocess.DEVNULL,
                start_new_session=True,  # Ctrl-C is the leader's to handle
            )
            for rank in range(1, processes)
        ]
        try:
            # Connecting would wait a day for a worker that failed to start.
            while len(list(Path(folder).glob("*.ready"))) < len(workers):
                if any(worker.poll() is not None for worker in workers):
                    raise FenleiError("a training process failed to start")
                time.sleep(0.05)
            torch.set_num_threads(share)
            team.connect(init_method=Path(folder, "store").as_uri(), rank=0, world_size=processes)
            yield
        finally:
            for worker in workers:
                worker.kill()
                worker.wait()
            if team.is_connected():
                distributed.destroy_process_group()
            torch.set_num_threads(threads)
            for name in _LOOPBACK.keys() - unchanged:
                del os.environ[name]


def _is_disconnection(error: RuntimeError) -> bool:
    # gloo's errors have no class of their own.
    return isinstance(error, distributed.DistError) or "gloo" in str(error).lower()


def _serve() -> None:
    logging.getLogger("fenlei").setLevel(logging.ERROR)
    with team.on_a_job():
        try:
            job: Any = None
            while job := team.from_leader(job):
                work, arguments = job
                work(*arguments)
        except RuntimeError as error:
            if _is_disconnection(error):
                raise SystemExit(1) from None  # whoever stopped has said why
            raise
    distributed.destroy_process_group()


if __name__ == "__main__":
    meeting, count, number = Path(sys.argv[1]), int(sys.argv[2]), int(os.environ["LOCAL_RANK"])
    with exit_on_error():
        (meeting / f"{number}.ready").touch()
        team.connect(init_method=(meeting / "store").as_uri(), rank=number, world_size=count)
        _serve()
