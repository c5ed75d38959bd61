"""Each circuit as a Mermaid flowchart of which brick feeds which, found by following its real graph."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import keras

from arith_zoo.models.bricks.long import WIRINGS
from arith_zoo.models.bricks.table import BRICKS

Edges = set[tuple[str, str]]
"""The arrows of a flowchart, each from one part's name to another's."""

_STYLES = {"learned": "fill:#ffe08a", "constructed": "fill:#cfe6ff", "wiring": "fill:#f3f4f6,stroke-dasharray:4"}

_ROUTING = {"pick": "pick by index", "ripple": "pass the carries along", "leading": "first that is not 0"}


def _edges_of_functional(model: keras.Model) -> Edges:
    """The arrows of a `circuit.*` model, from its Keras graph."""
    edges: Edges = set()

    @cache
    def sources(operation: keras.Operation, call: int) -> frozenset[str]:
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

    def origin(tensor: keras.KerasTensor) -> frozenset[str]:
        return sources(*tensor._keras_history[:2])

    # The last operation joins the answer with the guards, which only refuse.
    answer, _ = model.operations[-1].input
    ends = origin(answer)
    return edges | {(source, "answer") for source in ends}


@dataclass(frozen=True)
class _Origins:
    """A wire, as the names of the parts that its values come from. A slice of it has the same origins."""

    names: frozenset[str] = frozenset()

    def __getitem__(self, _: object) -> "_Origins":
        return self


_State = tuple[_Origins, ...]


class _GraphWires:
    """`Wires` on which a wire is the set of parts that its values come from."""

    def __init__(self) -> None:
        self.edges: Edges = set()

    def _through(self, part: str, *inputs: _Origins | int) -> _Origins:
        self.edges.update((source, part) for source in self.join(*inputs).names)
        return _Origins(frozenset([part]))

    def use(self, brick: str, *inputs: _Origins | int) -> _Origins | tuple[_Origins, _Origins]:
        output = self._through(brick, *inputs)
        return (output, output) if len(BRICKS[brick].classes) > 1 else output

    def count_up(self, count: int, before: _Origins) -> _Origins:
        return _Origins()

    def zeros_like(self, wire: _Origins) -> _Origins:
        return _Origins()

    def join(self, *wires: _Origins | int) -> _Origins:
        return _Origins(frozenset().union(*(wire.names for wire in wires if isinstance(wire, _Origins))))

    def align(self, a: _Origins, b: _Origins) -> tuple[_Origins, _Origins]:
        return a, b

    def wider_first(self, a: _Origins, b: _Origins) -> tuple[_Origins, _Origins]:
        return self.join(a, b), self.join(a, b)

    def leading(self, signs: _Origins) -> _Origins:
        return self._through("leading", signs)

    def pick(self, index: _Origins, options: _Origins, count: int) -> _Origins:
        return self._through("pick", index, options)

    def ripple(self, outcomes: _Origins, first: int, count: int) -> _Origins:
        return self._through("ripple", outcomes)

    def repeat(self, step: Callable[[_State], _State], state: _State, *, per_place_of: _Origins) -> _State:
        while (grown := tuple(map(self.join, state, step(state)))) != state:
            state = grown
        return state


def _edges_of_any_length(model: keras.Model) -> Edges:
    """The arrows of a `long.*` model, found by running its wiring on origins in place of digits."""
    wires = _GraphWires()
    outputs = WIRINGS[model.get_layer("wiring").operation](wires, *(_Origins(frozenset(name)) for name in "ab"))
    wires._through("answer", *keras.tree.flatten(outputs))
    return wires.edges


def diagram(model: keras.Model) -> str:
    """A circuit as a Markdown block of Mermaid."""
    edges = sorted(_edges_of_any_length(model) if model.name.startswith("long") else _edges_of_functional(model))
    lines = ["flowchart TD"]
    for name in sorted({name for edge in edges for name in edge}):
        if name in BRICKS:
            lines.append(f'{name}["{name}<br>({BRICKS[name].kind})"]:::{BRICKS[name].kind}')
        elif name in _ROUTING:
            lines.append(f'{name}["{_ROUTING[name]}<br>(wiring)"]:::wiring')
        else:
            lines.append(f"{name}([{name}])")
    lines += [f"{source} --> {target}" for source, target in edges]
    lines += [f"classDef {kind} {style},color:#1b1f24" for kind, style in _STYLES.items()]
    return "```mermaid\n" + "\n  ".join(lines) + "\n```\n"
