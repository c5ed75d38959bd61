"""Logs of the usual services: why a reply ended, the parts of a message, and batches."""

import json

import pytest

from arith_zoo.files.problems import Reading, read_problems


@pytest.fixture
def saved(tmp_path):
    def save(rows, name="file"):
        (tmp_path / name).write_text("".join(f"{json.dumps(row)}\n" for row in rows))
        return tmp_path / name

    return save


def two_choices(first, second):
    return {"choices": [{"text": "9", "finish_reason": reason} for reason in (first, second)]}


@pytest.mark.parametrize(
    ("ended", "stopped", "column"),
    [
        ({"reply": "9", "finish_reason": "stop"}, {"reply": "9", "finish_reason": "length"}, "reply"),
        ({"reply": "9"}, {"reply": "9", "finish_reason": None, "Stop Reason": "max_tokens"}, "reply"),
        ({"reply": "9"}, {"reply": "9", "meta": {"finishReason": "MAX_TOKENS"}}, "reply"),
        ({"r": {"text": "9"}}, {"r": {"text": "9", "incomplete_details": {"reason": "max_output_tokens"}}}, "r.text"),
        (two_choices("stop", "length"), two_choices("length", "stop"), "choices.0.text"),
        (two_choices("length", "stop"), two_choices("stop", "length"), "choices.1.text"),
        ({"new": "9", "old_finish_reason": "length"}, {"new": "9", "new_finish_reason": "length"}, "new"),
    ],
)
def test_a_reply_that_reached_the_token_limit_is_marked(saved, ended, stopped, column):
    path = saved([{"prompt": "4+5", **row} for row in (ended, stopped)])
    assert read_problems(path, Reading({"prediction": column}), as_predictions=True).cut_off == {1}
