// Reading a typed problem, and saying which networks take it.
/* global CATALOGUE, lengthsOf, workOut */
/* exported parseProblem, problemText, refusal, rightAnswer, takes */

const OPERATIONS = {
  add: { signs: "+", right: (a, b) => [a + b] },
  subtract: { signs: "−-–—", right: (a, b) => [a - b] },
  multiply: { signs: "×*xX·⋅", right: (a, b) => [a * b] },
  divide: { signs: "÷/:%", right: (a, b) => [a / b, a % b] },
};
const LONGEST_TEXT = 30000;
const MOST_DIGITS = 10000;
// Separators count only between groups of three, so that 1,5 is never read as 15.
const NUMBER = String.raw`([-−]?)(\d{1,3}(?:[, _']\d{3})+|\d+)`;
const PROBLEM = new RegExp(String.raw`^${NUMBER} ?([^\d ]) ?${NUMBER} ?(?:= ?\??)?$`);

// A problem, or a sentence on why the text is none.
function parseProblem(text) {
  if (text.length > LONGEST_TEXT) return `No network takes more than ${MOST_DIGITS.toLocaleString("en")} digits a number.`;
  const tidy = text.normalize("NFKC").replace(/\p{Cf}/gu, "").replace(/\s+/g, " ").trim();
  const [, aSign, aDigits, sign, bSign, bDigits] = PROBLEM.exec(tidy) ?? [];
  const operation = Object.keys(OPERATIONS).find((name) => sign && OPERATIONS[name].signs.includes(sign));
  if (!operation) return "Type two whole numbers with one of + − × ÷ between them, such as 2873 * 1946.";
  const number = (minus, digits) => BigInt((minus && "-") + digits.replace(/\D/g, ""));
  const problem = { a: number(aSign, aDigits), b: number(bSign, bDigits), operation };
  return operation === "divide" && problem.b === 0n ? "Nothing can be divided by 0." : problem;
}

function problemText({ a, b, operation }) {
  return `${a} ${OPERATIONS[operation].signs[0]} ${b}`;
}

function rightAnswer({ a, b, operation }) {
  return OPERATIONS[operation].right(a, b);
}

function covers({ operation, spans, ordered }, problem) {
  const isInside = ([low, high], operand) => BigInt(low) <= operand && operand <= BigInt(high);
  const fits = operation === problem.operation && isInside(spans[0], problem.a) && isInside(spans[1], problem.b);
  return fits && !(ordered && problem.a < problem.b);
}

function takes(network, problem) {
  return covers(network, problem) && workOut(network.cells, lengthsOf(problem)) <= CATALOGUE.mostCells;
}

// Why `network` does not take the problem, and the name of one here that does, if any.
function refusal(network, problem) {
  const { name, operation, range } = network;
  let cause = `${name} takes operands ${range}.`;
  if (operation !== problem.operation) cause = `${name} learned to ${operation}, not to ${problem.operation}.`;
  if (covers(network, problem)) cause = `On this problem ${name} needs more cells than can be drawn.`;
  const able = CATALOGUE.networks.filter((each) => takes(each, problem));
  const other = able.find((each) => each.group === network.group) ?? able.find((each) => each.exact) ?? able[0];
  if (other) return { text: `${cause} ${other.name} takes this problem.`, other: other.name };
  if (Math.max(...[problem.a, problem.b].map((each) => String(each).replace("-", "").length)) > MOST_DIGITS) {
    return { text: `${cause} No network takes more than ${MOST_DIGITS.toLocaleString("en")} digits a number.` };
  }
  return { text: `${cause} No network on this page can show it, but long.${problem.operation} takes it in Python.` };
}
