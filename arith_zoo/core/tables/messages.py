"""What the user and the model said, in a chat or in a message that a service stores as a list of parts."""

_SPOKEN = (None, "text", "input_text", "output_text", "message")
_PART_TYPES = ("text", "input_text", "output_text", "message", "thinking", "redacted_thinking", "reasoning")
_DEEPEST = 4


def _fields(value: object) -> dict[str, object]:
    """An object is a tuple of pairs."""
    return dict(value) if isinstance(value, tuple) else {}


def are_parts(name: str, items: list[object]) -> bool:
    """Whether the list of this name holds the parts of one message, and not several things such as replies."""
    if name.endswith(("content", "parts")):
        return any(isinstance(item, tuple) for item in items)
    return any(_fields(item).get("type") in _PART_TYPES for item in items)


def text_of(content: object, depth: int = 0) -> object:
    """A message's text. Of a list of parts, the model's thinking and its calls of tools are left out."""
    if not isinstance(content, list):
        return content
    texts = []
    for part in content if depth < _DEEPEST else []:
        fields = {"text": part} if isinstance(part, str) else _fields(part)
        if fields.get("type") in _SPOKEN and not fields.get("thought"):
            texts.append(text_of(fields.get("text") or fields.get("content"), depth + 1))
    return "\n".join(text for text in texts if isinstance(text, str))


def last_turns(items: list[object]) -> dict[str, object]:
    """The `user`'s last message and the `assistant`'s last after it, if `items` is a chat. Otherwise nothing."""
    messages = [fields for fields in map(_fields, items) if "role" in fields]
    turns: dict[str, object] = {}
    for message in messages if any("content" in message for message in messages) else []:
        content = message.get("content")
        if message["role"] == "user" and not _is_from_a_tool(content):
            turns = {"user": text_of(content), "assistant": None}
        elif message["role"] == "assistant":
            turns["assistant"] = text_of(content)
    return turns


def _is_from_a_tool(content: object) -> bool:
    """Anthropic's chats give a tool's result in a message of the user's."""
    return isinstance(content, list) and any(_fields(part).get("type") == "tool_result" for part in content)
