"""A composition as one Lean 4 file, with the theorem that its networks and wiring give what the program means.

The wiring is written out from the same functions that the solver follows, those of `arithmetic.txt` among them.
`proofs/arithmetic.lean` has a section for each of those, with its meaning and its proof, so a change to one must be
proved again. The user's own functions need only the rules of `proofs/control.lean`.
"""

import hashlib
import re
from collections.abc import Mapping
from importlib import resources
from itertools import filterfalse

from arith_zoo.models.composed.language.linking import ZOO_SCANS, link
from arith_zoo.models.composed.language.program import MOST_DIGITS, MOST_ROUNDS, Call, Definition, Loop, Program
from arith_zoo.models.composed.prove.code import BodyWriter, Callee, nodes_in
from arith_zoo.models.composed.prove.formulas import formula_theorems
from arith_zoo.models.composed.prove.networks import brick_meaning, calling, result_type
from arith_zoo.models.composed.recipe import ComposedRecipe
from arith_zoo.models.composed.run.instructions import listing_of
from arith_zoo.models.scan.prove.lean import LEAN_VERSION, namespace_of, network_lean, plain_name
from arith_zoo.models.scan.spec.table import Table

_HEADER = f"""\
/-! # A program of networks that is exact on every input

arith-zoo wrote this file from a program and its networks' weights. Check it with `lean FILE`; it needs no library.
Files of this form were checked with Lean {LEAN_VERSION}.

`Wired.program` is the program on signs and rows of digits, where the networks' tables do all the arithmetic.
`Python.program` is the same text on Lean's integers, where `//` and `%` round down as in Python. The claim is
`program_is_exact`, at the end: the two agree on every input. Any theorems after it restate it as a formula.
Where the program fails, as on a zero divisor or a negative exponent, both are `none`. If it has loops of its own, both
are also `none` when one needs more than `bound` rounds, and the theorem holds for every `bound`.

The solver also stops at a number of more than {MOST_DIGITS:,} digits, and after {MOST_ROUNDS:,} rounds of loops in all.
Those two limits are not part of the theorem.
-/"""

_OPTIONS = """\
set_option autoImplicit false
set_option linter.unusedVariables false
set_option linter.unusedSimpArgs false"""

_NO_LIMITS = """\
-- A long program is a deep term.
set_option maxRecDepth 100000
set_option maxHeartbeats 0
set_option synthInstance.maxSize 100000"""

_RULES = ("sequence", "branching", "testing", "giving", "resuming", "looping", "failing")
"""The theorems of `proofs/control.lean`, which carry agreement through each kind of statement."""


def composition_lean(recipe: ComposedRecipe, tables: Mapping[str, Table], hashes: Mapping[str, str]) -> str:
    """The text of a file that Lean accepts only if every table keeps its law. Both mappings are by network."""
    program, bricks = link(recipe)
    networks = {name: _network_namespace(name, index) for index, name in enumerate(listing_of(program).networks)}
    used, proofs = _used(program), _sections()
    sections = [
        *(
            network_lean(bricks[name].scan, tables[name], bricks[name].claim, namespace, hashes[name])
            for name, namespace in networks.items()
        ),
        _OPTIONS,
        _proofs("numbers"),
        _proofs("control"),
        "/-! ## Calling the networks -/",
    ]
    for name, namespace in networks.items():
        sections += [calling(namespace, bricks[name]), proofs.get(f"network.{name}", "")]
    sections += ["/-! ## The wiring of Python's operators -/"]
    sections += [proofs.get(name, "") for name in program.externals if name in used and name.startswith("wiring.")]

    functions = _Functions(program, networks)
    called = [name for name in program.functions if name in used]
    for name in filter(_is_built_in, called):
        sections += [functions.definition(name, "Wired", "Number"), proofs[name]]
    sections += ["/-! ## The program -/", _NO_LIMITS]
    for name in filterfalse(_is_built_in, called):
        network = name.removeprefix("program.")
        sections.append(functions.definition(name, "Wired", "Number"))
        if network in networks:
            sections.append(brick_meaning(functions.names[name], networks[network], bricks[network]))
        else:
            sections += [functions.definition(name, "Python", "Int"), functions.agreement(name)]

    theorems = {"program_is_exact": functions.claim()} | formula_theorems(program)
    sections += ["/-! ## The claim -/", *theorems.values()]
    body = "\n\n".join(section.strip() for section in sections if section)
    namespace = namespace_of(recipe.name, hashlib.sha256(body.encode()).hexdigest())
    axioms = f"#print axioms {namespace}.{list(theorems)[-1]}"
    return f"{_HEADER}\n\n{_quoted(recipe.program)}\n\nnamespace {namespace}\n\n{body}\n\nend {namespace}\n\n{axioms}\n"


