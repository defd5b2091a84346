"""The report as one page, which loads nothing and runs no script."""

from collections.abc import Iterable
from html import escape
from pathlib import Path

from countersign.evaluation.results import Check
from countersign.evaluation.scores import HEADS, LEGEND, Report, Score, dollars

LONGEST_PATCH = 20_000
_TERMS = {
    "version": "version {}",
    "steps": "{:,} steps",
    "seconds": "{:,g} s",
    "max_output_tokens": "{:,} tokens a reply",
    "context_window": "a window of {:,}",
    "reasoning_effort": "effort {}",
    "shell": "with a shell",
}


class Html(str):
    """Markup. Any other text is escaped."""


def _tag(name: str, *inside: str | Iterable[str], **attributes: str) -> Html:
    parts = (part for each in inside for part in ([each] if isinstance(each, str) else each))
    given = "".join(f' {key.strip("_").replace("_", "-")}="{escape(value)}"' for key, value in attributes.items())
    return Html(
        f"<{name}{given}>{''.join(part if isinstance(part, Html) else escape(part) for part in parts)}</{name}>"
    )


def _name(score: Score) -> Html:
    about = {"gold": "the true patch", "empty": "no patch"}.get(score.entrant.agent, score.entrant.model)
    return _tag("th", score.entrant.agent, _tag("small", about), scope="row")


def _bar(score: Score) -> Html:
    if not score.interval:
        return _tag("div", class_="bar")
    low, high = score.interval
    span = _tag("span", style=f"left:{low:.1%};width:{high - low:.1%}")
    return _tag("div", span, _tag("i", style=f"left:{score.passed / score.counted:.1%}"), class_="bar")


def _row(score: Score) -> Html:
    _, _, passed, rate, interval, *rest = score.cells
    figures = [*zip(HEADS[5:], rest, strict=True), ("Not counted", score.not_counted or "none")]
    words = _tag("div", _tag("b", rate), _tag("span", f"{passed}, interval {interval}" if score.counted else passed))
    cells = (_tag("td", text, data_label=head) for head, text in figures)
    return _tag("tr", _name(score), _tag("td", words, _bar(score), class_="rate"), cells)


def _cell(score: Score, check: Check) -> Html:
    word, attempt = score.standings[check.instance_id], score.attempts.get(check.instance_id)
    label = f"{score.entrant.agent} {score.entrant.model}"
    if word == "broken" or not attempt or not (attempt.detail or score.entrant.model):
        return _tag("td", _tag("span", word, class_=word), data_label=label)
    lines = [attempt.detail]
    if score.entrant.model:
        cost = "" if attempt.cost is None else f", {dollars(attempt.cost)}"
        lines.append(f"Ended as {attempt.ending}. Steps: {attempt.steps}, in {attempt.seconds:,.1f} s{cost}.")
    if attempt.tries > 1:
        lines.append(f"This was try {attempt.tries:,}. Each earlier one ended in an error.")
    if len(attempt.patch) > LONGEST_PATCH:
        whole = f"agents/{score.entrant.name}/tasks/{check.instance_id}/attempt.json"
        lines.append(f"The patch is cut at {LONGEST_PATCH:,} of {len(attempt.patch):,} characters. All is in {whole}.")
    shown = attempt.patch[:LONGEST_PATCH]
    patch = _tag("pre", shown, tabindex="0") if shown else _tag("p", "It changed nothing.")
    told = _tag("details", _tag("summary", word, class_=word), (_tag("p", line) for line in lines if line), patch)
    return _tag("td", told, data_label=label)


def _table(heads: Iterable[str | list[str]], rows: Iterable[Html], kind: str) -> Html:
    head = _tag("thead", _tag("tr", (_tag("th", each, scope="col") for each in heads)))
    return _tag("div", _tag("table", head, _tag("tbody", rows), class_=kind), class_="card", tabindex="0")


def _terms(score: Score) -> Html:
    said = (words.format(value) for name, words in _TERMS.items() if (value := score.entrant.terms.get(name)))
    return _tag("li", _tag("b", f"{score.entrant.agent} on {score.entrant.model}"), f": {', '.join(said)}")


def draw(report: Report) -> str:
    scores, checks = report.scores, report.checks.values()
    sound = sum(each.status == "sound" for each in checks)
    body = [
        _tag("h1", "Evaluation"),
        _tag("p", f"Tasks: {len(checks):,}. On {sound:,} of them the true patch passes here and an empty one fails."),
        _table(["Agent", "Pass rate, with its 95% interval", *HEADS[5:], "Not counted"], map(_row, scores), "scores"),
        _tag("p", LEGEND, " ", _tag("b", report.spending)),
        _tag("ul", (_terms(each) for each in scores if each.entrant.model)),
    ]
    if report.set_aside:
        listed = (_tag("li", _tag("code", it.instance_id), f" is {it.status}. {it.detail}") for it in report.set_aside)
        body += [_tag("h2", "Tasks that are not counted"), _tag("ul", listed)]
    heads = ([each.entrant.agent, _tag("small", each.entrant.model)] for each in scores)
    rows = (
        _tag("tr", _tag("th", _tag("code", check.instance_id), scope="row"), (_cell(each, check) for each in scores))
        for check in checks
    )
    body += [_tag("h2", "By task"), _table(["Task", *heads], rows, "tasks")]
    return f"""<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>Evaluation · Countersign</title>
<style>{Path(__file__).with_suffix(".css").read_text()}</style>
{_tag("main", body)}
</html>
"""
