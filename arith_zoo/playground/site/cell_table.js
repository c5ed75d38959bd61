// A snapshot's table for one letter: the digit that the cell writes, and the letter that it passes on.
/* global element */
/* exported cellTable, colourByCarry */

// A letter with no clear meaning has no colour of its own.
function colourByCarry(node, carry) {
  node.style.setProperty("--carry-colour", carry < 0 ? "#d8dee4" : `hsl(${(150 + 251 * carry) % 360} 70% 82%)`);
  return node;
}

function markOf({ arises, digit, due, passedCarry, dueCarry }) {
  if (!arises) return "unused";
  if (due === null) return "unjudged";
  if (digit !== due) return "not-due";
  return passedCarry < 0 || passedCarry === dueCarry ? "is-due" : "wrong-letter";
}

function entryCell(snapshot, a, b, letter) {
  const entry = snapshot.entry(a, b, letter);
  const { digit, passed, passedCarry, sureness } = entry;
  const cell = element("td", markOf(entry), String(digit));
  cell.append(element("sub", "", snapshot.letters[passed]));
  cell.style.setProperty("--sureness", `${sureness}%`);
  return colourByCarry(cell, passedCarry);
}

function cellTable(snapshot, letter, sign) {
  const digits = [...Array(snapshot.run.scan.base).keys()];
  const header = (text, scope) => Object.assign(element("th", "", text), { scope });
  const table = element("table");
  table.insertRow().append(header(sign, "col"), ...digits.map((a) => header(a, "col")));
  for (const b of digits) {
    table.insertRow().append(header(b, "row"), ...digits.map((a) => entryCell(snapshot, a, b, letter)));
  }
  const name = snapshot.letters[letter];
  const caption = [
    `On two digits and the letter ${name}, it writes the large digit and passes on the small letter.`,
    "A square fills as the network grows sure of a right digit, in the colour of the letter's meaning.",
    "Wrong digits and letters are red.",
    table.querySelector(".unjudged") && `Where ${name} has no clear meaning yet, squares stay white.`,
    table.querySelector(".unused") && `Grey, striped squares do not count: it reads ${name} there seldom or never.`,
  ];
  table.createCaption().textContent = caption.filter(Boolean).join(" ");
  return table;
}
