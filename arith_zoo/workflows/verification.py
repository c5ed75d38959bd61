"""Checking stored models afresh: their certificates, and their weights against their cards."""

from collections.abc import Iterator

from arith_zoo.core.certificate import Check
from arith_zoo.core.errors import InputError
from arith_zoo.entries import store
from arith_zoo.entries.card import weights_hash


def certified_names() -> list[str]:
    return [name for name in store.names() if store.card(name).status == "certified"]


def verify(source: str) -> Iterator[Check]:
    """The checks of one model. Damaged weights are loaded too, so that the input which they break can be named."""
    from arith_zoo.runtime.compiled import precision

    card = store.card(source)
    recipe, model = card.recipe, store.read_model(store.locate(source), card.recipe)
    certificate = recipe.certify(model)
    if certificate is None:
        raise InputError(f"{recipe.name} has no certificate to check; arith-zoo evaluate measures it")
    yield from certificate.checks
    if weights_hash(model) != card.weights_sha256:
        yield Check("the weights", 1, None, "they do not match the hash in the card")

    # A circuit holds copies of its bricks. Where a published one differs, it must serve in the same wiring.
    published = {name: store.read_model(store.locate(name), store.card(name).recipe) for name in recipe.bricks}
    if changed := [name for name, brick in published.items() if weights_hash(brick) != card.bricks[name]]:
        with precision(recipe.float64):
            rewired = recipe.certify(recipe.begin(published))
        failures = {check.part: check.failure for check in (rewired.checks if rewired else ())}
        for name in changed:
            yield Check(f"the published {name}", 1, None, failures[name] or "it is not the one in this circuit")
