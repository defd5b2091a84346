"""The parts that a process can play. `countersign up` plays them all."""

import gc
import logging
import os
import signal
import socket
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NoReturn, cast

from django.conf import settings
from django.core.management import call_command
from django.db import Error, connection

from agents.attachments.keeping import expire_unsent
from agents.endpoints.warming import warm_up
from agents.erasing.retention import expire_all
from agents.knowledge.indexing import refresh_indexes
from agents.live import bus
from agents.tasks import wake_interrupted
from agents.triggers import arrivals
from agents.triggers.automations import tasks as automations
from agents.webhooks import delivering
from audit import rule_set
from changes.git.eviction import disk_used, evict_mirrors
from changes.search.purging import forget_erased
from countersign import keeper, memory
from countersign.celery import app
from countersign.monitoring.logs import capture_stray_output
from countersign.web.server import WebServer
from sandbox import reports
from sandbox.eviction import evict_sandbox_caches
from tenants.budgets.ledger import settle_orphans
from tenants.idempotency import forget_old_keys
from tenants.outages import release_connection
from tenants.proving import checkpoints, verifying
from tenants.queue import leases, working
from tenants.throttling import forget_old_tallies

USUAL_YOUNG_OBJECTS = 2000  # it is higher while loading, but ended runs' garbage must not linger
logger = logging.getLogger(__name__)


class Process:
    def __init__(self, listener: socket.socket | None = None, *, works: bool = False, schedules: bool = False) -> None:
        self._ready = threading.Event()
        self._web = WebServer(listener, self._ready.set) if listener else None
        self._works, self._schedules = works, schedules
        self._vital: list[threading.Thread] = []

    def start(self) -> None:
        rule_set.load()
        if self._works:
            self._start_worker()
        _every(60, trim_caches)
        _every(60, forget_erased)
        if self._works or self._web:
            _every(60, refresh_indexes)
        if self._schedules:
            _every(3600, lambda: call_command("clearsessions"))
            _every(3600, forget_old_tallies)
            _every(settings.CHECKPOINT_SECONDS, checkpoints.sign_all)
            _every(600, verifying.start_due)
            _every(3600, expire_all)
            _every(3600, expire_unsent)
            for forget in (arrivals.forget_old, delivering.forget_old, forget_old_keys):
                _every(3600, forget)
            _every(5, automations.tick)
        if self._works or self._schedules:  # it may wait for a lock, which the keeper must not
            _every(2, settle_orphans)
        # Workers sweep too, so that a run's recovery waits on no single process.
        chores = [working.ring_for_waiting, wake_interrupted] if self._works else []
        keeper.start(chores, sweeps=self._works or self._schedules)
        connection.close()
        if self._web:
            self._vital.append(self._web.start())
            self._ready.wait()

    def _start_worker(self) -> None:
        app.loader.import_default_modules()
        bus.workers.join()
        reports.report()  # before it says that it is running
        _every(reports.REPORT_SECONDS, reports.report)
        worker = cast(Any, app).WorkController(without_heartbeat=True, without_mingle=True, without_gossip=True)
        self._vital.append(threading.Thread(target=worker.start, name="celery", daemon=True))
        self._vital[-1].start()
        if not settings.IS_CLUSTER:
            leases.sweep(everything=True)

    def serve(self, on_ready: Callable[[], None]) -> NoReturn:
        """Until SIGTERM or SIGINT. A second signal ends it at once, which loses nothing either."""
        stopping = threading.Event()

        def stop(*_: object) -> None:
            if stopping.is_set():
                os._exit(1)
            stopping.set()

        for number in (signal.SIGTERM, signal.SIGINT):
            signal.signal(number, stop)
        capture_stray_output()
        memory.share_one_heap()
        self.start()
        gc.freeze()  # or each full collection would stall every thread to walk the loaded modules
        gc.set_threshold(USUAL_YOUNG_OBJECTS)
        _every(60, memory.give_back)
        on_ready()
        if self._works:
            threading.Thread(target=warm_up, name="warming", daemon=True).start()
        while not stopping.wait(1):
            if dead := [thread.name for thread in self._vital if not thread.is_alive()]:
                logger.critical("The %s thread has ended, so this process must be started again.", dead[0])
                os._exit(1)
        logger.warning("Stopping, once the steps and requests in hand are done.")
        # On a thread, since handing over needs the database, and that may be away.
        draining = threading.Thread(target=self._drain, daemon=True)
        draining.start()
        draining.join(settings.DRAIN_SECONDS + 1.5)
        sys.stdout.flush()
        os._exit(0)  # a worker thread may be deep in a step. Its sandbox dies with it.

    def _drain(self) -> None:
        deadline = time.monotonic() + settings.DRAIN_SECONDS
        if self._web:
            self._web.stop_listening()
        if self._works:
            with suppress(Error):  # then the leases lapse instead
                working.drain(settings.DRAIN_SECONDS)
        if self._web:
            self._web.finish_requests(deadline)


def trim_caches() -> None:
    """The sandbox's caches get what the mirrors leave, and at least half. Mirrors give way to the rest."""
    cap = settings.CACHE_BYTES
    used = evict_sandbox_caches(max(cap - disk_used(settings.DATA_DIR / "mirrors"), cap // 2))
    evict_mirrors(max(cap - used, 0))


def _every(seconds: float, chore: Callable[[], object]) -> None:
    def repeat() -> None:
        while True:
            try:
                chore()
            except Exception:
                logger.exception("A chore failed")
            release_connection()
            time.sleep(seconds)

    threading.Thread(target=repeat, name="chores", daemon=True).start()
