"""What `evaluate` prints, unless it is asked for JSON."""

from arith_zoo.core.metrics import Rate, Report, percent
from arith_zoo.core.sweeps import Point
from arith_zoo.core.tables.columns import listed
from arith_zoo.engine.display.length_plot import Sweep
from arith_zoo.evaluation.comparison import SIGNIFICANT, Comparison
from arith_zoo.evaluation.file_scoring import FileReport
from arith_zoo.evaluation.grading import Tally
from arith_zoo.evaluation.outcomes import Outcome
from arith_zoo.evaluation.problem_files.contents import ProblemFile, WordingGroup
from arith_zoo.evaluation.replies.replies import RIGHT

_LENGTHS_SHOWN = 64
_WORDINGS_SHOWN = 12
_STEPS_SHOWN = 20

_NOTES = {
    "outside_domain": "Outside the model's domain, and not scored",
    "skipped": "Unreadable, and skipped",
    "other_split": "Of another split, and not scored",
    "no_key": "Without an answer in the file, and not scored",
    "wrong_stated_answer": "Wrong answers in the file, which count against no model",
    "unreadable_stated_answer": "Answers in the file that are no whole number, which count against no model",
    "unreadable_prediction": "Predictions that are not an integer, which count as wrong",
    "repeated_problem": "Repeats of an earlier problem, each of which counts",
}
_ROLES = {"problem": "the problem", "answer": "the key", "prediction": "the reply"}
_RULES = {"after_hashes": "after ####", "json_field": "JSON field"}


def of_model(heading: str, outcome: Outcome) -> list[str]:
    """The lines of one model's report."""
    scored = outcome.on_file
    lines = [heading, *(_about_file(scored) if scored else [])]
    if not outcome.report.errors:
        return [*lines, "No problem is left to score."]
    rates = outcome.report.errors | ({"strict": scored.strict} if scored and scored.strict else {})
    lines += [f"{_spaced(name) + ' error':<20}{rate}" for name, rate in rates.items()]
    if unclear := -rates["whole_answer"].leeway:
        lines.append(
            f"Unclear replies: {unclear:,}. A range runs from counting them all right to counting them all wrong"
        )
    if scored and scored.tally:
        lines += _replies(scored.tally, scored.problems) + _working(scored.tally, scored.problems)
    return lines + _steps(outcome.report) + _lengths(outcome.report, outcome.sweep)


def _spaced(name: str) -> str:
    return name.replace("_", " ")


def _about_file(scored: FileReport) -> list[str]:
    problems = scored.problems
    lines = [f"Graded: {scored.graded[:300]}"]
    if problems.graded_key:
        lines[0] += ", which may be the answer key, since no column has a reply's name"
    if problems.columns:
        roles = [f"{_ROLES.get(role, role)} in {listed([name])}" for role, name in problems.columns.items()]
        lines.append(f"Columns: {', '.join(roles)}")
    if problems.replies and problems.unread:
        hint = "; --columns=prediction:NAME grades one" if problems.graded_key else ""
        lines.append(f"Unread: {listed(problems.unread)}{hint}")
    groups = sorted(problems.wordings, key=lambda group: -len(group.indices))
    lines += map(_wording, groups[:_WORDINGS_SHOWN])
    if more := groups[_WORDINGS_SHOWN:]:
        lines.append(
            f"and {len(more):,} more wordings, {sum(group.is_confirmed for group in more):,} of them "
            "confirmed by their keys, which --json gives"
        )
    lines += problems.decisions
    for name, indices in scored.notes.items():
        if indices:
            lines.append(f"{_NOTES[name]}: {len(indices):,} ({problems.name_lines(indices)})")
    if scored.in_training_split is not None:
        hint = "; --split=test leaves them out" if scored.in_training_split else ""
        lines.append(f"In the model's training split: {scored.in_training_split:,}{hint}")
    if scored.seems_reversed:
        lines.append(f"Warning: most answers are right backwards; --reversed={scored.seems_reversed} reads them so")
    return lines + [f"Warning: {warning}" for warning in problems.warnings]


def _wording(group: WordingGroup) -> str:
    line = f"Wording of {len(group.indices):,}: {group.shown} is read as {group.read_as}"
    if keys := group.keys_agreeing + group.keys_disagreeing:
        line += f"; {group.keys_agreeing:,} of {keys:,} keys agree"
    return line + ("; skipped" if group.is_skipped else "")


