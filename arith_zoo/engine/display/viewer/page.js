// The page of one replay, which Python has put in it.
/* global Player, Viewer */

window.addEventListener("DOMContentLoaded", () => {
  const viewer = new Viewer(JSON.parse(document.getElementById("replay").content.textContent));
  const player = new Player("Steps");
  document.querySelector("main").append(player.root, viewer.root);
  player.drive([viewer], 0);
  document.addEventListener("keydown", (event) => player.onKey(event));
  // A browser may put an old value back in the slider when its Back button returns to the page.
  window.addEventListener("pageshow", () => player.go(player.position));
});