def _proofs(name: str) -> str:
    return (resources.files(__package__) / "proofs" / f"{name}.lean").read_text("utf-8")


def _sections() -> dict[str, str]:
    """The sections of `proofs/arithmetic.lean`, by the name of the function that each is about."""
    _, *parts = re.split(r"^/-! ### (\S+) -/$", _proofs("arithmetic"), flags=re.MULTILINE)
    return dict(zip(parts[::2], parts[1::2], strict=True))


def _quoted(program: str) -> str:
    """Only the end of its line can close this kind of comment."""
    lines = (line.expandtabs(4) for line in program.strip("\n").splitlines())
    shown = ("".join(letter if letter.isprintable() else "?" for letter in line) for line in lines)
    return "\n".join(["-- The program:", *(f"--   {line}".rstrip() for line in shown)])


def _network_namespace(name: str, index: int) -> str:
    return plain_name(name) if name in ZOO_SCANS else f"{plain_name(name)}_network{index}"


def _is_built_in(name: str) -> bool:
    return not name.startswith("program.")


def _calls(function: Definition) -> list[str]:
    return sorted({node.function for node in nodes_in(function.body) if isinstance(node, Call)})


def _used(program: Program) -> set[str]:
    """The program, and all that it calls at any remove."""
    used = {program.main}
    for name, function in reversed(list(program.functions.items())):
        if name in used:
            used.update(_calls(function))
    return used


class _Functions:
    """Writes a program's functions. A user's name gets an ending, so that it is no keyword and no other's name."""

    def __init__(self, program: Program, networks: Mapping[str, str]) -> None:
        self._program = program
        self.names = {name: name.partition(".")[2] for name in [*program.externals, *program.functions]}
        self.names |= {f"network.{name}": f"{namespace}.run" for name, namespace in networks.items()}
        self._bounded: set[str] = set()
        """The functions that take a bound, since they or those that they call have a loop of the user's."""
        own = [name for name in program.functions if not _is_built_in(name)]
        for index, name in enumerate(own, start=1):
            function = program.functions[name]
            self.names[name] = "program" if name == program.main else f"{plain_name(self.names[name])}_def{index}"
            has_loop = any(isinstance(node, Loop) for node in nodes_in(function.body))
            if has_loop or self._bounded.intersection(_calls(function)):
                self._bounded.add(name)
        results = {name: signature.results for name, signature in program.externals.items()}
        results |= {name: function.results for name, function in program.functions.items()}
        self._callees = {name: Callee(self._applied(name), count) for name, count in results.items()}

    def _applied(self, name: str) -> str:
        return self.names[name] + " bound" * (name in self._bounded)

    def _binders(self, name: str, operands: list[str], number: str) -> str:
        return "(bound : Nat) " * (name in self._bounded) + f"({' '.join(operands)} : {number})"

    def definition(self, name: str, namespace: str, number: str) -> str:
        function = self._program.functions[name]
        body = BodyWriter(function, self._callees, "forever" if _is_built_in(name) else "loop bound")
        binders, result = self._binders(name, body.parameters, number), result_type(number, function.results)
        return f"def {namespace}.{self.names[name]} {binders} : {result} :={body.text}"

    def _statement(self, name: str, operands: list[str]) -> str:
        wired = " ".join([f"Wired.{self._applied(name)}", *(f"(number {operand})" for operand in operands)])
        python = " ".join([f"Python.{self._applied(name)}", *operands])
        return f"{self._binders(name, operands, 'Int')} :\n    {wired} = ({python}).map written"

    def agreement(self, name: str) -> str:
        """Both sides have one shape, so one rule fits at each step."""
        function, own = self._program.functions[name], self.names[name]
        operands = [f"a{index}" for index in range(len(function.parameters))]
        rules = [*_RULES, *(self.names[called] for called in _calls(function))]
        return "\n".join(
            [
                f"theorem Agrees.{own} {self._statement(name, operands)} := by",
                f"  unfold Wired.{own} Python.{own}",
                "  repeat' with_reducible_and_instances first",
                *(f"    | apply Agrees.{rule}" for rule in rules),
                "    | apply not_congr\n    | intro _\n    | rfl",
            ]
        )

    def claim(self) -> str:
        main, operands = self._program.main, self._program.input_names
        proof = " ".join([f"Agrees.{self._applied(main)}", *operands])
        return f"theorem program_is_exact {self._statement(main, operands)} :=\n  {proof}"
