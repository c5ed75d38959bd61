// A scan: one cell that runs along the digits and passes on a letter. It follows the `Plan` of plan.py.
// The cell is the table of the network's output on every input. The marking only says which digit was due.
/* global argmax, blankBoard, cellAt, digitsOf, lengthsOf, numberAt, operandEntries, placeKey, tile, workOut */
/* exported ScanEngine */

const [ROW, MESSAGE, X, Y, DIGIT, SCAN_CHANNELS] = [0, 1, 2, 3, 4, 5];
const OPENING_MESSAGE = 0;

// On paper the highest item comes first, and a step of 1 starts from the ones. Applied twice, it changes nothing.
const inOrder = (items, step) => (step > 0 ? items.toReversed() : items);

class ScanEngine {
  constructor(network, problem) {
    const { plan, base } = network.scan;
    const { sheet, labels, groups } = tile(network, lengthsOf(problem, base));
    Object.assign(this, { network, plan, base, sheet, labels, width: groups.length, schedule: null });
    this.order = inOrder([...groups.keys()], plan.cell_step);
    this.rowDigits = inOrder(this.#digitsByRow(problem[plan.row_operand] ?? 0n), plan.row_step);
    this.opening = this.rowDigits.flatMap((rowDigit) => this.#givenLines(problem, rowDigit));
    this.operandAt = new Map(this.rowDigits.flatMap((_, pass) => this.#operandsOf(pass)));
    // Whether a reader has handed the cell a letter that it never reads there.
    this.isThrown = false;
    // The written digits that moved off the edge when the next pass was laid out.
    this.fallenOff = [];
  }

  // The highest comes first. A row may take a pair of digits, which is then one number here.
  #digitsByRow(operand) {
    const size = BigInt(this.base ** this.plan.digits_a_row);
    const digits = [Number(operand % size)];
    for (let rest = operand / size; rest > 0; rest /= size) digits.unshift(Number(rest % size));
    return digits;
  }

  // The line of each of the cell's inputs, with what feeds it.
  get #feeds() {
    return [
      [ROW, this.plan.row],
      [X, this.plan.x],
      [Y, this.plan.y],
    ];
  }

  // What the problem itself puts on the lines of a pass. The other feeds are written as the pass is laid out.
  #givenLines(problem, rowDigit) {
    const { plan, base, width } = this;
    const inColumns = (number) => [...digitsOf(number, width - plan.marks.length, base), ...plan.marks.map(() => 0)];
    const lines = blankBoard(SCAN_CHANNELS, width);
    for (const [line, feed] of this.#feeds) {
      if (feed === "a" || feed === "b") lines[line] = inColumns(problem[feed]);
      else if (feed === "row digit at the ones") lines[line] = inColumns(rowDigit);
      else if (feed === "zero") lines[line].fill(0);
    }
    // A row's digit is shown even if its cells read it only at the ones.
    if (plan.row !== "trial") lines[ROW].fill(rowDigit);
    lines[MESSAGE][this.order[0]] = OPENING_MESSAGE;
    const endWith = (line, digits) => lines[line].splice(width - digits.length, Infinity, ...digits);
    endWith(X, plan.marks.toReversed());
    if (plan.brought_down) endWith(Y, digitsOf(rowDigit, plan.brought_down, base));
    return lines;
  }

  #operandsOf(pass) {
    const { plan, width } = this;
    const placesOf = (line) => this.order.map((_, column) => [pass * SCAN_CHANNELS + line, column]);
    const entries = this.#feeds
      .filter(([, feed]) => feed === "a" || feed === "b")
      .flatMap(([line, operand]) => operandEntries(operand, placesOf(line).slice(0, width - plan.marks.length)));
    if (!plan.row_operand) return entries;
    const power = plan.digits_a_row * (plan.row_step > 0 ? pass : this.rowDigits.length - 1 - pass);
    const entry = (place, above) => [placeKey(place), { operand: plan.row_operand, power: power + above }];
    if (plan.brought_down) return [...entries, ...placesOf(Y).slice(-plan.brought_down).toReversed().map(entry)];
    const copies = plan.row === "row digit" ? placesOf(ROW) : [...placesOf(ROW), placesOf(X).at(-1)];
    return [...entries, ...copies.map((place) => entry(place, 0))];
  }

  // How many values a cell can hold.
  valuesAt([line]) {
    const [, xDigits, yDigits, messages] = this.network.shape;
    return [this.plan.row_operand ? this.base : 1, messages, xDigits, yDigits, this.network.scan.answer_base][
      line % SCAN_CHANNELS
    ];
  }

