"""Logs of the usual services: why a reply ended, the parts of a message, and batches."""

import json
import re

import pyarrow
import pyarrow.parquet
import pytest

import arith_zoo
from arith_zoo.evaluation.problem_files.problems import Reading, read_problems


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


def said(text):
    return {"type": "text", "text": text}


THOUGHT = {"type": "thinking", "thinking": "Perhaps 8.", "signature": "s"}
REASONING = {"type": "reasoning", "text": "Perhaps 8.", "summary": [{"type": "summary_text", "text": "8"}]}
ASKED = {"role": "user", "content": [said("4+5")]}


def chat(*messages):
    return {"messages": [ASKED, *messages, {"role": "assistant", "content": [THOUGHT, said("9")]}]}


def message(*parts):
    return {"type": "message", "role": "assistant", "content": list(parts)}


@pytest.mark.parametrize(
    "row",
    [
        {"reply": [said("9")]},
        {"reply": [REASONING, said("9"), THOUGHT]},
        {"output": [REASONING, message({"type": "output_text", "text": "9"})]},
        {"response": message(THOUGHT, {"type": "tool_use", "input": {"text": "8"}}, said("9"))},
        {"response": {"output": [message({"type": "output_text", "text": "9"})]}},
        {"response": {"choices": [{"message": {"content": "9", "reasoning_content": "8"}}]}},
        {"choices": [{"message": {"role": "assistant", "content": text}} for text in "98"]},
        {"response": {"candidates": [{"content": {"parts": [{"text": "8", "thought": True}, {"text": "9"}]}}]}},
        chat({"role": "assistant", "tool_calls": [{"id": "c"}]}, {"role": "tool", "content": "8"}),
        chat({"role": "assistant", "content": None}, {"role": "user", "content": [{"type": "tool_result"}]}),
        chat({"type": "function_call", "name": "add"}, {"type": "function_call_output", "output": "8"}),
    ],
)
def test_only_what_the_model_said_last_is_its_reply(saved, row):
    asked = {} if "messages" in row else {"prompt": "4+5"}
    problems = read_problems(saved([{**asked, "answer": 9, **row}]), as_predictions=True)
    assert (problems.problem(0), problems.replies, problems.graded_key) == ((4, "+", 5), ["9"], False)


def test_parts_are_read_in_parquet_too(tmp_path):
    replies = [{"content": [REASONING | {"summary": None}, said("9")]}, {"content": [said("8")]}]
    pyarrow.parquet.write_table(pyarrow.table({"prompt": ["4+5"] * 2, "response": replies}), tmp_path / "p")
    assert read_problems(tmp_path / "p", as_predictions=True).replies == ["9", "8"]


class OpenAI:
    @staticmethod
    def request(name, prompt):
        return {"custom_id": name, "body": {"messages": [{"role": "user", "content": prompt}]}}

    @staticmethod
    def result(name, text, is_cut_off=False):
        choice = {"message": {"content": text}, "finish_reason": "length" if is_cut_off else "stop"}
        return {"custom_id": name, "response": {"status_code": 200, "body": {"choices": [choice]}}, "error": None}

    @staticmethod
    def failure(name):
        return {"custom_id": name, "response": None, "error": {"message": "expired after 24 hours"}}


class Anthropic:
    @staticmethod
    def request(name, prompt):
        return {"custom_id": name, "params": {"max_tokens": 9, "messages": [{"role": "user", "content": prompt}]}}

    @staticmethod
    def result(name, text, is_cut_off=False):
        reply = message(THOUGHT, said(text)) | {"stop_reason": "max_tokens" if is_cut_off else "end_turn"}
        return {"custom_id": name, "result": {"type": "succeeded", "message": reply}}

    @staticmethod
    def failure(name):
        return {"custom_id": name, "result": {"type": "errored", "error": {"message": "over 5 requests"}}}


@pytest.mark.parametrize("service", [OpenAI, Anthropic])
def test_a_batchs_results_are_joined_to_its_requests(saved, service):
    requests = saved([service.request(f"r{n}", f"What is {n} + 10?") for n in range(6)], "requests")
    results = [
        *(service.result("r5", "1", is_cut_off=True), service.failure("r2"), service.result("r0", "10")),
        *(service.failure("r3"), service.result("r2", "12"), service.result("r1", "99"), service.result("r0", "7")),
    ]
    problems = read_problems(requests, replies=saved(results))
    assert (problems.replies, problems.cut_off) == (["10", "99", "12", None, None, "1"], {5})
    report = arith_zoo.evaluate(problems=requests, predictions=saved(results))
    assert (report["classes"]["right"], report["classes"]["no_reply"], report["whole_answer"]["n"]) == (2, 2, 6)
    assert re.search(r"no result.*\(line 5\).*failed.*\(line 4\).*several.*\(line 1\)", str(report["warnings"]))


def test_any_table_can_be_joined_by_its_ids(saved, tmp_path):
    (tmp_path / "asked.csv").write_text("custom_id,problem,answer\n1,2+2,4\n2,3+3,6\n")
    (tmp_path / "said.csv").write_text("Run 3\ncustom_id;bot\n2;6\n9;0\n1;5\n")
    reading = Reading({"prediction": "bot"}, skip_unreadable=True)
    problems = read_problems(tmp_path / "asked.csv", reading, replies=tmp_path / "said.csv")
    assert problems.replies == ["5", "6"] and "line 4: no request" in problems.warnings[0]


ONE_REQUEST, ONE_RESULT = [OpenAI.request("r", "1+1")], [OpenAI.result("r", "2")]


@pytest.mark.parametrize(
    ("requests", "results", "cause"),
    [
        (ONE_REQUEST, [*ONE_RESULT, OpenAI.result("s", "2")], "line 2: no request .* has the custom_id 's'"),
        (ONE_REQUEST * 2, ONE_RESULT, "lines 1, 2 of .* have the same custom_id"),
        (ONE_REQUEST, [Anthropic.failure("r")], "no column holds a reply"),
        (ONE_REQUEST, [OpenAI.failure("r")], "every request may have failed"),
        (ONE_REQUEST, [{"reply": "2"}], "it has no custom_id"),
        ([{"prompt": "1+1"}], ONE_RESULT, "requests has no custom_id"),
        ([{"prompt": "1+1"}], [{"prompt": "1+1", "reply": "2"}], "give it without --problems"),
        (ONE_RESULT * 2, ONE_REQUEST, "give its requests as --problems"),
    ],
)
def test_results_that_cannot_be_joined_are_refused_with_the_cause(saved, requests, results, cause):
    with pytest.raises(ValueError, match=cause):
        read_problems(saved(requests, "requests"), replies=saved(results))
