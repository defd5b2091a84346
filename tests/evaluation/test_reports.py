"""`countersign eval report`."""

from decimal import Decimal

import pytest

from agents.engine.messages import Usage
from countersign.evaluation.results import Attempt, Check, Entrant, Results
from countersign.evaluation.scores import wilson

HOSTILE = '<script>alert("x")</script>\x1b[2J'


@pytest.mark.parametrize(
    ("passed", "counted", "interval"), [(81, 263, (0.2553, 0.3662)), (0, 20, (0, 0.1611)), (29, 29, (0.8830, 1))]
)
def test_the_interval_is_wilsons(passed, counted, interval):
    assert wilson(passed, counted) == pytest.approx(interval, abs=5e-5)


def test_only_grades_of_sound_tasks_as_they_now_are_count_and_text_stays_text(shop):
    results, entrant = Results(shop.results), Entrant(agent="pi", model=HOSTILE, terms={"steps": 9})
    attempts = {
        "a": {"status": "passed", "seconds": 2, "patch": HOSTILE.ljust(20_001)},
        "b": {"status": "failed", "seconds": 4, "detail": HOSTILE, "estimated": True},
        "broken": {"status": "passed"},
        "changed": {"status": "passed", "graded_for": "earlier"},
        "lost": {"status": "error"},
    }
    with results.writing():
        results.enter(entrant)
        for id, fields in attempts.items():
            both = {"instance_id": id, "question": "q"}
            results.save_check(Check(**both, fingerprint="f", status=id if id == "broken" else "sound", detail=HOSTILE))
            spent = {"graded_for": "f", "usage": Usage(600, 400, 0, 50), "cost": Decimal("0.75")}
            results.save_attempt(entrant, Attempt(**both, **spent | fields), {})

    (shop.results / "spent").write_text("\n4\n-0.25")

    shown = shop.command("report", shop.results).stdout

    row = "pi 1/2 50.0% 9.5%-90.5% 3.0 s ~1,000 ~400 ~50 ~$0.7500 1 broken, 1 error, 1 unfinished"
    assert (row in " ".join(shown.split()), "broken is broken." in shown, "\x1b" in shown) == (True, True, False)
    page = (shop.results / "report.html").read_text()
    assert ("<script" in page, "&lt;script&gt;" in page, "1/2, interval 9.5%-90.5%" in page) == (False, True, True)
    assert ("Spent in all: $3.75." in shown, "Spent in all: $3.75." in page) == (True, True)
    assert page.count("The patch is cut at 20,000 of 20,001 characters.") == 1
    assert "holds no evaluation" in shop.command("report", shop.folder, expect=2).stderr
