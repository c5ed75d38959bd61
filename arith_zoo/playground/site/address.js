// The page's address holds the problem, the networks, the reader's changes and the step. All else follows from it.
// A change to a cell names its board (0 or 1), its place and the new digit. A change to the problem names the operand,
// the power, the base and the digit that stood there before, so that it can be undone.
/* global addressFields */
/* exported FIRST_PROBLEM, readAddress, writeAddress */

const FIRST_PROBLEM = "2873 × 1946";
const CHANGE = /^(?:([01])\.(\d{1,5})\.(\d{1,4})|([ab])\.(\d{1,4})\.([2-9]|1[0-6]))\.(\d{1,2})$/;

function readChange(text) {
  const [, side, line, column, operand, power, base, digit] = CHANGE.exec(text) ?? [];
  if (operand && Number(digit) >= Number(base)) return null;
  if (operand) return { operand, power: Number(power), base: Number(base), digit: Number(digit) };
  return side && { side: Number(side), place: [Number(line), Number(column)], digit: Number(digit) };
}

function changeText({ side, place, operand, power, base, digit }) {
  return (operand ? [operand, power, base, digit] : [side, ...place, digit]).join(".");
}

// `network` is empty until the reader has chosen one, and `step` is null until the reader has moved.
function readAddress() {
  const given = addressFields();
  return {
    problem: given.get("problem") ?? FIRST_PROBLEM,
    network: given.get("network") ?? "",
    beside: given.get("beside") ?? "",
    changes: (given.get("changes") ?? "").split("_").map(readChange).filter(Boolean),
    step: /^\d+$/.test(given.get("step")) ? Number(given.get("step")) : null,
  };
}

function writeAddress({ problem, network, beside, changes }) {
  const fields = Object.entries({ problem, network, beside, changes: changes.map(changeText).join("_") });
  const given = fields.filter(([key, value]) => value || key === "problem");
  const address = `#${given.map(([key, value]) => `${key}=${encodeURIComponent(value)}`).join("&")}`;
  if (address !== location.hash) history.pushState(null, "", address);
}
