import csv
import io
from collections import Counter, defaultdict
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agents.billing.gateway import table as tables
from agents.billing.gateway.columns import guess_mapping
from agents.billing.gateway.statement import Answers, read_statement
from agents.billing.gateway.values import read_amount, read_time
from tenants.problems import Problem

DAY = date(2026, 3, 1)
SHANGHAI = ZoneInfo("Asia/Shanghai")


def read(text, encoding="utf-8", **answers):
    table = tables.read_table(text if isinstance(text, bytes) else text.encode(), encoding)
    return read_statement(table, guess_mapping(table.headers), Answers(**answers))


def figures(text, **answers):
    return {key: +Counter(row) for key, row in read(text, **answers).figures.items()}


TOKENS = {"input_tokens": 200, "cache_read_tokens": 800, "output_tokens": 50}
COST = {"cost": Decimal("0.25")}
EXPORTS = {
    "OpenAI's usage": (
        "start_time,end_time,start_time_iso,num_model_requests,model,input_tokens,output_tokens,input_cached_tokens\n"
        "1772323200,1772409600,2026-03-01T00:00:00+00:00,2.0,m,1000.0,50.0,800.0\n"
        "1772409600,1772496000,2026-03-02T00:00:00+00:00,,,,,\n",
        {**TOKENS, "calls": 2},
    ),
    "OpenAI's costs": ("start_time,amount_value,amount_currency,line_item\n1772323200,0.2500000000000000,usd,m", COST),
    "Anthropic's usage": (
        "usage_date_utc,model_version,api_key,usage_input_tokens_no_cache,usage_input_tokens_cache_write_5m,"
        "usage_input_tokens_cache_write_1h,usage_input_tokens_cache_read,usage_output_tokens\n"
        '2026-03-01,m,"key, ci",200,30,4,800,50',
        {**TOKENS, "cache_write_tokens": 34},
    ),
    "Anthropic's costs": (
        "usage_date_utc,model,token_type,cost_usd,list_price_usd\n2026-03-01,m,input_no_cache,0.05,9\n"
        "2026-03-01,m,output,0.20,9",
        COST,
    ),
    "OpenRouter": (
        "generation_id,created_at,cost_total,cost_cache,tokens_prompt,tokens_completion,tokens_cached,model_permaslug\n"
        "gen-1,2026-03-01 03:46:57.713,0.2,-0.1,900,20,800,m\ngen-2,2026-03-01 23:59:59.999,0.05,,100,30,0,m",
        {**TOKENS, **COST, "calls": 2},
    ),
    "LiteLLM": (
        "Date,Team,Model,Spend ($),Requests,Successful Requests,Total Tokens,Prompt Tokens,Completion Tokens,"
        "Cache Read Input Tokens,Cache Creation Input Tokens\n2026-03-01,-,m,0.2500,3,2,1084,1034,50,800,34",
        {**TOKENS, **COST, "calls": 2, "cache_write_tokens": 34},
    ),
    "DeepSeek's amounts": (
        "user_id,start_time_iso,model,type,price,amount\n"
        + "".join(
            f"u,2026-03-01T00:00:00+08:00,m,{rest}\n"
            for rest in ("input_cache_hit_tokens,2e-7,800", "input_cache_miss_tokens,2e-6,200", "output_tokens,3e-6,50")
        )
        + "u,2026-03-01T00:00:00+08:00,m,request_count,,2",
        {**TOKENS, "calls": 2},
    ),
    "DeepSeek's costs": ("utc_date,model,wallet_type,cost,currency\n2026-03-01,m,Paid,-0.25,USD", COST),
}


@pytest.mark.parametrize(("text", "expected"), EXPORTS.values(), ids=EXPORTS)
def test_a_vendors_export_is_read_without_a_question(text, expected):
    assert figures(text) == {(DAY, "m"): expected}


