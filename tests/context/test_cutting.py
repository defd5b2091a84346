"""Properties of the plain functions behind compaction."""

from hypothesis import given, settings
from hypothesis import strategies as st

from agents.engine import compaction
from agents.engine.messages import Answer, Text, ToolCall, ToolResult
from agents.engine.weights import share_out, shorten, weigh, weigh_text

quick = settings(max_examples=60)
texts = st.builds(lambda a, n, b, m: a * n + b * m + a * n, *[st.sampled_from("a汉😀"), st.integers(0, 900)] * 2)


@st.composite
def histories(draw):
    messages = [Text("user", draw(texts))]
    for turn in range(draw(st.integers(0, 5))):
        made = tuple(ToolCall(f"{turn}.{n}", "read_file", "{}") for n in range(draw(st.integers(0, 3))))
        messages.append(Answer(draw(texts), made, reasoning="Hm.", origin="model"))
        messages += [ToolResult(each.id, draw(texts), True) for each in made]
        messages += [Text("user", text) for text in draw(st.lists(texts, max_size=1))]
    return messages


@quick
@given(texts, st.integers(3, 2000))
def test_a_shortened_text_fits_and_one_that_fits_is_untouched(text, most):
    assert weigh_text(short := shorten(text, most)) <= most
    assert (short == text) == (weigh_text(text) <= most)


@quick
@given(st.lists(texts, max_size=12), st.integers(30, 4000))
def test_shared_room_is_never_exceeded(all, most):
    assert sum(map(weigh_text, share_out(all, most, 30))) <= most


@quick
@given(histories(), st.integers(0, 5000), st.integers(0, 5000))
def test_a_cut_keeps_whole_turns_within_its_room_and_no_reasoning(messages, most, most_for_last):
    kept = compaction.cut(messages, most, most_for_last).kept(messages)
    called = [call.id for each in kept if isinstance(each, Answer) for call in each.calls]
    assert called == [each.call_id for each in kept if isinstance(each, ToolResult)]
    assert not [each for each in kept if isinstance(each, Answer) and each.origin]
    if messages[-1].role == "user":
        assert kept[-1] == messages[-1]
    assert len(kept) <= 1 or sum(map(weigh, kept)) <= max(most, most_for_last)


@quick
@given(histories(), texts, st.integers(1000, 8000))
def test_the_request_for_a_summary_fits(messages, notes, most):
    assert sum(map(weigh, compaction.ask_for_summary(notes, messages, notes, most, 500))) <= most * 1.05 + 50


@quick
@given(st.lists(st.tuples(st.sampled_from(["prompt", "steer", "review"]), texts), max_size=8), st.integers(500, 20_000))
def test_peoples_words_are_shortened_only_when_they_cannot_fit(said, most):
    ledger = compaction.write_ledger(said, [], [], most)
    if sum(weigh_text(text) for _, text in said) <= most:
        assert all(text in ledger for _, text in said)
    assert weigh_text(ledger) <= most + 20 + 8 * len(said)
