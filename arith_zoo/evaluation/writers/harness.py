"""A task file for lm-evaluation-harness, over a text export."""

import glob
import hashlib
import json
from pathlib import Path

from arith_zoo.tasks.text import Example, TextTask, completion_of, prompt_of

_SPARE_TOKENS = {"plain": 64, "reversed": 64, "scratchpad": 64, "chat": 512}
"""A chat model may work the problem in paragraphs before it answers."""
_STOPS = {"plain": ["\n"], "reversed": ["\n"], "scratchpad": ["\n\n"], "chat": []}
_FEW_SHOT_EXAMPLES = 64
_SCORING = "arith_zoo.evaluation.harness_scoring"


class HarnessTask:
    """It is shown each record of the export, from which it takes its name, its limit on tokens and its examples."""

    def __init__(self, task: TextTask, split: str | None) -> None:
        self._task, self._digest, self._longest = task, hashlib.sha256(), 0
        other_split = "validation" if split == "train" else "train"
        selection = task.usual_problems(other_split).sample(2 * _FEW_SHOT_EXAMPLES)
        self._examples = {prompt_of(example): example for example in task.examples([selection])}

    def see(self, example: Example) -> None:
        self._digest.update(json.dumps(example).encode())
        self._longest = max(self._longest, len(completion_of(example)))
        # Hard cases are of every split, so one could be among the examples.
        self._examples.pop(prompt_of(example), None)

    @property
    def tag(self) -> str:
        """The name that selects every export of this operation, format and base."""
        task = self._task
        return f"arith_{task.operation.name}_{task.format}" + ("" if task.base == 10 else f"_base{task.base}")

    @property
    def name(self) -> str:
        """The name of this export alone. The harness passes over the second of two tasks that share a name."""
        return f"{self.tag}_{self._digest.hexdigest()[:8]}"

    def as_yaml(self, data: Path) -> str:
        """Each value is written as JSON, which is YAML too, and keeps a path text whatever it holds."""
        form = self._task.format
        is_chat = form == "chat"
        config = {
            "task": self.name,
            "tag": [self.tag],
            "dataset_path": "json",
            # Hugging Face's datasets takes the path as a pattern.
            "dataset_kwargs": {"data_files": {"test": glob.escape(str(data.absolute()))}},
            "test_split": "test",
            "output_type": "generate_until",
            "doc_to_text": "{{messages[0]['content']}}" if is_chat else "prompt",
            "doc_to_target": "{{messages[1]['content']}}" if is_chat else "completion",
            "target_delimiter": "\n" if is_chat else "",
            "generation_kwargs": {
                "until": _STOPS[form],
                "do_sample": False,
                # No token is shorter than a character.
                "max_gen_toks": self._longest + _SPARE_TOKENS[form],
            },
            "filter_list": [{"name": "answer", "filter": [{"function": "take_first"}]}],
            "metric_list": [{"metric": "exact_match", "aggregation": "mean", "higher_is_better": True}],
            "metadata": {"version": 2},
            "fewshot_config": {"samples": list(self._examples.values())[:_FEW_SHOT_EXAMPLES]},
        }
        function = "process_reversed_results" if form == "reversed" else "process_results"
        lines = [f"{key}: {json.dumps(value, ensure_ascii=False)}" for key, value in config.items()]
        return "\n".join([*lines, f"process_results: !function {_SCORING}.{function}", ""])
