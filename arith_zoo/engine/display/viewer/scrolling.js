// Keeping the work in sight: the size of the cells, and the scrolling of the paper that holds them.
/* exported fitCells, followWork */

const LARGEST_CELL = 44;
// These have just room for a digit, and for a digit with another in its corner.
const [SMALLEST_CELL, SMALLEST_CORNERED_CELL] = [14, 20];
const SCROLLING_CELL = 26;
const MOST_CELLS_MEASURED = 24;

// The whole board if it can be read that small, or else its whole width, or else cells that are easy to read.
function fitCells(paper, table) {
  const rows = table.root.querySelectorAll("tr:not([hidden])").length;
  const sizeAcross = (width) => Math.floor((width - table.labelWidth - 4) / table.columns) - 1;
  // A board that is shown whole needs no room for scroll bars.
  const whole = Math.min(sizeAcross(paper.offsetWidth), Math.floor((paper.offsetHeight - 4) / rows) - 1, LARGEST_CELL);
  const wide = sizeAcross(paper.clientWidth);
  const isSquarish = rows < 2 * table.columns;
  const choices = [(whole >= SCROLLING_CELL || isSquarish) && whole, Math.min(wide, SCROLLING_CELL), SCROLLING_CELL];
  const smallest = table.hasCorners ? SMALLEST_CORNERED_CELL : SMALLEST_CELL;
  // Thousands of small cells are hard to read, and slow to paint.
  const size = table.isVast ? SCROLLING_CELL : choices.find((choice) => choice >= smallest);
  table.root.style.setProperty("--cell", `${size}px`);
  table.root.classList.toggle("large", size >= 37);
  table.root.classList.toggle("tiny", size < SCROLLING_CELL);
}

function boxAround(cells) {
  const boxes = cells.map((cell) => cell.getBoundingClientRect());
  const edge = (side, outermost) => outermost(...boxes.map((box) => box[side]));
  return {
    left: edge("left", Math.min),
    right: edge("right", Math.max),
    top: edge("top", Math.min),
    bottom: edge("bottom", Math.max),
  };
}

// The part of the paper that the labels and the pinned lines do not cover.
function clearView(paper, table) {
  const { left, top } = paper.getBoundingClientRect();
  const pinned = table.rows.reduce((sum, { line, row }) => sum + (line.pinned ? row.offsetHeight : 0), 0);
  const [right, bottom] = [left + paper.clientWidth, top + paper.clientHeight];
  return { left: left + table.labelWidth, right, top: top + pinned, bottom };
}

function distanceTo(start, end, viewStart, viewEnd) {
  const spare = Math.min(2 * SCROLLING_CELL, (viewEnd - viewStart - (end - start)) / 2);
  return Math.min(start - spare - viewStart, 0) + Math.max(end + spare - viewEnd, 0);
}

// `groups` of cells, from the most that should be seen to the least that must. The page itself never moves.
function followWork(paper, table, groups) {
  const view = clearView(paper, table);
  const inSight = (cell) => !cell.closest("tr").hidden && !cell.closest("tr.pinned");
  // Measuring a cell of a vast table lays out its row, even one that is out of sight.
  const isQuickToMeasure = (group) => !table.isVast || group.length <= MOST_CELLS_MEASURED;
  for (const group of groups.filter(isQuickToMeasure)) {
    const cells = group.filter(inSight);
    if (!cells.length) continue;
    const { left, right, top, bottom } = boxAround(cells);
    if (right - left <= view.right - view.left && bottom - top <= view.bottom - view.top) {
      paper.scrollBy(distanceTo(left, right, view.left, view.right), distanceTo(top, bottom, view.top, view.bottom));
      return;
    }
  }
}
