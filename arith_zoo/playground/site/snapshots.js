// A recorded training run, which lessons.py describes. Each snapshot is a half-trained network that can be run.
/* global Layer, argmax, digitText, loadOnce, unpackBytes, workOut */
/* exported UNCLEAR, UNUSED, loadRun */

// These stand in place of a letter's meaning.
const [UNCLEAR, UNUSED] = [-1, -2];

class Snapshot {
  constructor(run, index) {
    Object.assign(this, run.snapshots[index], { run, index });
    const part = (bytes) => {
      const size = bytes.length / run.snapshots.length;
      return bytes.subarray(index * size, (index + 1) * size);
    };
    [this.digits, this.messages, this.sureness] = [run.tables.digit, run.tables.message, run.tables.sureness].map(part);
    this.letters = run.pattern.blank.symbols.message[0];
    this.hasRows = Boolean(run.scan.plan.row_operand);
  }

  // What the engine needs in order to run this snapshot, and the viewer to draw it.
  get network() {
    const { blank, bands } = this.run.patterns[argmax(this.scores)];
    const meaning = this.meanings.map((row) => row.map((carry) => (carry < 0 ? "?" : digitText(carry))));
    const symbols = { ...blank.symbols, meaning, "first meaning": meaning.map((row) => row.with(0, "0")) };
    const layer = (values) => new Layer(values, null, values.length);
    return {
      ...this.run,
      pattern: { blank: { ...blank, symbols }, bands },
      layers: { digit: layer(this.digits), message: layer(this.messages), scores: layer(this.scores) },
    };
  }

  // The carry that a letter stands for in the row of the digit `row`. A pass opens with the first letter, and no carry.
  carryOf(row, letter) {
    return letter === 0 ? 0 : this.meanings[row][letter];
  }

  // What the cell does on a digit of a, a digit of b and a letter, with nothing written before.
  entry(a, b, letter) {
    const [, xDigits, yDigits, letters] = this.run.shape;
    const [row, y] = this.hasRows ? [b, 0] : [0, b];
    const at = ((row * xDigits + a) * yDigits + y) * letters + letter;
    const carry = this.carryOf(row, letter);
    const due = (formula) => (carry < 0 ? null : workOut(formula, [row, a, y, carry]));
    return {
      digit: this.digits[at],
      due: due(this.run.marking.digit),
      dueCarry: due(this.run.marking.next_owed),
      arises: carry !== UNUSED,
      passed: this.messages[at],
      passedCarry: this.meanings[row][this.messages[at]],
      sureness: this.sureness[(this.hasRows ? b * xDigits + a : a * yDigits + b) * letters + letter],
    };
  }
}

// Every snapshot of a lesson's run.
function loadRun({ file }) {
  return loadOnce(file, async (run) => {
    const tables = await Promise.all(
      Object.entries(run.tables).map(async ([name, packed]) => [name, await unpackBytes(packed)]),
    );
    const unpacked = { ...run, tables: Object.fromEntries(tables) };
    return run.snapshots.map((_, index) => new Snapshot(unpacked, index));
  });
}
