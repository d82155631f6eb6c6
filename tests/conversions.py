"""Functions for `convert_many`, in a module that a worker can import quickly."""

import os
import signal
import time


def count_or_crash(document):
    if document.source.endswith("paper.pdf"):
        os.kill(os.getpid(), signal.SIGSEGV)
    return document.page_count


def with_cpu_seconds(document):
    return document, time.process_time()