@pytest.mark.parametrize(
    "text",
    [
        *("2026/3/1 9:05", "2026年3月1日 09:05", "01.03.2026 09:05:00", "1/3/26 9:05 AM", "Mar 1, 2026, 9:05 AM"),
        *("1-Mar-26 09:05", "46082.378472", "20260301T0905", "1772355900000", "2026-03-01 17:05 GMT+8"),
        *("Sun, 01 Mar 2026 09:05:00 GMT", "2026-03-01 09:05:00 UTC", "２０２６-０３-０１ 09:05"),
    ],
)
def test_times_are_read_as_they_are_written(text):
    moment = read_time(text, "dmy")
    assert moment.replace(tzinfo=moment.tzinfo or UTC) == datetime(2026, 3, 1, 9, 5, tzinfo=UTC)


@pytest.mark.parametrize(
    "text", ["March 2026", "5", "2026-13-01 9:05", "1.77E+09", "2026-03-01 09:05 CST", "0001-01-01"]
)
def test_no_date_is_made_up(text):
    with pytest.raises(ValueError, match=r"date|rounded"):
        read_time(text, "dmy")


def test_amounts_are_read_as_they_are_written():
    points = ["$1,234.50", "US$ 1234.5", "1'234.50", "1.2345E+03", '="1234.5"', "１２３４.５"]
    commas = ["1.234,50 €", "1\u202f234,5", "1,2345E3"]
    assert {read_amount(text, "point") for text in points} == {Decimal("1234.5")}
    assert {read_amount(text, "comma") for text in commas} == {Decimal("1234.5")}
    assert {read_amount(text, "point") for text in ("(0.50)", "-$.5", "$-0.5", "−5e-1")} == {Decimal("-0.5")}


@pytest.mark.parametrize(
    ("text", "code", "where", "answer", "expected"),
    [
        ("date;cost\n01/03/2026;0.25", "ambiguous_date", "Row 2, column date", {"date_order": "dmy"}, COST),
        ("date;cost\n2026-03-01;1,250", "ambiguous_number", "1250 or 1.250", {"decimal_mark": "comma"}, {"cost": 1.25}),
        ("date,cost (€)\n2026-03-01,0.2", "rate_needed", "in EUR", {"usd_rate": Decimal("1.25")}, COST),
        (
            "date,input_tokens,cached_tokens,output\n2026-03-01,1000,800,50",
            *("ambiguous_input", "input_tokens", {"input_includes_cache": True}, TOKENS),
        ),
        (
            "time,cost\n2026-03-01T01:00+01:00,0.2\n2026-03-01T01:00Z,0.05",
            *("zone_needed", "offsets", {"time_zone": UTC}, COST),
        ),
    ],
)
def test_what_the_file_leaves_open_is_asked(text, code, where, answer, expected):
    with pytest.raises(Problem, match=where) as asked:
        read(text)
    assert asked.value.code == code
    assert figures(text, **answer) == {(DAY, ""): expected}


def test_one_plain_cell_settles_the_convention_for_all():
    text = "date;output;cost\n03/01/2026;1.500;1,250\n03/13/2026;0;0"
    assert figures(text)[DAY, ""] == {"output_tokens": 1500, "cost": 1.25}


def test_a_figure_that_is_not_known_is_not_silently_nothing():
    assert read("date,output,cost\n2026-03-01,1,\n2026-03-01,1,#N/A\n2026-03-01,NaN,NaN").incomplete == [3, 4]


def test_times_move_to_the_chosen_zone_but_whole_days_cannot():
    assert list(figures("time,cost\n2026-02-28T16:00:01Z,1", time_zone=SHANGHAI)) == [(DAY, "")]
    for text in ("time,cost\n1772323200,1", "usage_date_utc,cost\n2026-03-01,1"):
        with pytest.raises(Problem, match="not midnight in Asia/Shanghai"):
            read(text, time_zone=SHANGHAI)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("date,cost\n2026-03-01,1\n\n2026-03-02,lots", "Row 4, column cost: 'lots' is not a number"),
        ("date,output\n2026-03-01,2.5", "Row 2, column output: '2.5' is not a whole number"),
        ("date;cost\n2026-03-01;0.5\n2026-03-02;0,5", "Row 3, column cost: '0,5' is not a number with a decimal point"),
        ("date,model,cost\n,m,1", "Row 2, column date: '' is not a date"),
        ("date,cost\n2026-03-01,0,25", "Row 2: It has 3 cells"),
        ('date,cost,note\n2026-03-01,1,"open\n2026-03-02,1,x', "Row 2 is not CSV"),
        ("date,type,price,amount\n2026-03-01,searches,1,1", "Row 2, column type: 'searches' is not a kind"),
        ("date,cost\n2026-03-01,1e99", "too large"),
        ("date,model,cost\n2026-03-01,通义,1".encode("gbk"), "Row 2 is not utf-8. Choose the encoding"),
        ("date,cost\n".encode("utf-16-le"), "not text in utf-8"),
        (b"PK\x03\x04", "workbook"),
        ("Datum;Kosten\n2026-03-01;1", "which column holds the time.*Datum, Kosten"),
        ("date,cost\n", "no rows"),
        ("\n \n", "no header"),
        ("date,cost" + ",x" * 200, "200 columns"),
        ("date,cost" + "\n" * 200_002, "200,000 rows"),
    ],
    ids=lambda value: ascii(value)[:40],
)
def test_a_bad_file_is_told_where_and_why(text, cause):
    with pytest.raises(Problem, match=cause):
        read(text)


