// A scan: one cell that runs along the digits and passes on a letter. It interprets the `Wiring` of wiring.py.
// The cell is the table of the network's output on every input. The marking only says which digit was due.
/* global argmax, blankBoard, cellAt, digitsOf, lengthsOf, numberAt, operandEntries, placeKey, tile, workOut */
/* exported ScanEngine */

const [ROW, MESSAGE, X, Y, DIGIT, SCAN_CHANNELS] = [0, 1, 2, 3, 4, 5];
const OPENING_MESSAGE = 0;

class ScanEngine {
  constructor(network, problem) {
    const { wiring, base } = network.scan;
    const { sheet, labels, groups } = tile(network, lengthsOf(problem, base));
    Object.assign(this, { network, wiring, base, sheet, labels, width: groups.length, schedule: null });
    const columns = groups.map((_, column) => column);
    this.order = wiring.from_top ? columns : columns.toReversed();
    this.hasManyRows = wiring.shifts.length > 0;
    this.readsEarlierRows = wiring.columns === "earlier";
    this.columnOperands = this.readsEarlierRows ? [] : [...wiring.columns];
    // A row with trials may take a pair of digits, which is then one number here.
    this.digitsARow = wiring.trials ? -wiring.shifts[0] : 1;
    const rowDigits = wiring.rows ? this.#digitsByRow(problem[wiring.rows]) : [0];
    this.rowDigits = wiring.rows_from_top ? rowDigits : rowDigits.toReversed();
    this.opening = this.rowDigits.flatMap((rowDigit) => this.#givenLines(problem, rowDigit));
    this.operandAt = new Map(this.rowDigits.flatMap((_, pass) => this.#operandsOf(pass)));
    // Whether a reader has handed the cell a letter that it never reads there.
    this.isThrown = false;
    // The written digits that moved off the edge when the next pass was laid out.
    this.fallenOff = [];
  }

  // The highest comes first.
  #digitsByRow(operand) {
    const size = BigInt(this.base ** this.digitsARow);
    const digits = [Number(operand % size)];
    for (let rest = operand / size; rest > 0; rest /= size) digits.unshift(Number(rest % size));
    return digits;
  }

  #givenLines(problem, rowDigit) {
    const { wiring, base, width } = this;
    const marks = Array.from({ length: wiring.end_marks }, (_, mark) => base + mark);
    const digits = (number) => digitsOf(number, width - marks.length, base);
    const [xName, yName] = this.columnOperands;
    const lines = blankBoard(SCAN_CHANNELS, width);
    if (!wiring.trials) lines[ROW].fill(rowDigit);
    lines[MESSAGE][this.order[0]] = OPENING_MESSAGE;
    if (!this.readsEarlierRows) lines[X] = [...digits(xName ? problem[xName] : rowDigit), ...marks];
    if (!this.hasManyRows) lines[Y] = [...digits(yName ? problem[yName] : 0), ...marks.map(() => 0)];
    if (wiring.trials) lines[Y].splice(-this.digitsARow, Infinity, ...digitsOf(rowDigit, this.digitsARow, base));
    return lines;
  }

  #operandsOf(pass) {
    const { wiring, width } = this;
    const placesOf = (line) => this.order.map((_, column) => [pass * SCAN_CHANNELS + line, column]);
    const entries = this.columnOperands.flatMap((operand, index) =>
      operandEntries(operand, placesOf(X + index).slice(0, width - wiring.end_marks)),
    );
    if (!wiring.rows) return entries;
    const power = this.digitsARow * (wiring.rows_from_top ? this.rowDigits.length - 1 - pass : pass);
    const entry = (place, above) => [placeKey(place), { operand: wiring.rows, power: power + above }];
    if (wiring.trials) return [...entries, ...placesOf(Y).slice(-this.digitsARow).toReversed().map(entry)];
    const copies = wiring.columns ? placesOf(ROW) : [...placesOf(ROW), placesOf(X).at(-1)];
    return [...entries, ...copies.map((place) => entry(place, 0))];
  }

  // How many values a cell can hold.
  valuesAt([line]) {
    const [, xDigits, yDigits, messages] = this.network.shape;
    return [this.wiring.rows ? this.base : 1, messages, xDigits, yDigits, this.network.scan.answer_base][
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
      if (this.hasManyRows) yield this.#layOut(board, pass);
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
    const { wiring, width } = this;
    const { message, scores } = this.network.layers;
    const top = pass * SCAN_CHANNELS;
    const before = board[top - SCAN_CHANNELS + DIGIT] ?? Array(width).fill(0);
    const shift = wiring.shifts[wiring.shifts.length > 1 ? argmax(scores.kernel) : 0];
    const y = before.map((_, column) => before[column - shift] ?? 0);
    const fallen = before.flatMap((_, column) => (column + shift in before ? [] : [column]));
    if (pass) this.fallenOff.push(...fallen.map((column) => [top - SCAN_CHANNELS + DIGIT, column]));
    const asWrites = (line, digits) => digits.map((digit, column) => ({ place: [top + line, column], digit }));
    const x = this.readsEarlierRows ? this.#earlierDigits(board, pass) : board[top + X];
    const xWrites = this.readsEarlierRows ? asWrites(X, x) : [];
    if (!wiring.trials) return [...xWrites, ...asWrites(Y, y)];

    const moved = y.slice(0, -this.digitsARow);
    const withBroughtDown = [...moved, ...board[top + Y].slice(moved.length)];
    const trialScores = Array.from({ length: this.base }, (_, trial) => {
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
    const { wiring, width } = this;
    const last = board.at(-1).map((_, column) => [board.length - 1, column]);
    let parts = [last];
    if (wiring.trials) {
      const kept = this.rowDigits.map((_, pass) => [pass * SCAN_CHANNELS + ROW, width - 1]);
      parts = [wiring.rows_from_top ? kept : kept.toReversed(), last];
    } else if (this.network.scan.parts === 2) {
      parts = [last.slice(0, -wiring.end_marks), last.slice(-wiring.end_marks)];
    }
    return parts.map((places) => numberAt(board, places, this.network.scan.answer_base));
  }
}
