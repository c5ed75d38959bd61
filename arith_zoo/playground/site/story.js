// A sentence on where the training has got to. Each follows from what was measured on the snapshot.
/* global UNCLEAR, argmax */
/* exported momentOfCarrying, story */

const NEARLY_ALWAYS = 0.9;
// The finding of carrying is told for at least this many snapshots, so that there is time to read it.
const SNAPSHOTS_TO_READ = 3;
// The lead in logits at which the network has made up its mind where to read the row before.
const SETTLED_LEAD = 1;

function longestShown(snapshots, operand) {
  return Math.max(...snapshots.flatMap(({ examples }) => examples.map((example) => String(example[operand]).length)));
}

function rightEntries(snapshot) {
  const digits = [...Array(snapshot.run.scan.base).keys()];
  const entries = digits.flatMap((a) => digits.map((b) => snapshot.entry(a, b, 0)));
  return `${entries.filter(({ digit, due }) => digit === due).length} of the ${entries.length}`;
}

function hasFoundShift({ scores, run }) {
  const [highest, next] = scores.toSorted((first, second) => second - first);
  return run.scan.plan.shifts[argmax(scores)] === -1 && highest - next > SETTLED_LEAD;
}

// A letter that stands for a carry of 1 or more, in the highest row that has one.
function carryingLetter({ meanings, letters, hasRows }) {
  const row = meanings.findLastIndex((carries) => carries.some((carry) => carry > 0));
  const letter = meanings[row]?.findIndex((carry) => carry > 0);
  return (
    row >= 0 &&
    `${hasRows ? `where b's digit is ${row}, ` : ""}${letters[letter]} stands for carry ${meanings[row][letter]}`
  );
}

function hasClearLetters(snapshot) {
  return Boolean(carryingLetter(snapshot)) && !snapshot.meanings.flat().includes(UNCLEAR);
}

// The first snapshot at which each letter stands for one carry, and short problems are nearly always right.
function momentOfCarrying(snapshots) {
  const isNearlyAlwaysRight = ({ right, run }) => right[1] >= NEARLY_ALWAYS * run.testProblems;
  return snapshots.findIndex((snapshot) => hasClearLetters(snapshot) && isNearlyAlwaysRight(snapshot));
}

function story(snapshots, index) {
  const snapshot = snapshots[index];
  const { testLengths, testProblems } = snapshot.run;
  const shares = ({ right }) => right.map((count) => count / testProblems);
  const [[tiny, short, long], longLength] = [shares(snapshot), testLengths.at(-1)];
  const unseen = `it was never shown a number of more than ${longestShown(snapshots, 0)} digits to work on`;
  const carrying = carryingLetter(snapshot);
  const sinceFound = index - momentOfCarrying(snapshots);
  const record = `${snapshot.right[1]} of ${testProblems} problems of ${testLengths[1]} digits right`;

  if (index === 0) return "It starts with random weights, so its answers are guesses. Press Play.";
  if (index === snapshots.length - 1) {
    return `Training stops, because a check of its whole table proves it right at every length. Yet ${unseen}.`;
  }
  if (long === 1) return `It gets every test problem of ${longLength} digits right, although ${unseen}.`;
  if (snapshots.slice(0, index).some((earlier) => shares(earlier)[2] === 1)) {
    return "It has slipped back: learning one entry can upset another, and one wrong entry can spoil a long problem.";
  }
  if (sinceFound >= 0 && sinceFound < SNAPSHOTS_TO_READ) {
    return `It has found carrying, and gets ${record}. Its letters are carries: ${carrying}.`;
  }
  if (short >= NEARLY_ALWAYS) {
    return "Short problems are nearly always right, but a long one uses so many entries that it may meet a wrong one.";
  }
  if (snapshots.slice(0, index + 1).some(hasClearLetters)) {
    return `Its letters are settling into carries, but its table still has wrong entries: it gets ${record}.`;
  }
  if (hasFoundShift(snapshot)) {
    return "It has found that each row must move one place to the left, and is learning to add the next row to it.";
  }
  if (carrying && tiny >= 0.5) {
    return `Nobody has told it of carrying, but its letters are taking on meanings: ${carrying}.`;
  }
  return `Its table is filling in. In the ones, it writes the right digit for ${rightEntries(snapshot)} pairs.`;
}
