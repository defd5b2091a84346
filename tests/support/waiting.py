import time


def wait_for(condition, what="the condition", seconds=60, pause=0.02):
    """Returns the condition's first true value. Asking slows down, since it competes with what is waited for."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"Gave up waiting for {what}."
        time.sleep(pause)
        pause = max(pause, min(pause * 1.4, 0.25))
    return value


def wait_for_job(condition, what="the job"):
    """No job ends at once, and each request to ask after it costs about as much as one of its steps."""
    time.sleep(0.08)
    return wait_for(condition, what, pause=0.06)
