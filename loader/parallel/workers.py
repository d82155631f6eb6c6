"""A session in a process of its own, which can hang, crash or run out of memory without harm to this one.

The standard pools will not do: they import the caller's script again, refuse to start from a daemonic
process, and lose every task when one worker dies.
"""

import faulthandler
import gc
import logging
import math
import os
import pickle
import signal
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import IO, NoReturn, TypeVar

from pincite.loader.model.errors import CrashError, LimitError, LoadError, PinciteError
from pincite.loader.parallel.session import Arguments, Job, Session

T = TypeVar("T")

_READY = b"pincite worker ready\n"
_TIMED_OUT = 1  # the status with which faulthandler's watchdog ends a process
_LONGEST_WAIT = 2e6  # seconds; Windows can time no more
_DEADLINE_SLACK = 0.01  # a deadline that moves by a smaller share stays, as each setting starts a thread
_PIPE_BYTES = 1 << 20


class Worker:
    """A `Session` in a child process, with the same `call`. One thread uses it; any may `interrupt` it."""

    job: Job

    def __init__(self, memory_bytes: int) -> None:
        self._process = _Fork(memory_bytes) if _can_fork() else _spawn(memory_bytes)
        assert self._process.stdin and self._process.stdout
        self._calls: IO[bytes] = self._process.stdin
        self._answers: IO[bytes] = self._process.stdout
        self.is_alive = True
        if sys.platform == "linux":
            import fcntl

            with suppress(OSError):  # each refill of the pipe waits for the interpreter's lock
                fcntl.fcntl(self._answers, fcntl.F_SETPIPE_SZ, _PIPE_BYTES)

    def has_started(self) -> bool:
        """Waits until the process is ready, or has died. Whatever Python prints as it starts is skipped."""
        return any(line.endswith(_READY) for line in self._answers)

    def call(self, method: Callable[[Session, *Arguments], T], *args: *Arguments) -> T:
        """Runs a method of `Session` in the process. If that dies, raises a `LoadError` that says why."""
        if args and isinstance(args[0], Job):
            self.job = args[0]._replace(data=b"")
        try:
            pickle.dump((method, args), self._calls)
            self._calls.flush()
            answer: T | PinciteError = pickle.load(self._answers)
        except (OSError, EOFError, pickle.UnpicklingError):
            raise self._cause_of_death() from None
        if isinstance(answer, LimitError | CrashError):
            self.close()  # its memory may be spent, or its engine in a bad state
        if isinstance(answer, PinciteError):
            raise answer
        return answer

    def interrupt(self) -> None:
        self._process.terminate()

    def close(self) -> int:
        """Lets the process end, and returns its exit status."""
        self.is_alive = False
        for pipe in (self._calls, self._answers):
            with suppress(OSError):
                pipe.close()
        return self._process.wait()

    def _cause_of_death(self) -> LoadError:
        status, limits = self.close(), self.job.options.limits
        if status == _TIMED_OUT:
            allowed = f"{limits.page_seconds:g} s a page or {limits.file_seconds:g} s a file"
            return LimitError(self.job.name, f"takes longer than the limit of {allowed}")
        how = signal.strsignal(-status) if status < 0 else f"status {status}"
        return CrashError(self.job.name, f"the process that was reading it died ({how})")


def _can_fork() -> bool:
    """A fork starts in milliseconds, but is safe only on Linux, and where no other thread may hold a lock."""
    return sys.platform == "linux" and len(list(Path("/proc/self/task").glob("*"))) == 1


def _spawn(memory_bytes: int) -> "subprocess.Popen[bytes]":
    if getattr(sys, "frozen", False) or not Path(sys.executable or "").name.lower().startswith("py"):
        raise OSError("this Python is built into another program")
    return subprocess.Popen(
        [sys.executable, "-P", "-c", f"from {__name__} import serve; serve({memory_bytes})"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))},
        # Ctrl-C is for the parent, which then stops its workers.
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )


class _Fork:
    """As much of `Popen` as a worker needs."""

    def __init__(self, memory_bytes: int) -> None:
        calls, answers = os.pipe(), os.pipe()
        self._status: int | None = None
        self._pid = os.fork()
        if not self._pid:
            try:
                os.setsid()
                gc.freeze()  # the parent's garbage must not be finalised twice
                signal.set_wakeup_fd(-1)
                signal.signal(signal.SIGTERM, signal.SIG_DFL)
                os.dup2(calls[0], 0)
                os.dup2(answers[1], 1)
                os.closerange(3, os.sysconf("SC_OPEN_MAX"))
                serve(memory_bytes)
            finally:
                os._exit(2)
        os.close(calls[0])
        os.close(answers[1])
        self.stdin, self.stdout = os.fdopen(calls[1], "wb"), os.fdopen(answers[0], "rb")

    def terminate(self) -> None:
        if self._status is None:
            with suppress(ProcessLookupError):
                os.kill(self._pid, signal.SIGTERM)

    def wait(self) -> int:
        if self._status is None:
            try:
                self._status = os.waitstatus_to_exitcode(os.waitpid(self._pid, 0)[1])
            except ChildProcessError:  # the program ignores SIGCHLD, or reaps children itself
                self._status = 0
        return self._status


def serve(memory_bytes: int) -> NoReturn:
    """The main loop of a worker process. It ends when the parent closes the pipes, or dies."""
    try:
        null_device = os.open(os.devnull, os.O_WRONLY)
        calls, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
        for stream in (1, 2):
            os.dup2(null_device, stream)
        os.environ["OPENBLAS_NUM_THREADS"] = "1"  # or NumPy would start a thread for each core in each worker
        logging.disable()
        faulthandler.disable()
        gc.freeze()
        _cap_memory(memory_bytes)
        watchdog = Watchdog(null_device)
        session = Session(watchdog.allow)
        answers.write(_READY)
        while True:
            answers.flush()
            method, args = pickle.load(calls)
            try:
                answer = session.call(method, *args)
            except PinciteError as error:
                answer = error.with_traceback(None)
            watchdog.close()
            pickle.dump(answer, answers)
    finally:
        os._exit(2)


class Watchdog:
    """Ends the process when time is up. It needs no interpreter lock, so it works while MuPDF is stuck."""

    def __init__(self, file: int) -> None:
        self._file = file
        self._deadline = -math.inf

    def allow(self, seconds: float) -> None:
        """Sets the deadline to `seconds` from now."""
        deadline = time.monotonic() + seconds
        if abs(deadline - self._deadline) >= _DEADLINE_SLACK * seconds:
            self._deadline = deadline
            faulthandler.dump_traceback_later(min(seconds, _LONGEST_WAIT), file=self._file, exit=True)

    def close(self) -> None:
        """Lifts the deadline until the next `allow`."""
        self._deadline = -math.inf
        faulthandler.cancel_dump_traceback_later()


def _cap_memory(memory_bytes: int) -> None:
    if sys.platform == "linux":
        import resource

        with suppress(OSError, ValueError):  # a lower cap is in force
            used = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
            resource.setrlimit(resource.RLIMIT_AS, (used + memory_bytes,) * 2)
        with suppress(OSError):  # if the system runs out first, it should end this process and no other
            Path("/proc/self/oom_score_adj").write_text("1000")
