// The page of one replay, which Python has put in it.
/* global Viewer */

window.addEventListener("DOMContentLoaded", () => {
  const viewer = new Viewer(JSON.parse(document.getElementById("replay").content.textContent));
  document.body.append(viewer.root);
  document.addEventListener("keydown", (event) => viewer.onKey(event));
  // A browser may put an old value back in the slider when its Back button returns to the page.
  window.addEventListener("pageshow", () => viewer.go(viewer.taken));
});
