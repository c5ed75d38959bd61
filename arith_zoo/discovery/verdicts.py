"""From the best candidate of a search to a verdict, with its reasons."""

from collections.abc import Iterator

import numpy as np

from arith_zoo.core.digits import Array
from arith_zoo.discovery.candidates import Candidate
from arith_zoo.discovery.dataset import Dataset, contradicted_by, problem_text
from arith_zoo.discovery.finding import Finding, Verdict
from arith_zoo.discovery.search import Search
from arith_zoo.discovery.sources import DataSource, answered_by
from arith_zoo.families.scan.certificate import Claim, certify_table, entry_text, explore
from arith_zoo.families.scan.examples import Examples, Grader
from arith_zoo.families.scan.laws import Law, Polynomial
from arith_zoo.families.scan.probing import probes
from arith_zoo.families.scan.table import Table
from arith_zoo.families.scan.wiring import Scan

_LONG_EXAMPLES_TRIED, _MOST_LONG_MISSED = 200, 0.1


def conclude(search: Search, source: DataSource, table: Table) -> Finding:
    """`table` is read from the Keras model that the run stores, so that the verdict is about that and nothing else."""
    dataset, leader = search.dataset, search.leader
    scan, claim, law = leader.scan, leader.claim, leader.law
    verdict: Verdict
    settling: tuple[int, ...] = ()
    if law and not dataset.bears_out(law):
        # A function's later answers have refuted it.
        verdict, claim, explanation = "not found", None, f"The law {law} holds on short examples, and not on all."
    elif leader.fits and claim and certify_table(scan, table, claim, explore(scan, table, claim)).holds:
        verdict, explanation = "proved", _proof_text(scan, law)
    elif leader.fits or (leader.missed and search.progress.is_settled):
        verdict = "fits"
        explanation, settling = _why_unproved(dataset, leader, table)
    else:
        verdict, explanation, claim = "not found", _how_near(search), None
    if verdict == "fits" and not law and _misses_long_examples(dataset, scan, table):
        verdict, settling = "not found", ()
        explanation = f"A network fits the examples of up to {dataset.longest} digits, and is wrong on the longer ones."

    is_contradicted = np.zeros(0, bool)
    if verdict != "not found":
        is_contradicted = contradicted_by(law, source.examples) if law else _is_missed(scan, table, source.examples)
    operands = dataset.examples.operands
    return Finding(
        verdict,
        scan,
        claim,
        ordered=len(operands) == 2 and all(a >= b for a, b in zip(*operands, strict=True)),
        longest=int(dataset.lengths[dataset.indices("train")].max()),
        examples=len(set(dataset.examples.problems)),
        explanation=explanation,
        settling=settling,
        contradicted=tuple(source.rows[index] for index in np.flatnonzero(is_contradicted).tolist()),
        tried=tuple(search.tried),
    )


def _proof_text(scan: Scan, law: Law | None) -> str:
    text = "The network keeps its law on every input that can arise, at every length"
    if isinstance(law, Polynomial) and law.can_be_negative:
        text += ", wherever the law is not negative"
    return text + (". As in the examples, b must be one digit." if scan.wiring.b_is_one_digit else ".")


def _is_missed(scan: Scan, table: Table, examples: Examples) -> Array:
    return np.asarray(Grader(scan, examples).wrong_digits(table) > 0)


def _misses_long_examples(dataset: Dataset, scan: Scan, table: Table) -> bool:
    """Examples that were too long to train on are the best test that there is."""
    shortest_first = np.argsort(dataset.lengths, kind="stable")
    too_long = shortest_first[dataset.lengths[shortest_first] > dataset.longest][:_LONG_EXAMPLES_TRIED]
    return len(too_long) > 0 and bool(
        _is_missed(scan, table, dataset.examples.only(too_long)).mean() > _MOST_LONG_MISSED
    )


