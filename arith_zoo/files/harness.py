"""A task file for lm-evaluation-harness, over a text export."""

import json
from pathlib import Path

from arith_zoo.tasks.text import TextTask

_SPARE_TOKENS = 64


def harness_task(task: TextTask, data: Path, longest_completion: int) -> str:
    """JSON is YAML too, and keeps a path text whatever it holds."""
    digit = "[0-9]" if task.base <= 10 else "[0-9A-F]"
    number = rf"\b{digit}(?:,?{digit})*\b"
    answer = f"{number}(?: R {number})?" if task.operation.divides else number
    prompt, target, until, pattern = "prompt", "completion", ["\n"], rf"^\s*({answer})"
    if task.format == "scratchpad":
        target, until, pattern = "{{completion.split('#### ')[-1]}}", ["\n\n"], rf"####\s*({answer})"
    if task.format == "chat":
        prompt, target = ("{{messages[0]['content']}}", "{{messages[1]['content']}}")
        until, pattern = ["\n\n"], f"({answer})"
    find = {"function": "regex", "regex_pattern": pattern, "group_select": -1}
    config = {
        "task": harness_name(task),
        "dataset_path": "json",
        "dataset_kwargs": {"data_files": {"test": str(data.absolute())}},
        "test_split": "test",
        "output_type": "generate_until",
        "doc_to_text": prompt,
        "doc_to_target": target,
        "target_delimiter": "",
        # No token is shorter than a character.
        "generation_kwargs": {"until": until, "do_sample": False, "max_gen_toks": longest_completion + _SPARE_TOKENS},
        "filter_list": [{"name": "answer", "filter": [find, {"function": "take_first"}]}],
        "metric_list": [
            {"metric": "exact_match", "aggregation": "mean", "higher_is_better": True, "regexes_to_ignore": [","]}
        ],
        "metadata": {"version": 1},
    }
    return json.dumps(config, indent=2, ensure_ascii=False) + "\n"


def harness_name(task: TextTask) -> str:
    return f"arith_{task.operation.name}_{task.format}" + ("" if task.base == 10 else f"_base{task.base}")
