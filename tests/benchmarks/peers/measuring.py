"""One round of one contender. Every contender goes through the same steps, so a row means the same for each."""

import statistics
import threading
import time
from contextlib import ExitStack, closing

from tests.benchmarks.peers import work
from tests.benchmarks.peers.driving import megabytes, processor_seconds, settle
from tests.benchmarks.peers.model import PATIENCE, Refused

SAMPLES = 5


def prepare(contender):
    """A first start, which is not timed: it makes the data, and fills the caches of compiled code."""
    try:
        contender.start()
        contender.set_up()
        settle(contender, pause=0.5, most=120)
    finally:
        contender.end()


def one_round(contender, model, rows):
    """Figures by name, from a new start."""
    try:
        started = time.perf_counter()
        contender.start()
        figures = {"start": time.perf_counter() - started}
        figures["cold"] = _run(contender, model, work.WARMING)[0]
        settle(contender, pause=0.3)
        if rows & {"memory", "crowd"}:  # first, while there is no freed memory to use again
            figures |= _crowd(contender, model, timed="crowd" in rows)
        if rows & {"early", "late"}:
            figures |= _long(contender, model, work.LONG if "late" in rows else work.LONG[:50])
        if rows & {"prompt", "stop"}:
            figures |= _prompts_and_stops(contender, model)
        return figures
    finally:
        contender.end()


def _prompt(session, script):
    """Milliseconds to the last byte of the first request."""
    sent = time.perf_counter()
    session.prompt(script.prompt)
    if not script.asked.wait(PATIENCE):
        raise Refused("It never called the model.")
    return (script.asked_at[0] - sent) * 1000


def _run(contender, model, paths):
    script = model.script(paths, contender.read_call)
    with closing(contender.open()) as session:
        first = _prompt(session, script)
        session.wait()
    script.check()
    return first, script.gaps()


def _long(contender, model, paths):
    settle(contender)
    _, gaps = _run(contender, model, paths)
    return {"gaps": gaps, "early": statistics.median(gaps[:50]), "late": statistics.median(gaps[-20:])}


def _crowd(contender, model, timed):
    """The sessions come one by one, and wait for their first reply. Then the model answers them all."""
    gate, sessions, sizes = threading.Event(), [], []
    scripts = [model.script(paths if timed else (), contender.read_call, gate=gate) for paths in work.CROWDED]
    with ExitStack() as stack:
        for script in scripts:
            sessions.append(stack.enter_context(closing(contender.open())))
            stack.callback(gate.set)
            _prompt(sessions[-1], script)
            if len(sessions) % 4 == 0:
                settle(contender)
                sizes.append((len(sessions), megabytes(contender)))
        used, own, started = processor_seconds(contender), time.process_time(), time.perf_counter()
        gate.set()
        for session in sessions:
            session.wait()
        own, used = time.process_time() - own, processor_seconds(contender) - used
    for script in scripts:
        script.check()
    figures = {"memory": statistics.linear_regression(*zip(*sizes, strict=True)).slope, "whole": sizes[-1][1]}
    if timed:
        turns, seconds = work.CROWD * work.CROWD_TURNS, max(script.asked_at[-1] for script in scripts) - started
        figures |= {"crowd": turns / seconds, "processor": used / turns * 1000, "own": own / turns * 1000}
    return figures


def _prompts_and_stops(contender, model):
    samples = {"prompt": [], "stop": [], "prompt again": [], "stop again": []}
    for _ in range(SAMPLES):
        with closing(contender.open()) as session:
            for suffix in ("", " again"):
                script = model.script(endless=True)
                settle(contender)
                samples["prompt" + suffix].append(_prompt(session, script))
                settle(contender)
                samples["stop" + suffix].append(_stop(session, script))
                session.wait()
    return {name: statistics.median(values) for name, values in samples.items()}


def _stop(session, script):
    if script.hung_up.is_set():
        raise Refused("It hung up on the model before it was stopped.")
    sent = time.perf_counter()
    session.stop()
    if not script.hung_up.wait(60):
        raise Refused("It never hung up on the model.")
    return (script.hung_up_at - sent) * 1000
