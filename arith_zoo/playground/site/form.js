// The form at the top of the playground: the problem, and the lists of networks.
/* global CATALOGUE, element, exampleFor, field, isAskedBy, listedAs, parseProblem, pickFor, readAddress */
/* exported fillForm, listenToForm */

function listNetworks(select, networks) {
  const groups = [...new Set(networks.map(({ group }) => group))];
  const optionsOf = (label) =>
    networks.filter(({ group }) => group === label).map(({ title, name }) => new Option(title, name));
  select.append(
    ...groups.map((label) => {
      const group = Object.assign(element("optgroup"), { label });
      group.append(...optionsOf(label));
      return group;
    }),
  );
}

// `listed` is the network that is shown first, which the page may have picked.
function fillForm(choice, listed) {
  const isRival = ({ name, operation, spans }) =>
    name === choice.beside || (operation === listed?.operation && spans.length === listed.spans.length);
  field("problem").value = choice.problem;
  field("network").value = listed?.name ?? "";
  field("beside").replaceChildren(new Option("Compare with…", ""));
  listNetworks(field("beside"), CATALOGUE.networks.filter(isRival));
  field("beside").options[0].text = choice.beside ? "No comparison" : "Compare with…";
  field("beside").value = choice.beside;
}

// A network that was chosen for another operation gives way to one of its kind.
function followProblem(name, problem) {
  const listed = listedAs(name);
  if (!problem || (listed && isAskedBy(listed, problem))) return name;
  return listed ? (pickFor(problem, listed)?.name ?? name) : "";
}

function afterTyping() {
  const [choice, text] = [readAddress(), field("problem").value];
  const problem = parseProblem(text);
  return {
    problem: text,
    network: followProblem(choice.network, problem),
    beside: followProblem(choice.beside, problem),
  };
}

// A problem of another operation gives way to an example of the chosen network's own.
function afterChoosing() {
  const [listed, typed] = [listedAs(field("network").value), field("problem").value];
  const problem = parseProblem(typed);
  const text = problem && isAskedBy(listed, problem) ? typed : exampleFor(listed);
  const beside = listedAs(followProblem(readAddress().beside, parseProblem(text)));
  return {
    problem: text,
    network: listed.name,
    beside: beside && isAskedBy(beside, parseProblem(text)) ? beside.name : "",
  };
}

function focusStep() {
  document.querySelector(".forward").focus({ preventScroll: true });
}

// A list that was chosen from by pointer gives up the focus, so that no arrow key changes it by surprise.
function onChoice(select, act) {
  let isByPointer = false;
  select.onpointerdown = () => (isByPointer = true);
  select.onkeydown = () => (isByPointer = false);
  select.onchange = () => {
    if (isByPointer) focusStep();
    act();
  };
}

// `choose` is told what is now chosen.
function listenToForm(choose) {
  listNetworks(field("network"), CATALOGUE.networks);
  onChoice(field("network"), () => choose(afterChoosing()));
  onChoice(field("beside"), () => choose({ ...afterTyping(), beside: field("beside").value }));
  document.querySelector("form").onsubmit = (event) => {
    event.preventDefault();
    // The arrow keys then step, and a phone puts its keyboard away.
    focusStep();
    choose({ ...afterTyping(), changes: [] });
  };
}
