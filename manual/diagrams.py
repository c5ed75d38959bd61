"""Each circuit as a Mermaid flowchart of which brick feeds which, found by following its real graph."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any

import keras

from arith_zoo.families.bricks.long import WIRINGS, State
from arith_zoo.families.bricks.table import BRICKS

Edges = set[tuple[str, str]]

_STYLES = {"learned": "fill:#ffe08a", "constructed": "fill:#cfe6ff", "wiring": "fill:#f3f4f6,stroke-dasharray:4"}

_ROUTING = {"pick": "pick by index", "ripple": "pass the carries along", "leading": "first that is not 0"}


def _functional(model: keras.Model) -> Edges:
    edges: Edges = set()

    @cache
    def sources(operation: Any, call: int) -> frozenset[str]:
        """The inputs, bricks and routings whose values reach this call's output by mere moving."""
        if isinstance(operation, keras.layers.InputLayer):
            return frozenset([operation.name])
        before = frozenset().union(*map(origin, operation._inbound_nodes[call].input_tensors))
        picks = type(operation).__name__ == "TakeAlongAxis"
        if not (picks or isinstance(operation, keras.Model)):
            return before
        name = "pick" if picks else operation.name
        edges.update((source, name) for source in before)
        return frozenset([name])

    def origin(tensor: Any) -> frozenset[str]:
        return sources(*tensor._keras_history[:2])

    ends = origin(model.outputs[0])
    return edges | {(source, "answer") for source in ends}


@dataclass(frozen=True)
class _Origins:
    names: frozenset[str] = frozenset()

    def __getitem__(self, _: object) -> "_Origins":
        return self


class _GraphWires:
    """`Wires` on which a wire is the set of parts that its values come from."""

    def __init__(self) -> None:
        self.edges: Edges = set()

    def _through(self, part: str, *inputs: Any) -> _Origins:
        self.edges.update((source, part) for source in self.join(*inputs).names)
        return _Origins(frozenset([part]))

    def use(self, brick: str, *inputs: Any) -> Any:
        output = self._through(brick, *inputs)
        return (output, output) if len(BRICKS[brick].classes) > 1 else output

    def count_up(self, count: int, before: Any) -> _Origins:
        return _Origins()

    def zeros_like(self, wire: Any) -> _Origins:
        return _Origins()

    def join(self, *wires: Any) -> _Origins:
        return _Origins(frozenset().union(*(wire.names for wire in wires if isinstance(wire, _Origins))))

    def align(self, a: Any, b: Any) -> tuple[Any, Any]:
        return a, b

    def wider_first(self, a: Any, b: Any) -> tuple[Any, Any]:
        return self.join(a, b), self.join(a, b)

    def leading(self, signs: Any) -> _Origins:
        return self._through("leading", signs)

    def pick(self, index: Any, options: Any, count: int) -> _Origins:
        return self._through("pick", index, options)

    def ripple(self, outcomes: Any, first: int, count: int) -> _Origins:
        return self._through("ripple", outcomes)

    def repeat(self, step: Callable[[State], State], state: State, *, per_place_of: Any) -> State:
        while (grown := tuple(map(self.join, state, step(state)))) != state:
            state = grown
        return state


def _any_length(model: keras.Model) -> Edges:
    wires = _GraphWires()
    outputs = WIRINGS[model.get_layer("wiring").operation](wires, *(_Origins(frozenset(name)) for name in "ab"))
    wires._through("answer", *keras.tree.flatten(outputs))
    return wires.edges


def diagram(model: keras.Model) -> str:
    edges = sorted((_any_length if model.name.startswith("long") else _functional)(model))
    lines = ["flowchart TD"]
    for name in sorted({name for edge in edges for name in edge}):
        if name in BRICKS:
            lines.append(f'{name}["{name}<br>({BRICKS[name].kind})"]:::{BRICKS[name].kind}')
        else:
            lines.append(
                f'{name}["{_ROUTING[name]}<br>(wiring)"]:::wiring' if name in _ROUTING else f"{name}([{name}])"
            )
    lines += [f"{source} --> {target}" for source, target in edges]
    lines += [f"classDef {kind} {style},color:#1b1f24" for kind, style in _STYLES.items()]
    return "```mermaid\n" + "\n  ".join(lines) + "\n```\n"
