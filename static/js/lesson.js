// The teacher's live page: marks by tap or key, a filter, and rows that follow the server.

import { request, showRoomCode, watch } from "./live.js";
import { finder } from "./names.js";

const KEYS = { p: "present", l: "late", e: "excused", a: "absent" };
const byId = (id) => document.getElementById(id);
const lesson = byId("lesson");
const rows = () => [...lesson.querySelectorAll("#roll > li")];
const refreshRoomCode = showRoomCode(byId("room-code"));

// Requests go one at a time, so that quick taps are saved in order.
let sending = Promise.resolve();
let marksInFlight = 0;
let mustReload = false;

function send(method, url, values) {
  sending = sending.then(async () => {
    const shown = new URLSearchParams({
      seen: byId("queues").dataset.seen,
      state: byId("controls").dataset.state,
      roster: lesson.dataset.roster,
    });
    const ok = await request(method, `${url}?${shown}`, { source: lesson, swap: "none", values });
    if (method === "POST") {
      marksInFlight--;
      byId("unsaved").hidden &&= Boolean(ok);
    }
    if (mustReload && !marksInFlight) location.reload();
    followOpening();
    filter();
  });
  return sending;
}

// The server asks for a reload when the roster has changed. Taps still queued go first.
lesson.addEventListener("htmx:beforeOnLoad", (event) => {
  if (event.target === lesson && event.detail.xhr.getResponseHeader("HX-Refresh")) {
    event.preventDefault();
    event.detail.successful = mustReload = true;
  }
});

function followOpening() {
  const isOpen = "open" in byId("controls").dataset;
  if (byId("room-code").hidden !== isOpen) return;
  byId("room-code").hidden = !isOpen;
  refreshRoomCode();
}

function filter() {
  if (!byId("roll")) return;
  const [isFound, kinds] = [finder(byId("find").value), byId("show").value];
  for (const row of rows()) {
    row.hidden = !isFound(row.firstElementChild.textContent) || (kinds !== "" && !row.matches(kinds));
  }
}

lesson.addEventListener("input", filter);

lesson.addEventListener("click", ({ target }) => {
  const button = target.closest("[data-post] button");
  if (!button) return;
  // These buttons are about to go, and would take the focus with them.
  if (button.closest(".menu")) {
    button.closest(".menu").open = false;
    button.closest(".menu").querySelector("summary").focus();
  }
  button.closest(".queue > li")?.nextElementSibling?.querySelector("button").focus({ preventScroll: true });
  marksInFlight++;
  send("POST", button.closest("[data-post]").dataset.post, { [button.name]: button.value });
});

byId("find")?.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" && event.key !== "ArrowDown") return;
  event.preventDefault();
  lesson.querySelector("#roll > li:not([hidden]) button")?.focus();
});

lesson.addEventListener("keydown", (event) => {
  const row = event.target.closest("#roll > li");
  if (!row || event.ctrlKey || event.metaKey || event.altKey) return;
  const key = event.key.toLowerCase();
  const shown = rows().filter((each) => !each.hidden);
  const move = (step) => shown[shown.indexOf(row) + step]?.querySelector("button").focus();
  if (Object.hasOwn(KEYS, key)) {
    row.querySelector(`[value=${KEYS[key]}]`).click();
    move(1);
  } else if (key === "arrowdown") move(1);
  else if (key === "arrowup") move(-1);
  else if (key === "u") sending.then(() => byId("undo")?.click());
  else return;
  event.preventDefault();
});

watch(lesson.dataset.socket, () => send("GET", location.pathname));
