"""What `evaluate` prints, unless it is asked for JSON."""

from arith_zoo.calculator.batches import name_lines
from arith_zoo.core.metrics import Rate, Report
from arith_zoo.core.sweeps import Point, accuracy
from arith_zoo.evaluation.file_scoring import FileReport
from arith_zoo.files.columns import listed
from arith_zoo.files.problems import Problems

_LENGTHS_SHOWN = 64

_NOTES = {
    "outside_domain": "Outside the model's domain, and not scored",
    "skipped": "Unreadable, and skipped",
    "other_split": "Of another split, and not scored",
    "wrong_stated_answer": "Wrong answers in the file, which count against no model",
    "unreadable_prediction": "Predictions that are not an integer, which count as wrong",
}


def about_file(problems: Problems, scored: FileReport) -> list[str]:
    facts = scored.facts
    lines = [f"Graded: {facts['graded'][:300]}"]
    if problems.graded_key:
        lines[0] += ", which may be the answer key, since no column has a reply's name"
    if problems.replies and problems.unread:
        hint = "; --columns=prediction:NAME grades one" if problems.graded_key else ""
        lines.append(f"Unread: {listed(problems.unread)}{hint}")
    for name, found in scored.notes.items():
        if found:
            lines.append(f"{_NOTES[name]}: {len(found):,} ({name_lines(found, problems.unit)})")
    if "in_training_split" in facts:
        hint = "; --split=test leaves them out" if facts["in_training_split"] else ""
        lines.append(f"In the model's training split: {facts['in_training_split']:,}{hint}")
    if facts["seems_reversed"]:
        lines.append(f"Warning: most answers are right backwards; --reversed={facts['seems_reversed']} reads them so")
    return lines


def _label(lengths: Point) -> str:
    return f"{' x '.join(map(str, lengths)):>9}"


def errors(report: Report, sweep: dict[Point, Rate] | None, strict: Rate | None = None) -> list[str]:
    if not report.errors:
        return ["No problem is left to score."]
    rates = report.errors | ({} if strict is None else {"strict": strict})
    lines = [f"{name.replace('_', ' ') + ' error':<20}{rate}" for name, rate in rates.items()]
    if len(report.by_step) > 1:
        lines += ["", "First mistakes by step, of the problems still right there"]
        lines += [f"{step:>9}  {rate}" for step, rate in report.by_step.items()]
    if sweep is not None:
        rows = [f"{_label(point)}  {accuracy(rate)}" for point, rate in sweep.items()]
        return [*lines, "", "Accuracy by length, at each that has a problem", *rows]
    lengths = sorted(report.by_length)
    if len(lengths) > _LENGTHS_SHOWN:
        lengths = [length for length in lengths if report.by_length[length].k][:_LENGTHS_SHOWN]
    lines += ["", "Whole-answer error by the operands' digits"] if report.by_length else []
    lines += [f"{_label(length)}  {report.by_length[length]}" for length in lengths]
    if omitted := len(report.by_length) - len(lengths):
        lines.append(f"and {omitted:,} more pairs of lengths, which --json gives and --lengths pools")
    return lines
