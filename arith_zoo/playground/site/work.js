// One network's work on one problem, step by step, beside the written method. The method only marks the work.
// A reader's change takes effect at the step that writes its cell, or should, and from then on the cell is held.
// The method goes on from the changed digit too, so only the network's own departures from it are marked wrong.
/* global BLANK, BoardEngine, GridEngine, ScanEngine, cellAt, changesNothing, dueJobs, placeKey, roleOf, sentence,
   symbolOf, takeStep, toldJob, workOut */
/* exported Work */

const ENGINES = { board: BoardEngine, grid: GridEngine, scan: ScanEngine };

function inReadingOrder({ place: first }, { place: second }) {
  return first[0] - second[0] || first[1] - second[1];
}

// The job that writes each cell, which also says whether any of its cells has a spot on the sheet.
function jobsByPlace({ lines, jobs }) {
  const spots = lines
    .flatMap((line) => line.spots)
    .flatMap((spot) => [spot, spot?.corner])
    .filter(Boolean);
  const drawn = new Set(spots.map(({ place }) => placeKey(place)));
  const marked = jobs.map((job) => ({ ...job, isDrawn: job.writes.some((place) => drawn.has(placeKey(place))) }));
  return new Map(marked.flatMap((job) => job.writes.map((place) => [placeKey(place), job])));
}

class Work {
  // Each of `changes` has a place and a digit. Those that do not fit this board are left out.
  constructor(listed, network, problem, changes = []) {
    this.engine = new ENGINES[listed.engine](network, problem);
    const { sheet, opening } = this.engine;
    this.jobAt = jobsByPlace(sheet);
    const fitting = changes.filter(({ place, digit }) => this.#isChangeable(place) && digit < this.valuesAt(place));
    const copies = fitting.flatMap(({ place, digit }) => this.#copiesOf(place).map((copy) => ({ place: copy, digit })));
    this.wanted = new Map(copies.map((change) => [placeKey(change.place), change]));
    // The changes that have taken effect so far.
    this.held = new Map([...this.wanted].filter(([, { place }]) => cellAt(opening, place) !== BLANK));
    this.opening = opening.map((line) => line.slice());
    for (const { place, digit } of this.held.values()) this.opening[place[0]][place[1]] = digit;
    // Whether a change has led to a board on which the method itself has no digit to write.
    this.hasNoMethod = false;
    // Whether a step has left the board as it was. The work ends there, so no later change takes effect.
    this.isStuck = false;
    this.steps = [];
    this.#run();
  }

  #isChangeable([line, column]) {
    return this.engine.opening[line]?.[column] !== undefined && !this.engine.operandAt.has(placeKey([line, column]));
  }

  #copiesOf(place) {
    return this.engine.copiesOf?.(place) ?? [place];
  }

  valuesAt(place) {
    return this.engine.valuesAt?.(place) ?? this.engine.sheet.base;
  }

  // A cell's value as it is drawn, such as a letter for a message.
  textAt(place, digit) {
    const { sheet } = this.engine;
    const spots = sheet.lines.flatMap((line) => line.spots);
    return symbolOf(sheet, spots.find((spot) => spot?.place[0] === place[0]) ?? {}, digit);
  }

  #run() {
    const { engine, steps } = this;
    [this.board, this.right] = [this.opening.map((line) => line.slice()), this.opening.map((line) => line.slice())];
    this.#letNetworkWork();
    // A network that stops early still owes the method's remaining steps. It goes on if the reader fills in a cell.
    while (steps.length < engine.schedule?.length) {
      this.#record([]);
      if (!this.isStuck) this.#letNetworkWork();
    }
    this.answer = engine.answer(this.board);
  }

  #letNetworkWork() {
    for (const written of this.engine.steps(this.board, this.held)) this.#record(written);
  }

  #record(written) {
    const { engine, jobAt, board, right } = this;
    // A scan has no written method, and marks its own digits.
    const marked = engine.schedule
      ? this.#besideMethod(written)
      : written.map((write) => ({ due: write.digit, ...write }));
    // To write a digit again where it already stands changes nothing, and so is no mistake.
    const isRepeat = ({ place, digit, due }) => due === BLANK && digit === cellAt(board, place);
    const writes = marked.filter((write) => !this.held.has(placeKey(write.place)) && !isRepeat(write));
    writes.sort(inReadingOrder);
    const sentences = [sentence(engine.sheet, jobAt, writes, board, right)];
    const changed = writes.filter(({ place }) => !this.isStuck && this.wanted.has(placeKey(place)));
    const step = {
      reads: dueJobs(jobAt, writes).flatMap((job) => job.reads),
      told: toldJob(jobAt, writes)?.writes ?? [],
      sentence: [...new Set([...sentences, ...changed.map((write) => this.#putChangeIn(write))])].join(" "),
      writes: writes.map(({ place, digit, due, confidence }) => [...place, digit, due, confidence ?? null]),
    };
    this.steps.push(step);
    this.isStuck ||= changesNothing(board, step.writes);
    takeStep(board, right, step.writes);
  }

  // Puts the reader's digit in place of the network's, and says so.
  #putChangeIn(write) {
    const { place, digit: own } = write;
    const change = this.wanted.get(placeKey(place));
    this.held.set(placeKey(place), change);
    Object.assign(write, { digit: change.digit, due: change.digit, confidence: null });
    const role = roleOf(this.engine.sheet, place);
    if (own === BLANK) return `You filled in the ${role} with ${this.textAt(place, change.digit)}.`;
    return `You changed the ${role} from ${this.textAt(place, own)} to ${this.textAt(place, change.digit)}.`;
  }

  #besideMethod(written) {
    const writes = new Map(written.map((write) => [placeKey(write.place), { ...write, due: BLANK }]));
    for (const job of this.engine.schedule[this.steps.length] ?? []) {
      const read = job.reads.map((place) => cellAt(this.right, place));
      job.writes.forEach((place, index) => {
        const write = { place, digit: BLANK, ...writes.get(placeKey(place)), due: workOut(job.rules[index], read) };
        if (read.includes(BLANK) || !(write.due >= 0 && write.due < this.engine.sheet.base)) {
          this.hasNoMethod = true;
          write.due = write.digit;
        }
        if (write.digit !== BLANK || write.due !== BLANK) writes.set(placeKey(place), write);
      });
    }
    return [...writes.values()];
  }
}
