"""A page for each zoo entry, from its card."""

import json
from dataclasses import asdict

import arith_zoo
from arith_zoo.core.metrics import Rate
from arith_zoo.core.selection import Selection
from arith_zoo.entries import store
from arith_zoo.entries.card import Card
from arith_zoo.entries.catalogue import as_flags, markdown_table
from arith_zoo.models.composed.recipe import ComposedRecipe
from manual.diagrams import diagram

_DESCRIPTIONS = {
    "board": "An MLP that reads a [board](../concepts.md#board) and writes one step of the written method.",
    "tuned_board": "An MLP that writes one step on a board, with [tuned training](../reference.md#tuned-boards).",
    "end_to_end": "The baseline: an MLP that writes the whole answer at once.",
    "brick": "A [brick](../concepts.md#brick) with constructed weights, to be frozen into circuits.",
    "learned_brick": "A [brick](../concepts.md#brick) learned from every input that it takes, for use in circuits.",
    "circuit": "Frozen [bricks](../concepts.md#brick) in a fixed wiring, for signed operands of up to 7 digits.",
    "long": "Frozen [bricks](../concepts.md#brick) in a wiring that loops over the digits.",
    "grid": "One rule, trained on at most 5 digits and applied all over a [grid](../concepts.md#grid) of any size.",
    "scan": "One small cell, run along the digits, that [found its method](../discover.md) from answers alone.",
    "discovery": "A scan that [a search found](../discover.md) from examples, with its law and its proof.",
    "composed": "A program that is [wired from frozen scans](../compose.md). Nothing was trained for it.",
    "decoder": "A [rival](../results.md#rivals): a transformer with coupled positions that writes a token at a time.",
    "neural_gpu": "A [rival](../results.md#rivals): the improved Neural GPU, which learns from answers alone.",
}

_WORST_SHOWN = 3
_IN_FLOAT64 = ("brick.", "circuit.", "long.")


def _example(card: Card) -> str:
    """A call of the entry, with the answer that it really gives."""
    name = card.recipe.name
    domain = store.entry(name).domain
    (operands,) = Selection(1, max_operand=99, seed=1).batches(domain)
    call = f"solve({', '.join(json.dumps(column) for column in operands)})"
    answers = arith_zoo.load(name).solve(*operands)
    return f'```pycon\n>>> import arith_zoo\n>>> arith_zoo.load("{name}").{call}\n{answers}\n\n```\n'


def _failures(card: Card) -> str:
    """The lengths and steps at which the entry does worst, in the first result that has a wrong answer."""
    label = next((label for label, result in card.results.items() if result.wrong.k), None)
    if label is None:
        return "None in the results above.\n"
    report, lines = card.results[label].report, []
    for key, heading in {"by_length": "Operands of {} digits", "by_step": "First mistakes at step {}"}.items():
        rows = sorted((row for row in report[key] if row["k"]), key=lambda row: -row["interval"][0])
        for row in rows[:_WORST_SHOWN] if len(report[key]) > 1 else []:
            where = " and ".join(map(str, row["digits"])) if "digits" in row else row["step"]
            lines.append(f"- {heading.format(where)}: {Rate.from_json(row)}\n")
    flags = as_flags(card.results[label].selection)
    command = f"arith-zoo evaluate --model={card.recipe.name} {flags} --failures=wrong.jsonl"
    return f'Where it does worst in the row "{label}". `{command}` lists its failures.\n\n{"".join(lines)}'


def _on_a_gpu(card: Card) -> str:
    """Whether the results should hold on a GPU, which by default rounds float32 products to TF32."""
    if card.recipe.name.startswith(_IN_FLOAT64):
        return "The model is float64, which a GPU's TF32 leaves alone, so these results should hold on a GPU.\n"
    return (
        "These results should hold on a GPU, because the zoo's solvers [switch TF32 off](../train.md#gpus), though\n"
        "a near tie may fall the other way. They may not hold if you call the Keras file or SavedModel with TF32 on.\n"
    )


def _certificate(card: Card) -> list[str]:
    """The paragraphs about the certificate, or none if the entry has no certificate."""
    if not card.certificate:
        return []
    rows = [
        [check["part"], f"{check['inputs']:,}", "exact" if check["margin"] is None else f"{check['margin']:.2f}"]
        for check in card.certificate["checks"]
    ]
    note = f"`arith-zoo verify --model={card.recipe.name}` repeats these [checks](../exactness.md).\n"
    return ["## Certificate\n", note, markdown_table(["Part", "Inputs", "Smallest margin"], rows)]


def page(name: str) -> str:
    """The Markdown of a zoo entry's card."""
    card = store.card(name)
    recipe, entry = card.recipe, store.entry(name)
    results = [[label, str(result.wrong), f"`{as_flags(result.selection)}`"] for label, result in card.results.items()]
    settings = ", ".join(f"`{key}={value}`" for key, value in asdict(recipe).items() if key != "name")
    training = f"It trained for {card.training_seconds:,.0f} s on {card.hardware}, with {settings}.\n\n"
    libraries = ", ".join(f"{library} {version}" for library, version in card.libraries.items())
    wiring = "One box stands for every use of a part. The arrows are wiring: they only move values.\n"
    return "\n".join(
        [
            f"# {name}\n\n<!-- Generated by `python -m manual`. -->\n",
            f"{_DESCRIPTIONS.get(recipe.key, _DESCRIPTIONS[recipe.family])}\n",
            f"- Computes: {entry.domain.operation.name}\n- Operands: {card.domain}\n"
            f"- Parameters: {card.parameters:,}\n- Status: {card.status}\n",
            *([f"```text\n{recipe.program}\n```\n"] if isinstance(recipe, ComposedRecipe) else []),
            "## Use\n",
            _example(card),
            "## Parts\n",
            markdown_table(["Part", "Kind"], list(card.parts.items())),
            *([wiring, diagram(arith_zoo.load(name).model)] if card.bricks else []),
            "## Results\n",
            f"Wrong answers, with the 95% Wilson interval. `arith-zoo evaluate --model={name} FLAGS` repeats a row.\n",
            markdown_table(["Problems", "Wrong", "Flags"], results),
            f"{_on_a_gpu(card)}No GPU has been measured; `arith-zoo check` compares a device with this card.\n",
            *_certificate(card),
            "## Known failures\n",
            _failures(card),
            "## Make it again\n",
            f"```sh\narith-zoo train --recipe={name} --out=runs/{name}\n```\n",
            f"{training if card.training_seconds else ''}Made at commit `{str(card.commit)[:12]}`, with {libraries}.\n",
        ]
    )