def _how_near(search: Search) -> str:
    tried, leader = search.tried, search.leader
    cells = f"{len(tried)} cell{'s' * (len(tried) > 1)}"
    wirings = len({attempt.wiring for attempt in tried})
    ending = "ran out of time" if search.has_more_to_try else "has no more to try"
    error = leader.history[-1].val_error
    text = (
        f"The search trained {cells} on {wirings} wiring{'s' * (wirings > 1)}, and {ending}."
        f" The nearest was {leader.scan.wiring}, which is wrong on {error:.1%} of the validation examples."
    )
    if leader.law:
        text += f" Its cell comes close to the law {leader.law}; more examples or more time may help."
    return text


def _probes(dataset: Dataset, scan: Scan) -> Iterator[list[tuple[int, ...]]]:
    """Problems of the examples' kind, from the shortest."""
    is_ordered = all(problem[0] >= problem[-1] for problem in dataset.examples.problems)
    for batch in probes(len(scan.wiring.operands), scan.base):
        if scan.wiring.b_is_one_digit:
            batch = [problem for problem in batch if 0 < problem[1] < scan.base]
        yield [problem for problem in batch if problem[0] >= problem[-1] or not is_ordered]


def _against_the_law(dataset: Dataset, scan: Scan, table: Table, law: Law) -> tuple[int, ...]:
    """The first probe on which the network leaves its law."""
    for batch in _probes(dataset, scan):
        if examples := answered_by(law, batch):
            is_missed = _is_missed(scan, table, examples)
            if is_missed.any():
                return examples.problems[int(is_missed.argmax())]
    return ()


def _meeting_an_untaught_entry(dataset: Dataset, scan: Scan, table: Table, is_taught: Array) -> tuple[int, ...]:
    """The first probe that takes the cell to an input which no example does."""
    for batch in filter(None, _probes(dataset, scan)):
        unanswered = Examples.of_rows([(*problem, 0) for problem in batch], len(batch[0]))
        is_new = Grader(scan, unanswered).uses_any(table, ~is_taught)
        if is_new.any():
            return batch[int(is_new.argmax())]
    return ()


def _why_unproved(dataset: Dataset, candidate: Candidate, table: Table) -> tuple[str, tuple[int, ...]]:
    """The reason, and a problem whose answer would help to settle it."""
    scan, claim, law = candidate.scan, candidate.claim, candidate.law
    is_taught = np.zeros(len(table.digit), bool)
    for used in Grader(scan, dataset.examples.only(dataset.indices("train"))).entries_used(table):
        is_taught[used] = True
    fit = "The network is right on examples that it never trained on"
    if candidate.missed:
        fit += ", but for a few that a second network misses too"

    if claim and law:
        reason = f"{fit}, but {_failure(scan, table, claim, is_taught)}."
        problem = _against_the_law(dataset, scan, table, law)
        advice = f"It leaves the law at {problem_text(problem)}, so add such examples and use a new folder."
    else:
        reason, problem = f"{fit}, but its cell keeps no law of a known form, so there is nothing to prove.", ()
    if not problem:
        problem = _meeting_an_untaught_entry(dataset, scan, table, is_taught)
        advice = f"At {problem_text(problem)} it meets an input that no example reached, so check its answer there."
    if not problem:
        problem = list(_probes(dataset, scan))[-1][-1]
        advice = f"No untaught input was found. A long problem, such as {problem_text(problem)}, is the best test."
    return f"{reason} {advice}", problem


def _failure(scan: Scan, table: Table, claim: Claim, is_taught: Array) -> str:
    reach = explore(scan, table, claim)
    untaught = sorted(entry for entry in set(reach.faults) if not is_taught[entry])
    if untaught:
        inputs = f"{len(untaught):,} input{'s' * (len(untaught) > 1)} that no example reached"
        return f"its cell breaks the law on {inputs}, such as {entry_text(scan, table, untaught[0])}"
    failures = (check.failure for check in certify_table(scan, table, claim, reach).checks if check.failure)
    return f"its certificate fails: {next(failures)}"
