// Reading a typed problem. It has the operands `a` and perhaps `b`, a `sign`, and perhaps one of four `operation`s.
/* exported SIGNS, misreading, parseProblem, problemText, withDigit */

const SIGNS = { add: "+", subtract: "−-–—", multiply: "×*xX·⋅", divide: "÷/:" };
// What stands between two numbers for an operation that has no sign of its own.
const PLAIN_SIGNS = ["@", "and"];
const LONGEST_TEXT = 30000;
// Separators count only between groups of three, so that 1,5 is never read as 15, nor 0,500 as 500.
const NUMBER = String.raw`([1-9]\d{0,2}(?:[, _']\d{3})+|\d+)`;
// A sign is no numeral of any kind, such as ² or ½.
const PROBLEM = new RegExp(String.raw`^${NUMBER}(?: ?(and|[^\p{N} ,.%=]) ?${NUMBER})? ?(?:= ?\??)?$`, "u");

const MISREADINGS = [
  [/[⁰¹²³⁴-⁹]/, "These networks know no powers. For 5², type 5 × 5."],
  [/%/, "This page does not work out percentages. For a remainder, divide: type 20 ÷ 6."],
  [/(^|[^\d )] ?)[-−] ?\d/, "Leave out the minus sign: these networks take whole numbers from 0 up."],
  [/\d[.,]\d{1,2}(?!\d)|\.\d|\b0,\d|[¼-¾⅐-⅟]/, "Type whole numbers: these networks know no decimals or fractions."],
];
const TWO_SIGNS = /\d ?[^\d ,] ?[\d ,]+[^\d ,=] ?\d/;

// Only full-width characters are made plain. Normalising all of the text would turn 5² into 52.
function tidied(text) {
  return text
    .replace(/[！-～]/g, (wide) => wide.normalize("NFKC"))
    .replace(/\p{Cf}/gu, "")
    .replace(/\s+/g, " ")
    .trim();
}

// What to do about a text that is no problem, and perhaps a problem to offer. `example` is one that would do.
function misreading(text, example) {
  if (text.length > LONGEST_TEXT) return { text: "Type shorter numbers: these are far too long to draw." };
  const [, question] = /^([^=]+)=.*\d/.exec(tidied(text)) ?? [];
  const asked = question && parseProblem(question);
  if (asked) return { text: "Leave out the answer: the network works it out.", problem: problemText(asked) };
  const start = tidied(text).slice(0, 400);
  const [, advice] = MISREADINGS.find(([pattern]) => pattern.test(start)) ?? [];
  if (advice) return { text: advice };
  if (parseProblem(example).b === undefined) return { text: `Type one whole number, such as ${example}.` };
  if (TWO_SIGNS.test(start)) return { text: `Type one step at a time, with two numbers, such as ${example}.` };
  return { text: `Type two whole numbers, such as ${example}.` };
}

// Null if the text is no problem.
function parseProblem(text) {
  const [, aDigits, sign, bDigits] = (text.length <= LONGEST_TEXT && PROBLEM.exec(tidied(text))) || [];
  if (!aDigits) return null;
  const number = (digits) => digits && BigInt(digits.replace(/\D/g, ""));
  const operation = Object.keys(SIGNS).find((name) => sign && SIGNS[name].includes(sign)) ?? null;
  const usualSign = operation ? SIGNS[operation][0] : PLAIN_SIGNS.includes(sign) ? "and" : sign;
  return { a: number(aDigits), b: number(bDigits), sign: usualSign, operation };
}

function problemText({ a, b, sign }, base = 10) {
  const [aText, bText] = [a, b].map((operand) => operand?.toString(base).toUpperCase());
  return b === undefined ? aText : `${aText} ${sign} ${bText}`;
}

// The same problem, with another digit at one power of `base` in one operand.
function withDigit(problem, { operand, power, base, digit }) {
  const unit = BigInt(base) ** BigInt(power);
  const old = (problem[operand] / unit) % BigInt(base);
  return { ...problem, [operand]: problem[operand] + (BigInt(digit) - old) * unit };
}
