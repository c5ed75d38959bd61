"""A scan's work as text, in its own symbols."""

from collections.abc import Sequence

import numpy as np

from arith_zoo.core.digits import Array
from arith_zoo.families.scan.certificate import explore
from arith_zoo.families.scan.explaining import meanings
from arith_zoo.families.scan.identities import Identity
from arith_zoo.families.scan.layouts import Layout
from arith_zoo.families.scan.table import Table, symbol


def draw_work(table: Table, layout: Layout, identity: Identity, passes: Sequence[Array]) -> str:
    """A block for each pass, with the highest digit on the left. Each message stands over the cell that reads it."""
    row_name, *column_names = layout.inputs
    reach, blocks = explore(table, identity), []
    for entries in passes:
        drawn = entries[::-1] if layout.from_the_ones else entries
        rows, x, y, read = np.unravel_index(drawn, table.shape)
        row = int(rows[0])
        lines = {"message": list(map(symbol, read))}
        lines |= {name: list(map(layout.text, each)) for name, each in zip(column_names, (x, y), strict=True) if name}
        lines["writes"] = list(map(layout.text, table.digit[drawn]))
        meant = meanings(reach.states.get(row, {}), identity)
        key = [f"{symbol(each)} = {meant.get(each, 'nothing known')}" for each in np.unique(read).tolist()]
        block = [f"  {name:<9}{' '.join(cells)}" for name, cells in lines.items()]
        block[0] += f"    {', '.join(key)}"
        blocks.append("\n".join([f"{row_name} = {layout.text(row)}", *block] if row_name else block))
    way = "right to left" if layout.from_the_ones else "left to right"
    return "\n".join([*blocks, f"Each pass runs from {way}. {layout.reading}"])
