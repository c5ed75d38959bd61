// Giving a half-trained network a problem of the reader's own.
/* global Player, Viewer, Work, element, exampleFor, isAskedBy, misreading, parseProblem, refusal, replayOf, takes */
/* exported Attempt */

class Attempt {
  constructor(holder) {
    this.holder = holder;
    this.player = new Player("Steps of the sum");
    this.viewer = null;
  }

  // `listed` is the finished network, which takes the same problems as its snapshots. The work is shown finished.
  // `whyWrong` is said beside a wrong answer.
  show(listed, snapshot, text, whyWrong) {
    const problem = parseProblem(text);
    if (!problem) return this.#refuse(misreading(text, exampleFor(listed)).text);
    if (!isAskedBy(listed, problem))
      return this.#refuse(`Type a problem to ${listed.operation}: that is all that it is learning.`);
    if (!takes(listed, problem)) return this.#refuse(refusal(listed, problem).text);
    const named = { ...listed, title: `After round ${snapshot.round}` };
    const replay = replayOf(named, problem, new Work(listed, snapshot.network, problem));
    if (replay.outcome === "wrong") replay.lesson = whyWrong;
    if (this.viewer) this.viewer.load(replay);
    else this.viewer = new Viewer(replay);
    if (!this.viewer.root.isConnected) this.holder.replaceChildren(this.player.root, this.viewer.root);
    this.player.drive([this.viewer], Infinity);
  }

  #refuse(text) {
    this.player.drive([], 0);
    if (this.holder.textContent === text) return;
    this.holder.replaceChildren(Object.assign(element("p", "refusal", text), { role: "alert" }));
  }
}
