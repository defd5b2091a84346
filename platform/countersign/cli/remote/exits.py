"""Exit codes. Scripts are written against them, so none changes its meaning."""

from enum import IntEnum

from countersign.client import ApiError, ClientError, Forbidden, Misconfigured, Run, ServerError, Unauthenticated

_LIMITS = ("budget_exceeded", "model_unpriced", "step_limit", "token_limit", "time_limit")


class Exit(IntEnum):
    SUCCEEDED = 0
    FAILED = 1
    USAGE = 2
    UNREACHABLE = 3
    NOT_ALLOWED = 4
    REFUSED = 5
    STOPPED = 6
    LIMIT = 7
    GOAL_NOT_MET = 8
    TIMEOUT = 124  # as timeout(1) has it
    INTERRUPTED = 130  # as a shell has SIGINT
    PIPE_CLOSED = 141  # SIGPIPE
    TERMINATED = 143  # and SIGTERM


class BadInput(ClientError):
    """The command line, or a file that it names."""

    code = "bad_input"


class Interruption(ClientError):
    def __init__(self, exit: Exit, detail: str) -> None:
        super().__init__(detail)
        self.exit, self.code = exit, exit.name.lower()


def exit_for_run(run: Run) -> Exit:
    if run.status != "failed":
        return Exit.SUCCEEDED if run.status == "succeeded" else Exit.STOPPED
    code = run.error and run.error.code
    return Exit.LIMIT if code in _LIMITS else Exit.GOAL_NOT_MET if code == "goal_not_met" else Exit.FAILED


def exit_for_error(error: ClientError) -> Exit:
    match error:
        case Interruption():
            return error.exit
        case Misconfigured() | BadInput():
            return Exit.USAGE
        case ApiError() if error.code.startswith("http_"):  # a proxy or another site answered
            return Exit.UNREACHABLE
        case Unauthenticated() | Forbidden():
            return Exit.NOT_ALLOWED
        case ApiError() if not isinstance(error, ServerError):
            return Exit.LIMIT if error.code in _LIMITS else Exit.REFUSED
    return Exit.UNREACHABLE
