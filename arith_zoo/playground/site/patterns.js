// A board of any size from the pattern that sheet.py declares, and numbers as rows of digits.
/* global BLANK, cellAt, placeKey, workOut */
/* exported blankBoard, digitsOf, lengthsOf, numberAt, operandEntries, tile */

function digitsOf(number, width = 0, base = 10) {
  return [...number.toString(base).padStart(width, "0")].map((character) => parseInt(character, base));
}

// The values on which the formulas of a board's size are worked out.
function lengthsOf({ a, b = a }, base = 10) {
  const lengths = [a.toString(base).length, b.toString(base).length];
  return [...lengths, Math.max(...lengths)];
}

// Null unless every place holds a digit.
function numberAt(board, places, base = 10) {
  const digits = places.map((place) => cellAt(board, place));
  if (!digits.every((digit) => digit >= 0 && digit < base)) return null;
  return digits.reduce((number, digit) => number * BigInt(base) + BigInt(digit), 0n);
}

function blankBoard(lines, width) {
  return Array.from({ length: lines }, () => Array(width).fill(BLANK));
}

// A line that gathers the digits of a quotient, if there are any. They are the answer's digits that are set apart.
function quotientLine({ lines, quotient_label: label }) {
  const isQuotient = (spot) => spot?.style.includes("answer") && spot.style.includes("apart");
  const found = lines.flatMap((line) => line.spots.filter(isQuotient));
  const spots = found.map((spot) => ({
    place: spot.place,
    style: spot === found.at(-1) ? "quotient" : "quotient lead",
  }));
  return spots.length ? [{ label, spots, about: [], heading: "", shown: 1, pinned: true }] : [];
}

// For the places of one operand's digits, highest first: each place's key, with the operand and the digit's power.
function operandEntries(operand, places) {
  return places.map((place, index) => [placeKey(place), { operand, power: places.length - 1 - index }]);
}

// The sheet, the table's labels, and for each row and column which of the pattern's it repeats.
function tile({ pattern, repeats, channels }, lengths) {
  const [bandCounts, columnCounts] = repeats.map((counts) => counts.map((count) => workOut(count, lengths)));
  const rows = pattern.bands.flatMap((band, index) =>
    Array(bandCounts[index])
      .fill(band.map((_, row) => [index, row]))
      .flat(),
  );
  const groups = columnCounts.flatMap((count, group) => Array(count).fill(group));
  const sheet = { ...pattern.blank, lines: [], jobs: [] };
  rows.forEach(([band, row], index) => {
    const top = index * channels.length;
    const moved =
      (column) =>
      ([down, right]) => [top + down, column + right];
    const spotAt = (spot, column) =>
      spot && { ...spot, place: moved(column)(spot.place), corner: spotAt(spot.corner, column) };
    const { lines, jobs } = pattern.bands[band][row];
    const inRow = ([down, column]) => [top + down, (column + groups.length) % groups.length];
    for (const line of lines) {
      const about = line.about.map(inRow);
      sheet.lines.push({ ...line, about, spots: groups.map((group, column) => spotAt(line.spots[group], column)) });
    }
    groups.forEach((group, column) => {
      for (const job of jobs[group]) {
        const [reads, writes] = [job.reads.map(moved(column)), job.writes.map(moved(column))];
        sheet.jobs.push({ ...job, reads, writes, about: job.about.map(inRow) });
      }
    });
  });
  sheet.lines.unshift(...quotientLine(sheet));
  const labels = rows.flatMap((_, row) => channels.map((channel) => `${row + 1}: ${channel}`));
  return { sheet, labels, rows, groups };
}
