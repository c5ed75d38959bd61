// A sentence for each step, and a verdict on the answer. They are those of narration.py and replay.py.
/* global BLANK, cellAt, digitText, workOut */
/* exported answerText, dueJobs, roleOf, sentence, verdict */

function roleOf(sheet, [line]) {
  return sheet.roles[line % sheet.roles.length];
}

function cellText(digit) {
  return digit === BLANK ? "nothing" : digitText(digit);
}

function dueJobs(jobAt, writes) {
  const jobs = writes.filter(({ due }) => due !== BLANK).map(({ place }) => jobAt.get(String(place)));
  return [...new Set(jobs.filter(Boolean))];
}

function jobSentence(sheet, job, board, writes) {
  const read = job.reads.map((place) => cellAt(board, place));
  if (read.includes(BLANK)) return "A digit that this step needs is missing.";
  const written = job.writes.map((place) => writes.find((each) => String(each.place) === String(place))?.digit);
  return workOut(job.sentence, [...read, ...written], sheet.base);
}

// `board` and `right` are as they stand before the step.
function sentence(sheet, jobAt, writes, board, right) {
  const jobs = dueJobs(jobAt, writes);
  const wrong = writes.filter(({ digit, due }) => digit !== due);
  const told = dueJobs(jobAt, wrong)[0] ?? jobs[(jobs.length - 1) >> 1];
  const parts = told ? [jobSentence(sheet, told, board, writes)] : [];
  if (jobs.length > 1) parts.push(`${jobs.length} cells work at once.`);
  if (wrong.length) {
    const { place, digit, due } = wrong.find((each) => each.due !== BLANK) ?? wrong[0];
    const isInherited = told?.reads.some((each) => cellAt(board, each) !== cellAt(right, each));
    const cause = isInherited ? "An earlier mistake carries on" : "Mistake";
    parts.push(`${cause} in the ${roleOf(sheet, place)}: wrote ${cellText(digit)}, should be ${cellText(due)}.`);
  }
  if (wrong.length > 1) parts.push(`${wrong.length} digits of this step are wrong.`);
  return parts.join(" ") || "The network writes nothing.";
}

// Null where a part cannot be read.
function answerText(parts) {
  return parts.includes(null) ? null : parts.join(", remainder ");
}

function verdict(answer, expected, hasMistake, isChanged) {
  const given = answer === null ? "No readable answer" : `Answer: ${answer}`;
  if (isChanged) {
    const beside = answer === expected ? "That is still right." : `The problem's own is ${expected}.`;
    return { verdict: `After your change: ${given.toLowerCase()}. ${beside}`, outcome: "changed" };
  }
  if (answer !== expected) return { verdict: `${given}. Wrong: it should be ${expected}.`, outcome: "wrong" };
  return { verdict: `${given}. Right${hasMistake ? ", although a step went wrong" : ""}.`, outcome: "right" };
}