TIME_FORMS = {
    "%Y-%m-%d %H:%M:%S": None,
    "%Y-%m-%dT%H:%M:%S%z": None,
    "%d.%m.%Y %H:%M": "dmy",
    "%m/%d/%y %I:%M %p": "mdy",
    "%d %b %Y": None,
    "%Y/%m/%d": None,
}
calls = st.tuples(
    st.integers(0, 60 * 24 * 40).map(
        lambda minutes: datetime(2026, 2, 1, tzinfo=SHANGHAI) + timedelta(minutes=minutes)
    ),
    st.sampled_from(["gpt-5", 'a "b"; c, d', "café"]),
    st.integers(0, 10**8),
    st.integers(0, 10**8),
    st.decimals(0, 10**4, places=3) | st.decimals(0, 1, places=8),
)


@settings(max_examples=150)
@given(
    st.lists(calls, min_size=1, max_size=5),
    st.sampled_from(list(TIME_FORMS)),
    st.sampled_from(["{:f}", "{:,f}", "${:,f}", "{:E}"]),
    st.sampled_from(["point", "comma"]),
    st.sampled_from(",;\t"),
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.sampled_from(list(tables.ENCODINGS)),
    st.sets(st.sampled_from(["sep", "title", "blank", "total", "quoted", "cached within"])),
    st.permutations(range(6)),
)
def test_however_it_is_saved_a_file_is_read_right_or_a_question_is_asked(
    rows, time_form, money_form, mark, delimiter, line_end, encoding, habits, order
):
    def number(form, value):
        return form.format(Decimal(value)).translate(str.maketrans(".,", ",." if mark == "comma" else ".,"))

    lines, expected = [["Date", "Model", "Input Tokens", "Cached Tokens", "Cost", "Note"]], defaultdict(Counter)
    for at, model, fresh, cached, cost in rows:
        counts = [number("{:,f}", count) for count in (fresh + cached * ("cached within" in habits), cached)]
        lines += [[at.strftime(time_form), model, *counts, number(money_form, cost), "two\nlines"]]
        lines += [[""] * 6] * ("blank" in habits)
        expected[at.date(), model] += {"input_tokens": fresh, "cache_read_tokens": cached, "cost": cost}
    lines += [["Total", "", "1", "1", "1", ""]] * ("total" in habits)
    file = io.StringIO(newline="")
    file.write(f"sep={delimiter}{line_end}" * ("sep" in habits) + f"Usage, by day{line_end}" * ("title" in habits))
    quoting = csv.QUOTE_ALL if "quoted" in habits or line_end == "\r" else csv.QUOTE_MINIMAL
    writer = csv.writer(file, delimiter=delimiter, lineterminator=line_end, quoting=quoting)
    writer.writerows([line[place] for place in order] for line in lines)

    data, answers = file.getvalue().encode(tables.ENCODINGS[encoding]), {}
    truth = {
        "ambiguous_date": {"date_order": TIME_FORMS[time_form]},
        "ambiguous_number": {"decimal_mark": mark},
        "ambiguous_input": {"input_includes_cache": "cached within" in habits},
    }
    while True:
        try:
            found = figures(data, encoding=encoding, **answers)
            break
        except Problem as question:
            answers |= truth.pop(question.code)
    assert found == expected
