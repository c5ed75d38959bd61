"""What is peculiar to the log of samples that lm-evaluation-harness writes."""

from collections.abc import Sequence

from arith_zoo.core.tables.cells import CellValue, plain_name

EXTRA_COLUMNS = ("doc_id", "filter")
REPLY_COLUMN = "resps"


class HarnessLog:
    """The harness writes a line for each document and filter. With `repeats`, a line has several replies."""

    def __init__(self) -> None:
        self._first_filters: dict[tuple[str, str], CellValue] = {}
        self._copies = self._most_repeats = 0

    @staticmethod
    def has_filters(headings: Sequence[str]) -> bool:
        return set(EXTRA_COLUMNS) <= set(map(plain_name, headings))

    def is_copy(self, document: CellValue, filter_name: CellValue, prompt: CellValue) -> bool:
        """Whether an earlier line logged this document under another filter."""
        is_copy = self._first_filters.setdefault((str(document), str(prompt)), filter_name) != filter_name
        self._copies += is_copy
        return is_copy

    def first_reply(self, responses: list[CellValue]) -> CellValue:
        """None for a log-likelihood task, which logs a probability and a truth value in place of a reply."""
        if not isinstance(responses[0], str) or responses[1:] in (["True"], ["False"]):
            return None
        self._most_repeats = max(self._most_repeats, len(responses))
        return responses[0]

    @property
    def decisions(self) -> list[str]:
        sentences = []
        if self._copies:
            sentences.append(f"Each document counts once: {self._copies:,} lines only repeat one for another filter")
        if self._most_repeats:
            sentences.append(
                f"A document has up to {self._most_repeats:,} repeats, and only its first reply is graded; "
                "--columns=prediction:resps.1 grades the second"
            )
        return sentences
