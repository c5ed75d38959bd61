// A scan: one cell that runs along the digits and passes on a letter. The wiring is that of layouts.py.
/* global argmax, blankBoard, cellAt, digitsOf, numberAt, softmaxOf, tile */
/* exported ScanEngine */

const [ROW, MESSAGE, X, Y, DIGIT, SCAN_CHANNELS] = [0, 1, 2, 3, 4, 5];
const OPENING_MESSAGE = 0;
const END_MARK = 10;

// What is given of each pass: its row's digit, and the x and y of each cell.
const SCAN_INPUTS = {
  Columns: ({ a, b }, width) => [{ row: 0, x: digitsOf(a, width), y: digitsOf(b, width) }],
  Rectangle: ({ a, b }, width) => digitsOf(b).map((row) => ({ row, x: digitsOf(a, width) })),
  Downward: ({ a, b }, width) => [{ row: Number(b), x: [...digitsOf(a), END_MARK], y: digitsOf(0, width) }],
  Trials: ({ a, b }, width) => digitsOf(a).map((broughtDown) => ({ x: digitsOf(b, width), broughtDown })),
};

class ScanEngine {
  constructor(network, problem) {
    const { sheet, labels, groups } = tile(network, problem);
    Object.assign(this, { network, sheet, labels, width: groups.length, schedule: null });
    const columns = groups.map((_, column) => column);
    this.order = network.wiring === "Downward" ? columns : columns.toReversed();
    this.passes = SCAN_INPUTS[network.wiring](problem, this.width);
    this.opening = this.passes.flatMap(({ row, x, y }) => {
      const lines = blankBoard(SCAN_CHANNELS, this.width);
      if (row !== undefined) lines[ROW].fill(row);
      lines[MESSAGE][this.order[0]] = OPENING_MESSAGE;
      return Object.assign(lines, { [X]: x, [Y]: y ?? lines[Y] });
    });
  }

  // The network: each hidden unit multiplies one learned number for each input.
  #cell(row, x, y, message) {
    const { layers, inputs, productScale } = this.network;
    const hidden = new Float64Array(layers.message_factor.units).fill(productScale);
    [...inputs, "message"].forEach((name, index) => {
      if (name) layers[`${name}_factor`].row([row, x, y, message][index]).forEach((each, unit) => (hidden[unit] *= each));
    });
    return [layers.digit, layers.next_message].map((layer) => {
      const logits = layer.onValues(hidden);
      return { digit: argmax(logits), confidence: softmaxOf(logits, argmax(logits)) };
    });
  }

  *steps(board, taken) {
    const plan = this.passes.flatMap(({ y }, pass) => [
      ...(y ? [] : [() => this.#layOut(board, pass)]),
      ...this.order.map((_, index) => () => this.#write(board, pass * SCAN_CHANNELS, index)),
    ]);
    for (const step of plan.slice(taken)) yield step();
  }

  #write(board, top, index) {
    const [column, next] = this.order.slice(index, index + 2);
    const [digit, message] = this.#cell(...[ROW, X, Y, MESSAGE].map((line) => cellAt(board, [top + line, column])));
    const passed = next === undefined ? [] : [{ ...message, place: [top + MESSAGE, next] }];
    return [{ ...digit, place: [top + DIGIT, column] }, ...passed];
  }

  #layOut(board, pass) {
    const top = pass * SCAN_CHANNELS;
    const before = board[top - SCAN_CHANNELS + DIGIT] ?? digitsOf(0, this.width);
    const asWrites = (line, digits) => digits.map((digit, column) => ({ place: [top + line, column], digit }));
    if (this.network.wiring === "Rectangle") {
      const shift = argmax(this.network.layers.shift.row(0));
      return asWrites(Y, before.map((_, column) => before[column + 1 - shift] ?? 0));
    }
    const y = [...before.slice(1), this.passes[pass].broughtDown];
    const scores = digitsOf(0, this.sheet.base).map((_, trial) => {
      const passOn = (message, column) => this.#cell(trial, board[top + X][column], y[column], message)[1].digit;
      return this.network.layers.scores.row(trial)[this.order.reduce(passOn, OPENING_MESSAGE)];
    });
    return [...asWrites(ROW, Array(this.width).fill(argmax(scores))), ...asWrites(Y, y)];
  }

  answer(board) {
    const last = board.at(-1).map((_, column) => [board.length - 1, column]);
    const parts = {
      Downward: [last.slice(0, -1), last.slice(-1)],
      Trials: [this.passes.map((_, pass) => [pass * SCAN_CHANNELS + ROW, 0]), last],
    };
    return (parts[this.network.wiring] ?? [last]).map((places) => numberAt(board, places));
  }
}
