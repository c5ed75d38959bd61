// The page on which a network works a problem. It shows what its address says.
/* global FIRST_PROBLEM, Player, Side, closeChooser, compare, element, exampleFor, failuresOf, field, fillForm,
   listedAs, listenToForm, loadNetwork, misreading, noteInAddress, parseProblem, pickFor, problemText, readAddress,
   refusal, takes, whileBusy, withDigit, writeAddress */

const KEYS = ["network", "beside"];
const LEFT_BEHIND = "Your change was to another network's work. Your browser's Back button returns to it.";
const player = new Player("Steps", noteStep);
// For each of the one or two chosen networks: its `Side`, or an element that says why it has none.
let sides = [];

// A link with changes opens on the finished board, and any other on the opening one, unless it names a step.
function usualPosition({ changes }) {
  return changes.length ? Infinity : 0;
}

function noteStep() {
  const isUsual = player.position === Math.min(usualPosition(readAddress()), player.length);
  noteInAddress({ step: isUsual ? null : player.position });
}

// The same step, or the end if the reader is there.
function presentPosition() {
  return player.position && player.position === player.length ? Infinity : player.position;
}

function namesIn({ network, beside }) {
  return beside ? [network, beside] : [network];
}

// The network of each board. It is undefined where there is none of that name, or none to pick.
function networksIn(choice) {
  const problem = parseProblem(choice.problem);
  return namesIn(choice).map((name) => (name ? listedAs(name) : problem && pickFor(problem)) ?? undefined);
}

// The reader's changes stay as long as the problem does, except those to the cells of a network that is replaced.
function choose(changed) {
  const before = readAddress();
  const after = { ...before, ...changed };
  const changes = after.problem === before.problem ? after.changes : [];
  const kept = changes.filter(({ operand, side }) => operand || networksIn(before)[side] === networksIn(after)[side]);
  writeAddress({ ...after, changes: kept });
  show(kept.length ? presentPosition() : 0, kept.length < changes.length ? LEFT_BEHIND : "");
}

function offer(text, changed) {
  return Object.assign(element("button", "", text), { type: "button", onclick: () => choose(changed) });
}

// A change, or its undoing, leaves the reader at the same step or at the end, and with the same network.
function revise(changes, problem = null) {
  const choice = { ...readAddress(), changes };
  if (problem) choice.problem = problemText(problem);
  const shown = field("network").value;
  if (problem && pickFor(problem)?.name !== shown) choice.network = shown;
  writeAddress(choice);
  show(presentPosition());
}

function undo() {
  const choice = readAddress();
  const [last, problem] = [choice.changes.pop(), parseProblem(choice.problem)];
  revise(choice.changes, problem?.[last.operand] === undefined ? null : withDigit(problem, last));
}

// What a reader can ask of the board at `index`.
function readerOf(index) {
  return {
    undo,
    pause: () => player.pause(),
    changeCell: (place, digit) => revise([...readAddress().changes, { side: index, place, digit }]),
    changeProblem: (problem, oldDigit) => revise([...readAddress().changes, oldDigit], problem),
  };
}

function refusalElement({ text, problem, network }, key) {
  const paragraph = Object.assign(element("p", "refusal", `${text} `), { role: "alert" });
  if (network) paragraph.append(offer(`Use “${network.title}”`, { [key]: network.name }));
  if (problem) paragraph.append(offer(`Work ${problem.length > 60 ? "that" : problem}`, { problem }));
  return paragraph;
}

async function sideFor(index, name, listed, problem) {
  const refused = (why) => refusalElement(why, KEYS[index]);
  if (name && !listed) return refused({ text: `Choose a network above: there is none called ${name.slice(0, 80)}.` });
  if (!listed || !takes(listed, problem)) return refused(refusal(listed, problem));
  if (sides[index]?.listed === listed) return sides[index];
  const network = await loadNetwork(listed).catch(() => null);
  if (network) return new Side(listed, network, readerOf(index));
  return refused({
    text: `The file ${listed.file} did not load. Check the connection, and that the whole folder was copied.`,
  });
}

// A change to the problem starts new work, so only the changes to cells that came after it hold.
function loadSides(problem, changes) {
  const operands = changes.filter(({ operand }) => operand);
  const since = changes.slice(changes.findLastIndex(({ operand }) => operand) + 1);
  sides.forEach((side, index) =>
    side.load?.(
      problem,
      since.filter((change) => change.side === index),
      operands,
    ),
  );
}

function showParting(boards, notice) {
  const { text, position } = boards.length === 2 ? compare(boards) : { text: "" };
  const button = Object.assign(element("button", "", "Go there"), {
    type: "button",
    onclick: () => player.go(position),
  });
  const said = [notice, text].filter(Boolean).map((sentence) => `${sentence} `);
  field("parting").replaceChildren(...said, ...(position ? [button] : []));
}

async function failureOffers(chosen) {
  const offers = await Promise.all(
    chosen.map(async (listed, index) => {
      const problems = await failuresOf(listed, chosen.toSpliced(index, 1)).catch(() => []);
      const buttons = problems.map((problem) => offer(problemText(problem), { problem: problemText(problem) }));
      const who = chosen.length === 1 ? "It" : `The ${index ? "second" : "first"}`;
      return buttons.length ? [`${who} fails on `, ...buttons, " "] : [];
    }),
  );
  return offers.flat();
}

function showBoards(problem, changes, found, position, notice) {
  const isSameBoard = found.length === sides.length && found.every((side, index) => side === sides[index]);
  sides = found;
  loadSides(problem, changes);
  if (!isSameBoard) {
    field("boards").replaceChildren(...sides.map(() => element("div")));
    sides.forEach((side, index) => field("boards").children[index].append(side.viewer?.root ?? side));
  }
  const boards = sides.filter((side) => side instanceof Side);
  showParting(boards, notice);
  const viewers = boards.map(({ viewer }) => viewer);
  player.drive(viewers, position);
  return boards;
}

// Without a `position`, the address says which step is shown. `notice` is said above the boards.
function show(position = null, notice = "") {
  const choice = readAddress();
  const problem = parseProblem(choice.problem);
  const chosen = networksIn(choice);
  position ??= choice.step ?? usualPosition(choice);
  closeChooser();
  fillForm(choice, chosen[0]);
  player.pause();
  whileBusy("Loading the network and working the problem…", async (isLatest) => {
    const found = problem
      ? await Promise.all(namesIn(choice).map((name, index) => sideFor(index, name, chosen[index], problem)))
      : [refusalElement(misreading(choice.problem, chosen[0] ? exampleFor(chosen[0]) : FIRST_PROBLEM))];
    // A later choice may have overtaken this one while its weights loaded.
    if (!isLatest()) return;
    const boards = showBoards(problem, choice.changes, found, position, notice);
    const described = chosen
      .filter(Boolean)
      .map(({ title, about, name }) => element("p", "", `${title} (${name}). ${about}`));
    field("about").replaceChildren(...described);
    const offers = await failureOffers(boards.map(({ listed }) => listed));
    if (isLatest()) field("failures").replaceChildren(...offers);
  });
}

field("controls").prepend(player.root);
listenToForm(choose);
document.addEventListener("keydown", (event) => player.onKey(event));
window.addEventListener("hashchange", () => show());
show();
