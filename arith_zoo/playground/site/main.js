// The playground's page. The address holds the problem and the networks, and all that is shown follows from it.
/* global CATALOGUE, Viewer, Work, element, loadNetwork, parseProblem, problemText, refusal, takes */

const FIRST_CHOICE = { problem: "2873*1946", network: "mul7.active", beside: "" };
const GROUPS = {
  "End to end": "reads the operands and writes the answer at once",
  Board: "was taught a written method, and works it one step at a time",
  Grid: "is one small rule that runs at every cell, and is certified at any length",
  Scan: "found its method from answers alone, and is proved at any length",
};
const FAILURES_OFFERED = 4;

const field = (id) => document.getElementById(id);
const listedAs = (name) => CATALOGUE.networks.find((each) => each.name === name);
const main = document.querySelector("main");
let viewers = [];

function readAddress() {
  // In a query a plus sign means a space, and in a sum that is typed into the address it does not.
  const given = new URLSearchParams(location.hash.slice(1).replaceAll("+", "%2B"));
  const choice = Object.fromEntries(Object.entries(FIRST_CHOICE).map(([key, usual]) => [key, given.get(key) ?? usual]));
  const problem = parseProblem(choice.problem);
  if (!given.has("network") && problem.operation) choice.network = ableTo(problem) ?? choice.network;
  return choice;
}

function ableTo(problem) {
  const usual = listedAs(FIRST_CHOICE.network);
  return takes(usual, problem) ? usual.name : refusal(usual, problem).other;
}

function choose(changes) {
  const choice = { ...Object.fromEntries(Object.keys(FIRST_CHOICE).map((key) => [key, field(key).value])), ...changes };
  const given = Object.entries(choice).filter(([key, value]) => value || key === "problem");
  const address = `#${given.map(([key, value]) => `${key}=${encodeURIComponent(value)}`).join("&")}`;
  if (address !== location.hash) history.pushState(null, "", address);
  show();
}

function button(text, changes) {
  return Object.assign(element("button", "", text), { type: "button", onclick: () => choose(changes) });
}

// The viewer of the network that is chosen under `key`, or a sentence on why there is none.
async function side(key, name, problem) {
  const listed = listedAs(name);
  if (!listed) return element("p", "refusal", `There is no network called ${name.slice(0, 80)}. Choose one above.`);
  if (!takes(listed, problem)) {
    const { text, other } = refusal(listed, problem);
    const sentence = element("p", "refusal", `${text} `);
    if (other) sentence.append(button(`Use ${other}`, { [key]: other }));
    return sentence;
  }
  const network = await loadNetwork(name).catch(() => null);
  if (!network) return element("p", "refusal", `The weights of ${name} did not load. They belong in the folder networks.`);
  const work = new Work(listed, network, problem);
  const viewer = new Viewer(work.replay, (taken, place, digit) => {
    work.change(taken, place, digit);
    viewer.load(work.replay, taken + 1);
    viewer.play();
  });
  return viewer;
}

// Problems that the network gets wrong, here and now, and that the one beside it gets right.
async function failuresOf(listed, others) {
  const found = [];
  for (const text of listed.failures) {
    const problem = parseProblem(text);
    const isRight = async (each) => new Work(each, await loadNetwork(each.name), problem).replay.outcome === "right";
    const rivals = others.filter((each) => each.operation === listed.operation);
    if (found.length === FAILURES_OFFERED || !rivals.every((each) => takes(each, problem))) continue;
    const outcomes = await Promise.all([listed, ...rivals].map(isRight));
    if (!outcomes[0] && outcomes.slice(1).every(Boolean)) found.push(button(problemText(problem), { problem: text }));
  }
  return found.length ? [`${listed.name} fails on `, ...found, " "] : [];
}

async function show() {
  const [address, choice] = [location.hash, readAddress()];
  main.dataset.address = address;
  main.setAttribute("aria-busy", "true");
  for (const [key, value] of Object.entries(choice)) field(key).value = value;
  const keys = ["network", "beside"].filter((key) => choice[key] || key === "network");
  const chosen = keys.map((key) => listedAs(choice[key])).filter(Boolean);
  const problem = parseProblem(choice.problem);
  const sides = problem.operation
    ? await Promise.all(keys.map((key) => side(key, choice[key], problem)))
    : [element("p", "refusal", problem)];
  // A later choice may have overtaken this one while its weights loaded.
  if (address !== main.dataset.address) return;

  for (const viewer of viewers) viewer.pause();
  viewers = sides.filter((each) => each instanceof Viewer);
  main.replaceChildren(...sides.map(() => element("div")));
  sides.forEach((each, index) => main.children[index].append(each.root ?? each));
  field("about").textContent = chosen.map(({ name, group }) => `${name} ${GROUPS[group]}.`).join(" ");

  const failures = chosen.map((each) => failuresOf(each, chosen.filter((other) => other !== each)).catch(() => []));
  const offered = (await Promise.all(failures)).flat();
  if (address !== main.dataset.address) return;
  const none = chosen.some((each) => !each.exact) ? ["A quick search found no problem to offer on which one fails."] : [];
  field("failures").replaceChildren(...(offered.length ? offered : chosen.length > 1 ? none : []));
  main.setAttribute("aria-busy", "false");
}

function listNetworks(select) {
  for (const label of Object.keys(GROUPS)) {
    const names = CATALOGUE.networks.filter(({ group }) => group === label).map(({ name }) => new Option(name));
    select.appendChild(Object.assign(element("optgroup"), { label })).append(...names);
  }
  select.onchange = () => choose({});
}

listNetworks(field("network"));
listNetworks(field("beside"));
document.querySelector("form").onsubmit = (event) => {
  event.preventDefault();
  // The arrow keys then step, and a phone puts its keyboard away.
  document.activeElement.blur();
  choose({});
};
document.addEventListener("keydown", (event) => {
  const focused = viewers.filter(({ root }) => root.contains(event.target));
  for (const viewer of focused.length ? focused : viewers) viewer.onKey(event);
});
window.addEventListener("hashchange", show);
show();
