from agents.events import EventData, Frozen


class GoalCheck(Frozen):
    command: str
    passed: bool


class GoalSet(EventData):
    """The run may end as `succeeded` only once these commands pass and a reviewer agrees, within so many rounds."""

    type = "goal_set"
    text: str
    checks: list[str]
    rounds: int


class GoalRound(EventData):
    """What one round found. The checks' output is in the tool results before it."""

    type = "goal_round"
    round: int
    rounds: int
    met: bool
    checks: list[GoalCheck]
    reviewer_agrees: bool
    findings: str
