"""From examples to a short formula that gives them all. `finding.find_formula` is the way in.

There are far too many formulas of four operations to try each. So the search lists only those of up to two, in the
*bank*, and works toward them from the answers. Take `(a*b + c) % 97`:

1. Undo the last operation, `% 97`. That gives a *goal*: on each row, what lies under it must have a known remainder.
2. Undo one more *step*, `+`, with `c` as the known argument, or *sibling*. The other argument is the *unknown*.
3. *Join* the goal with the bank: look up the formulas whose values are the ones that the unknown needs, and find `a*b`.

The *agenda* orders all such joins, cheap and likely ones first. Polynomials are solved for, also under a `%` or a
`//`. A formula with an `if` is put together from two partial fits. Comparisons, powers such as `2**a` and calls of the
user's bricks are listed apart. `chance` then judges whether a fit means anything, and `finding` checks it on every row.
"""
