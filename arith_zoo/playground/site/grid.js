// A grid network: one rule on each cell's 3 x 3 window, until the board stops changing.
/* global BLANK, argmax, blankBoard, cellAt, digitsOf, lengthsOf, numberAt, operandEntries, placeKey, relu, softmaxOf,
   tile */
/* exported GridEngine */

const AROUND = [-1, 0, 1].flatMap((down) => [-1, 0, 1].map((right) => [down, right]));

class GridEngine {
  constructor(network, problem) {
    const { sheet, labels, rows, groups } = tile(network, lengthsOf(problem));
    Object.assign(this, { network, sheet, labels, height: rows.length, width: groups.length });
    this.opening = blankBoard(labels.length, this.width);
    this.answerPlaces = [];
    const operandPlaces = { a: [], b: [] };
    rows.forEach(([band, row], index) =>
      groups.forEach((group, column) => {
        const { given, answer } = network.kinds[band][row][group];
        const line = (channel) => index * network.channels.length + network.channels.indexOf(channel);
        for (const [channel, value] of Object.entries(given)) {
          if (value in operandPlaces) operandPlaces[value].push([line(channel), column]);
          else this.opening[line(channel)][column] = value;
        }
        for (const [channel, part] of Object.entries(answer)) {
          (this.answerPlaces[part] ??= []).push([line(channel), column]);
        }
      }),
    );
    for (const [operand, places] of Object.entries(operandPlaces)) {
      const digits = digitsOf(problem[operand], places.length);
      places.forEach(([line, column], index) => (this.opening[line][column] = digits[index]));
    }
    this.operandAt = new Map(Object.entries(operandPlaces).flatMap((entry) => operandEntries(...entry)));
    this.schedule = this.#schedule();
  }

  // The written method does each job at the first step at which all that it reads is filled.
  #schedule() {
    const filled = this.opening.map((line) => line.map((digit) => digit !== BLANK));
    const isReady = (job) => job.reads.every((place) => cellAt(filled, place));
    const schedule = [];
    for (let waiting = this.sheet.jobs; waiting.length;) {
      const ready = new Set(waiting.filter(isReady));
      for (const [line, column] of [...ready].flatMap((job) => job.writes)) filled[line][column] = true;
      schedule.push([...ready]);
      waiting = waiting.filter((job) => !ready.has(job));
    }
    return schedule;
  }

  #window(row, column) {
    const isOnBoard = ([r, c]) => r >= 0 && r < this.height && c >= 0 && c < this.width;
    return AROUND.map(([down, right]) => [row + down, column + right]).map((cell) => (isOnBoard(cell) ? cell : null));
  }

  // A cell whose window has not changed would only write the same again. The rule may not write in `held` cells.
  *steps(board, held) {
    const channels = this.network.channels.length;
    let awake = Array.from({ length: this.height * this.width }, (_, cell) => cell);
    let changesLeft = this.network.changesACell * awake.length;
    this.hasSettled = false;
    while (changesLeft >= 0) {
      const changes = awake.map((cell) => this.#changes(board, Math.floor(cell / this.width), cell % this.width));
      const isFree = ({ place }) => !held.has(placeKey(place));
      const changed = changes.map((writes) => writes.filter(isFree)).filter((writes) => writes.length);
      this.hasSettled = !changed.length;
      if (this.hasSettled) return;
      yield changed.flat();
      changesLeft -= changed.length;
      // The reader may have filled in a cell that the rule left empty.
      const touched = [...changed.map(([write]) => write), ...held.values()];
      const around = touched.flatMap(({ place }) => this.#window(Math.floor(place[0] / channels), place[1]));
      awake = [...new Set(around.filter(Boolean).map(([row, column]) => row * this.width + column))];
    }
  }

  #changes(board, row, column) {
    const channels = this.network.channels.length;
    const [first, ...later] = Object.values(this.network.layers);
    const symbols = later.at(-1).units / channels;
    const ones = [];
    this.#window(row, column).forEach((cell, index) => {
      for (let channel = 0; cell && channel < channels; channel++) {
        // The last symbol is the blank.
        const symbol = (board[cell[0] * channels + channel][cell[1]] + symbols) % symbols;
        ones.push((index * channels + channel) * symbols + symbol);
      }
    });
    const scores = later.reduce((values, layer) => layer.onValues(relu(values)), first.onOnes(ones));
    const writes = [];
    for (let channel = 0; channel < channels; channel++) {
      const logits = scores.subarray(channel * symbols, (channel + 1) * symbols);
      const [digit, place] = [argmax(logits), [row * channels + channel, column]];
      if (digit < symbols - 1 && digit !== cellAt(board, place)) {
        writes.push({ place, digit, confidence: softmaxOf(logits, digit) });
      }
    }
    return writes;
  }

  answer(board) {
    return this.answerPlaces.map((places) => (this.hasSettled ? numberAt(board, places) : null));
  }
}
