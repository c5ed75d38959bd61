"""Add a language model's reply to each line of an export: python language_model.py test.jsonl replies.jsonl

It needs `pip install torch transformers`, and downloads the model from Hugging Face unless --model is a folder.
"""

import argparse
import json
from pathlib import Path

from transformers import pipeline

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("problems", type=Path)
parser.add_argument("replies", type=Path)
parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-135M-Instruct")
parser.add_argument("--max_new_tokens", type=int, default=160)
parser.add_argument("--batch_size", type=int, default=32)
parser.add_argument("--dtype", default="float32", help="bfloat16 is faster where the hardware has it.")
arguments = parser.parse_args()

records = [json.loads(line) for line in arguments.problems.read_text(encoding="utf-8").splitlines()]
# The last message of a chat is the right answer, which the model must not see.
prompts = [record["prompt"] if "prompt" in record else record["messages"][:-1] for record in records]

generate = pipeline("text-generation", arguments.model, dtype=arguments.dtype)
generate.tokenizer.padding_side = "left"
generate.tokenizer.pad_token = generate.tokenizer.pad_token or generate.tokenizer.eos_token
outputs = generate(
    prompts,
    max_new_tokens=arguments.max_new_tokens,
    do_sample=False,
    return_full_text=False,
    batch_size=arguments.batch_size,
)

with arguments.replies.open("w", encoding="utf-8") as file:
    for record, (output,) in zip(records, outputs, strict=True):
        reply = output["generated_text"]
        finish_reason = "length" if len(generate.tokenizer.tokenize(reply)) >= arguments.max_new_tokens else "stop"
        print(json.dumps({**record, "reply": reply, "finish_reason": finish_reason}), file=file)
