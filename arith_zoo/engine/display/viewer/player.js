// The buttons, the slider and the keys that move one or more views together.
// A view has a `length`, and `show(position)` for any position from 0 on.
/* global element */
/* exported Player */

const PLAYER_PARTS = `
  <button class="back" type="button">Back</button>
  <button class="play" type="button">Play</button>
  <button class="forward" type="button">Step</button>
  <span class="track">
    <input class="slider" type="range" min="0" max="0" value="0" aria-label="Steps taken" autocomplete="off">
    <button class="mark" type="button" hidden></button>
  </span>
  <select class="speed" aria-label="Speed" autocomplete="off">
    <option value="0.4">Slow</option>
    <option value="1" selected>Normal</option>
    <option value="4">Fast</option>
    <option value="25">Very fast</option>
  </select>`;

class Player {
  // `onMove` is called whenever a position has been shown.
  constructor(label, onMove = () => {}) {
    this.root = Object.assign(element("div", "player"), { innerHTML: PLAYER_PARTS, role: "group", ariaLabel: label });
    this.onMove = onMove;
    this.views = [];
    this.position = 0;
    this.millisecondsAStep = 1200;
    this.timer = null;
    this.#part("back").onclick = () => this.go(this.position - 1);
    this.#part("forward").onclick = () => this.go(this.position + 1);
    this.#part("play").onclick = () => (this.timer ? this.pause() : this.play());
    this.#part("slider").oninput = (event) => this.go(event.target.valueAsNumber);
    this.#part("speed").onchange = () => this.timer && this.#waitAndStep();
  }

  #part(name) {
    return this.root.querySelector(`.${name}`);
  }

  get length() {
    return Math.max(0, ...this.views.map((view) => view.length));
  }

  drive(views, position) {
    this.views = views;
    for (const view of views) view.goTo = (wanted) => this.go(wanted);
    this.#part("slider").max = this.length;
    this.go(position);
  }

  // Puts a label under the slider, which leads to `position`. A position of -1 takes the label away.
  mark(position, text) {
    Object.assign(this.#part("mark"), { textContent: text, hidden: position < 0, onclick: () => this.go(position) });
    this.#part("mark").style.setProperty("--share", position / this.length);
  }

  go(position) {
    this.pause();
    this.#show(position);
  }

  #show(position) {
    this.position = Math.max(0, Math.min(position, this.length));
    this.#part("slider").value = this.position;
    for (const view of this.views) view.show(this.position);
    this.onMove();
  }

  play() {
    if (!this.length) return;
    this.#part("play").textContent = "Pause";
    this.#playFrom(this.position < this.length ? this.position + 1 : 0);
  }

  #playFrom(position) {
    if (position < this.length) this.#waitAndStep();
    else this.pause();
    this.#show(position);
  }

  #waitAndStep() {
    clearTimeout(this.timer);
    this.timer = setTimeout(
      () => this.#playFrom(this.position + 1),
      this.millisecondsAStep / this.#part("speed").value,
    );
  }

  pause() {
    clearTimeout(this.timer);
    this.timer = null;
    this.#part("play").textContent = "Play";
  }

  // These keys step wherever the focus is, except in a box of text or a dialog. A list still takes ↑ and ↓.
  onKey(event) {
    const by = { ArrowLeft: -1, ArrowRight: 1, Home: -this.length, End: this.length }[event.key];
    const isModified = event.altKey || event.metaKey || event.ctrlKey || event.shiftKey;
    if (by === undefined || isModified || event.target.closest("input[type=text], dialog")) return;
    event.preventDefault();
    this.go(this.position + by);
  }
}
