// The page that replays a training run. Its address names the lesson, the round, the sum and the chosen letter.
/* global Attempt, CATALOGUE, Player, SIGNS, accuracyChart, addressFields, cellTable, element, field, lettersTable,
   listedAs, loadRun, momentOfCarrying, noteInAddress, story, whileBusy */

const STILL_WRONG = "It can carry by now, but this sum meets an entry of its table that is still wrong.";
const timePlayer = new Player("Rounds of training");
const attempt = new Attempt(field("attempt"));

// A view for the player, whose positions are the snapshots.
class RunView {
  constructor(lesson, snapshots, problem, letterName) {
    Object.assign(this, { lesson, snapshots, problem, listed: listedAs(lesson.name) });
    this.letter = Math.max(0, snapshots[0].letters.indexOf(letterName));
    this.moment = momentOfCarrying(snapshots);
    this.sign = SIGNS[this.listed.operation][0];
    this.length = snapshots.length - 1;
  }

  show(index) {
    const { snapshots, sign } = this;
    const snapshot = snapshots[(this.index = index)];
    const examples = snapshot.examples.map(([a, b, answer]) => element("li", "", `${a} ${sign} ${b} = ${answer}`));
    const round = element("strong", "", `Round ${snapshot.round} of ${snapshots.at(-1).round}. `);
    field("story").replaceChildren(round, story(snapshots, index));
    field("examples").replaceChildren(...examples);
    field("chart").replaceChildren(...accuracyChart(snapshots, index));
    field("letters").replaceChildren(
      lettersTable(snapshots, index, this.letter, (letter) => this.#chooseLetter(letter)),
    );
    field("cell-table").replaceChildren(cellTable(snapshot, this.letter, sign));
    attempt.show(this.listed, snapshot, this.problem, index >= this.moment ? STILL_WRONG : "");
    noteInAddress({
      round: snapshot.round || null,
      problem: this.problem === this.lesson.problem ? null : this.problem,
      letter: this.letter ? snapshot.letters[this.letter] : null,
    });
  }

  #chooseLetter(letter) {
    const pressed = [...field("letters").querySelectorAll("button")].indexOf(document.activeElement);
    this.letter = letter;
    timePlayer.go(this.index);
    field("letters").querySelectorAll("button")[pressed]?.focus();
  }
}

function showLesson() {
  const given = addressFields();
  const lesson = CATALOGUE.lessons.find(({ name }) => name === given.get("lesson")) ?? CATALOGUE.lessons[0];
  const problem = given.get("problem") ?? lesson.problem;
  [field("lesson").value, field("problem").value] = [lesson.name, problem];
  timePlayer.pause();
  whileBusy("Loading the recording…", async (isLatest) => {
    const snapshots = await loadRun(lesson).catch(() => null);
    if (!isLatest()) return;
    field("panels").hidden = !snapshots;
    field("story").textContent =
      `The file ${lesson.file} did not load. Check the connection, and that the whole folder was copied.`;
    timePlayer.millisecondsAStep = (1000 * lesson.seconds) / (snapshots?.length ?? 1);
    const view = snapshots && new RunView(lesson, snapshots, problem, given.get("letter"));
    const index = snapshots?.findLastIndex(({ round }) => round <= Number(given.get("round")));
    timePlayer.drive(view ? [view] : [], index ?? 0);
    timePlayer.mark(view?.moment ?? -1, "finds carrying");
  });
}

field("time").prepend(timePlayer.root);
field("lesson").append(...CATALOGUE.lessons.map(({ title, name }) => new Option(title.toLowerCase(), name)));
field("lesson").onchange = () => (location.hash = `lesson=${field("lesson").value}`);
field("trying").querySelector("form").onsubmit = (event) => {
  event.preventDefault();
  const [view] = timePlayer.views;
  view.problem = field("problem").value;
  document.activeElement.blur();
  view.show(view.index);
};
// The keys step through the sum while the focus is on its board or buttons, and otherwise through the rounds.
document.addEventListener("keydown", (event) =>
  (event.target.closest("#attempt") ? attempt.player : timePlayer).onKey(event),
);
// The sum would be replaced while the reader steps through it.
field("attempt").addEventListener("focusin", () => timePlayer.pause());
field("attempt").addEventListener("pointerdown", () => timePlayer.pause());
window.addEventListener("hashchange", showLesson);
showLesson();
