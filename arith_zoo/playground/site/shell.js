// What both pages of the site do alike: show that they are busy, update their address, and say who can open it.
/* exported addressFields, field, noteInAddress, whileBusy */

const LOCAL_HOSTS = ["", "localhost", "127.0.0.1", "[::1]"];
// Browsers refuse to rewrite an address much more often than this.
const MILLISECONDS_BETWEEN_NOTES = 350;
let latestJob = 0;
let [lastNoted, noteTimer] = [-Infinity, null];

function field(id) {
  return document.getElementById(id);
}

function addressFields() {
  // In a query a plus sign means a space, and in a sum that is typed into the address it does not.
  return new URLSearchParams(location.hash.slice(1).replaceAll("+", "%2B"));
}

// Sets `fields` in the address, and removes those that are null. The browser's history gets no new entry.
function noteInAddress(fields) {
  const before = location.hash;
  const others = before
    .slice(1)
    .split("&")
    .filter((part) => part && !Object.hasOwn(fields, part.split("=")[0]));
  const given = Object.entries(fields).filter(([, value]) => value !== null);
  const after = [...others, ...given.map(([key, value]) => `${key}=${encodeURIComponent(value)}`)].join("&");
  document.querySelector("main").dataset.address = after && `#${after}`;
  const write = () => {
    // The reader may have gone to another address in the meantime.
    if (location.hash !== before || before.slice(1) === after) return;
    history.replaceState(null, "", `#${after}`);
    lastNoted = performance.now();
  };
  clearTimeout(noteTimer);
  const wait = lastNoted + MILLISECONDS_BETWEEN_NOTES - performance.now();
  if (wait > 0) noteTimer = setTimeout(write, wait);
  else write();
}

// Runs `job` once the page has shown `message`. The job is handed a function that says whether it is still the latest.
async function whileBusy(message, job) {
  const [main, own] = [document.querySelector("main"), ++latestJob];
  main.ariaBusy = "true";
  main.dataset.address = location.hash;
  field("busy").textContent = message;
  // A hidden tab draws no frames, so a timer ends the wait there.
  await new Promise((resolve) => {
    requestAnimationFrame(() => setTimeout(resolve));
    setTimeout(resolve, 100);
  });
  try {
    if (own === latestJob) await job(() => own === latestJob);
  } finally {
    if (own === latestJob) [main.ariaBusy, field("busy").textContent] = ["false", ""];
  }
}

field("sharing").textContent =
  location.protocol === "file:" || LOCAL_HOSTS.includes(location.hostname)
    ? "This page is open from your own computer, so its link will not open on a pupil's device. " +
      "To share it, put its whole folder on a web host."
    : "To share what you see, copy this page's address.";