  // Every cell of a pass reads the same trial.
  copiesOf([line, column]) {
    return line % SCAN_CHANNELS === ROW ? this.order.map((other) => [line, other]) : [[line, column]];
  }

  #entry(row, x, y, message) {
    const [rows, xDigits, yDigits, messages] = this.network.shape;
    return (((rows > 1 ? row : 0) * xDigits + x) * yDigits + y) * messages + message;
  }

  *steps(board, held) {
    for (const pass of this.rowDigits.keys()) {
      if (this.plan.rows) yield this.#layOut(board, pass);
      for (const index of this.order.keys()) yield this.#write(board, held, pass * SCAN_CHANNELS, index);
    }
  }

  #write(board, held, top, index) {
    const [column, next] = this.order.slice(index, index + 2);
    const [row, x, y, message] = [ROW, X, Y, MESSAGE].map((line) => cellAt(board, [top + line, column]));
    const { layers, marking, meanings } = this.network;
    if (index === 0) this.owed = marking?.opening[row] ?? null;
    if (marking && held.has(placeKey([top + MESSAGE, column]))) {
      this.owed = meanings[index ? "later" : "first"][row][message];
      this.isThrown ||= this.owed === null;
    }
    const output = (name) => layers[name]?.kernel[this.#entry(row, x, y, message)];
    const due = this.#due(row, x, y) ?? output("digit");
    const written = { place: [top + DIGIT, column], digit: output("digit"), due, confidence: output("digitShare") };
    if (next === undefined) return [written];
    return [written, { place: [top + MESSAGE, next], digit: output("message"), confidence: output("messageShare") }];
  }

  #due(row, x, y) {
    const { marking, scan } = this.network;
    if (this.owed === null) return null;
    const given = [row, x, y, this.owed];
    const digit = workOut(marking.digit, given);
    this.owed = workOut(marking.next_owed, given);
    return digit >= 0 && digit < scan.answer_base ? digit : null;
  }

  #layOut(board, pass) {
    const { plan, width } = this;
    const { message, scores } = this.network.layers;
    const top = pass * SCAN_CHANNELS;
    const before = board[top - SCAN_CHANNELS + DIGIT] ?? Array(width).fill(0);
    const shift = plan.shifts[plan.shifts.length > 1 ? argmax(scores.kernel) : 0];
    const y = before.map((_, column) => before[column - shift] ?? 0);
    const fallen = before.flatMap((_, column) => (column + shift in before ? [] : [column]));
    if (pass) this.fallenOff.push(...fallen.map((column) => [top - SCAN_CHANNELS + DIGIT, column]));
    const asWrites = (line, digits) => digits.map((digit, column) => ({ place: [top + line, column], digit }));
    const x = plan.x === "earlier" ? this.#earlierDigits(board, pass) : board[top + X];
    const xWrites = plan.x === "earlier" ? asWrites(X, x) : [];
    if (plan.row !== "trial") return [...xWrites, ...asWrites(Y, y)];

    const moved = y.slice(0, -plan.brought_down);
    const withBroughtDown = [...moved, ...board[top + Y].slice(moved.length)];
    const trialScores = Array.from({ length: plan.passes_a_row }, (_, trial) => {
      const passOn = (read, column) => message.kernel[this.#entry(trial, x[column], withBroughtDown[column], read)];
      return scores.row(trial)[this.order.reduce(passOn, OPENING_MESSAGE)];
    });
    return [...asWrites(ROW, Array(width).fill(argmax(trialScores))), ...xWrites, ...asWrites(Y, moved)];
  }

  // The digit or kept trial of each earlier row, and then a 0 at the ones.
  #earlierDigits(board, pass) {
    const digits = Array.from({ length: pass }, (_, earlier) => board[earlier * SCAN_CHANNELS + ROW][0]);
    return [...Array(this.width - 1 - pass).fill(0), ...digits, 0];
  }

  answer(board) {
    const { plan, width } = this;
    const last = board.at(-1).map((_, column) => [board.length - 1, column]);
    const kept = this.rowDigits.map((_, pass) => [pass * SCAN_CHANNELS + ROW, width - 1]);
    return plan.parts.map(({ in_kept_trials, start, stop }) => {
      const places = in_kept_trials ? inOrder(kept, plan.row_step) : last.slice(width - (stop ?? width), width - start);
      return numberAt(board, places, this.network.scan.answer_base);
    });
  }
}
