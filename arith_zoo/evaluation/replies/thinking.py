"""A reasoning model's thinking, which is no part of its answer."""

import re
from collections.abc import Sequence

_TAGS = "think|thinking|thought|reasoning"
_OPENS = re.compile(rf"<(?:{_TAGS})>|\[THINK\]|<\|begin_of_thought\|>|<\|channel\|>analysis", re.IGNORECASE)
_CLOSES = re.compile(
    rf"</(?:{_TAGS})>|\[/THINK\]|<\|end_of_thought\|>|<\|channel\|>final|assistantfinal", re.IGNORECASE
)


def after_thinking(reply: str, starts_thinking: bool = False) -> str | None:
    """What a reply says once its thinking has ended. None if it ends inside its thinking.

    `starts_thinking` says that the prompt held the opening tag, as the chat templates of some models do.
    """
    *thoughts, said = _CLOSES.split(reply)
    # A model may forget to close its thinking, and still end with a tagged answer.
    if said.rstrip().endswith("</answer>") and "<answer>" in said:
        return said[said.rindex("<answer>") :]
    return None if _OPENS.search(said) or (starts_thinking and not thoughts) else said


def closing_only(replies: Sequence[str | None]) -> int:
    """How many replies end a thinking that they did not begin."""
    return sum(bool(reply and _CLOSES.search(reply) and not _OPENS.search(reply)) for reply in replies)