def _replies(tally: Tally, problems: ProblemFile) -> list[str]:
    lines = ["", "Replies"]
    for name, indices in tally.classes.items():
        where = f" ({problems.name_lines(indices)})" if indices and name != RIGHT else ""
        lines.append(f"{len(indices):>9,}  {_spaced(name)}{where}")
    if tally.unclear_stating_another:
        lines.append(
            f"Unclear replies that last state another result for the problem: {tally.unclear_stating_another:,}"
        )
    if tally.rules:
        lines += ["", "The step of the rule that decided"]
        lines += [f"{count:>9,}  {_RULES.get(rule, _spaced(rule))}" for rule, count in tally.rules.most_common()]
    return lines


def _working(tally: Tally, problems: ProblemFile) -> list[str]:
    if not tally.scratchpads:
        return []
    lines = ["", f"Scratchpads with a wrong step: {len(tally.wrong_steps):,} of {tally.scratchpads:,}"]
    lines += [f"{count:>9,}  {_spaced(kind)}" for kind, count in tally.steps_by_kind.items()]
    steps = list(tally.steps_by_line.items())
    lines += [f"{count:>9,}  first wrong at step {step}" for step, count in steps[:_STEPS_SHOWN]]
    if later := sum(count for _, count in steps[_STEPS_SHOWN:]):
        lines.append(f"{later:>9,}  first wrong at a later step")
    lucky = tally.right_by_wrong_working
    where = f" ({problems.name_lines(lucky)})" if lucky else ""
    return [*lines, f"Right answers from wrong working: {len(lucky):,}{where}"]


def _steps(report: Report) -> list[str]:
    if len(report.by_step) <= 1:
        return []
    rows = [f"{step:>9}  {rate}" for step, rate in report.by_step.items()]
    return ["", "First mistakes by step, of the problems still right there", *rows]


def _label(lengths: Point) -> str:
    return f"{' x '.join(map(str, lengths)):>9}"


def _lengths(report: Report, sweep: Sweep | None) -> list[str]:
    if sweep is not None:
        rows = [f"{_label(point)}  {rate.complement()}" for point, rate in sweep.items()]
        return ["", "Accuracy by length, at each that has a problem", *rows]
    lengths = sorted(report.by_length)
    if len(lengths) > _LENGTHS_SHOWN:
        lengths = [length for length in lengths if report.by_length[length].k][:_LENGTHS_SHOWN]
    lines = ["", "Whole-answer error by the operands' digits"] if report.by_length else []
    lines += [f"{_label(length)}  {report.by_length[length]}" for length in lengths]
    if omitted := len(report.by_length) - len(lengths):
        lines.append(f"and {omitted:,} more combinations of lengths, which --json gives and --lengths pools")
    return lines


def of_comparison(comparison: Comparison) -> list[str]:
    """The lines that compare two models."""
    first, second, shared = comparison.first, comparison.second, comparison.shared
    if not shared:
        return [f"{first} and {second} share no problem, so they cannot be compared"]
    counts = [
        (comparison.both_right, "both right"),
        (comparison.only_first_right, f"only {first} right"),
        (comparison.only_second_right, f"only {second} right"),
        (comparison.neither_right, "neither right"),
    ]
    accuracies = [
        percent(Rate(comparison.both_right + own, shared).share)
        for own in (comparison.only_first_right, comparison.only_second_right)
    ]
    difference, low, high = (f"{100 * share:+.2f}" for share in (comparison.difference, *comparison.interval))
    lines = [
        f"{first} against {second}, by the first reply to each of the {shared:,} problems that they share",
        *(f"{count:>9,}  {label}" for count, label in counts),
        f"Accuracy: {accuracies[0]} against {accuracies[1]}, a difference of {difference} points [{low}, {high}]",
        f"McNemar's exact test: {_verdict(comparison)}",
    ]
    if comparison.ends:
        holds = "holds" if comparison.holds_at_both_ends else "does not hold"
        lines.append(f"That counts the unclear replies as wrong. The verdict {holds} at both ends of their range")
        for name, end in zip((first, second), comparison.ends, strict=True):
            lines.append(f"If only those of {name} are right: {100 * end.difference:+.2f} points, {_verdict(end)}")
    return lines


def _verdict(comparison: Comparison) -> str:
    p_value = f"= {comparison.p_value:.3g}" if comparison.p_value > 1e-300 else "< 1e-300"
    verdict = f"{comparison.better} is better" if comparison.better else "no difference is shown"
    return f"p {p_value}, so at the {SIGNIFICANT:.0%} level {verdict}"
