// A sentence for each step. They are those of narration.py.
/* global BLANK, cellAt, digitText, placeKey, workOut */
/* exported dueJobs, roleOf, sentence, toldJob */

function roleOf(sheet, [line]) {
  return sheet.roles[line % sheet.roles.length];
}

function cellText(digit) {
  return digit === BLANK ? "nothing" : digitText(digit);
}

function dueJobs(jobAt, writes) {
  const jobs = writes.filter(({ due }) => due !== BLANK).map(({ place }) => jobAt.get(placeKey(place)));
  return [...new Set(jobs.filter(Boolean))];
}

// The job that a step's sentence is about: one that went wrong, or else the middle one of those that are drawn.
function toldJob(jobAt, writes) {
  const due = dueJobs(jobAt, writes);
  const jobs = due.some(({ isDrawn }) => isDrawn) ? due.filter(({ isDrawn }) => isDrawn) : due;
  const wrong = writes.filter((write) => write.digit !== write.due);
  return dueJobs(jobAt, wrong)[0] ?? jobs[(jobs.length - 1) >> 1];
}

function jobSentence(sheet, job, board, writes) {
  const read = job.reads.map((place) => cellAt(board, place));
  if (read.includes(BLANK)) return "A digit that this step needs is missing.";
  const written = job.writes.map((place) => writes.find((write) => placeKey(write.place) === placeKey(place))?.digit);
  return workOut(job.sentence, [...read, ...written, ...job.about.map((place) => cellAt(board, place))], sheet.base);
}

// `board` and `right` are as they stand before the step.
function sentence(sheet, jobAt, writes, board, right) {
  // A cell is judged as it stands after the step, since the network may have written it early or late.
  const standing = (digit, before, place) => (digit === BLANK ? cellAt(before, place) : digit);
  const wrong = writes.filter(
    ({ place, digit, due }) => standing(digit, board, place) !== standing(due, right, place),
  );
  const first = wrong.find(({ due }) => due !== BLANK) ?? wrong[0];
  if (writes.every(({ place, digit }) => digit === BLANK || digit === cellAt(board, place))) {
    const stuck = "The network is stuck: it writes nothing more";
    if (!first || first.due === BLANK) return `${stuck}.`;
    return `${stuck}, where the method writes ${cellText(first.due)} in the ${roleOf(sheet, first.place)}.`;
  }

  const [job, jobCount] = [toldJob(jobAt, writes), dueJobs(jobAt, writes).length];
  const parts = job ? [jobSentence(sheet, job, board, writes)] : [];
  if (jobCount > 1) parts.push(`This is one of ${jobCount} cells that work at once.`);
  if (first) {
    const { place } = first;
    const [digit, due] = [standing(first.digit, board, place), standing(first.due, right, place)];
    const isInherited = job?.reads.some((read) => cellAt(board, read) !== cellAt(right, read));
    const cause = isInherited ? "An earlier mistake carries on" : "Mistake";
    parts.push(`${cause} in the ${roleOf(sheet, place)}: wrote ${cellText(digit)}, should be ${cellText(due)}.`);
  }
  if (wrong.length > 1) parts.push(`In all, ${wrong.length} digits of this step are wrong.`);
  return parts.join(" ");
}
