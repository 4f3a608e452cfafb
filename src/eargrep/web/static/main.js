// Joins the parts of the page, and gives them their keys.

import { gone } from "./api.js";
import { $ } from "./dom.js";
import "./examples.js";
import { saveClip } from "./exports.js";
import * as file from "./file.js";
import { player } from "./player.js";
import { focusList, move, moveToUnmarked, results, selected, shownHits } from "./results.js";
import { refresh, searched } from "./search.js";
import { changes, findSimilar, parameters, reset } from "./state.js";
import { library } from "./status.js";
import { mark } from "./teach.js";
import { timeline } from "./timeline.js";

/** What a key acts on: the region while the file view is in hand, or else the selected hit. */
const inHand = () => (file.hasFocus() ? file.region : selected());
const withSpan = (action) => () => inHand() && action(inHand());
const inFileView = (action) => () => file.isOpen() && action();

function open(hit) {
  file.openFile(hit);
  document.querySelector(".hit[aria-selected=true]")?.scrollIntoView({ block: "nearest" });
  if (file.isOpen()) $("picture").focus();
}

async function judge(span, right) {
  const isHit = span === selected();
  if ((await mark(span, right)) && isHit) moveToUnmarked();
}

function toggleLoop() {
  player.setLooping(!player.looping);
  $("loop").ariaPressed = player.looping;
}

function toSearchBox() {
  $("query").focus();
  $("query").select();
}

function sideways(direction) {
  if (file.hasFocus() && !player.playing) timeline.pan(direction / 4);
  else player.skip(direction);
}

async function intoResults() {
  await searched;
  if (!selected()) return move(1);
  focusList();
  player.play(selected());
}

const KEYS = {
  ArrowDown: () => move(1),
  ArrowUp: () => move(-1) || toSearchBox(),
  PageDown: () => move(10),
  PageUp: () => move(-10),
  Home: () => move(-shownHits().length),
  End: () => move(shownHits().length),
  ArrowLeft: () => sideways(-1),
  ArrowRight: () => sideways(1),
  " ": () => (inHand() || player.playing ? player.toggle(inHand()) : move(1)),
  Enter: () => selected() && !file.hasFocus() && open(selected()),
  Escape: () => (file.isOpen() ? file.closeFile() : player.stop()),
  "/": toSearchBox,
  "?": () => $("help").showModal(),
  l: toggleLoop,
  e: () => $("show-export").click(),
  s: withSpan(findSimilar),
  c: withSpan((span) => saveClip(span, { padded: span === selected() })),
  y: withSpan((span) => judge(span, true)),
  n: withSpan((span) => judge(span, false)),
  "+": inFileView(() => file.zoom(2)),
  "=": inFileView(() => file.zoom(2)),
  "-": inFileView(() => file.zoom(0.5)),
  0: inFileView(() => file.zoom(0)),
  i: inFileView(() => file.cutHere("start")),
  o: inFileView(() => file.cutHere("end")),
};

// A button that has the focus only from the mouse leaves Space to the player.
let clicked = null;
addEventListener("focusin", () => (clicked = null));
addEventListener("click", ({ detail }) => detail && (clicked = document.activeElement));

function actionFor({ key, target }) {
  if (target === $("query")) return ["ArrowDown", "Enter"].includes(key) ? intoResults : null;
  if (target.closest("dialog, input, select")) return null;
  if (target.closest("button, a") && (key === "Enter" || (key === " " && target !== clicked))) return null;
  if (!shownHits().length && key.length > 1 && !file.isOpen()) return null; // Let the map scroll.
  return KEYS[key.length === 1 ? key.toLowerCase() : key];
}

addEventListener("keydown", (event) => {
  player.wake(); // The sound device takes a while to open, and may only after a gesture.
  if (event.defaultPrevented || event.isComposing || event.ctrlKey || event.metaKey || event.altKey) return;
  const action = actionFor(event);
  if (!action) return;
  event.preventDefault();
  if (!event.repeat || !/^[a-z ]$/i.test(event.key)) action();
});

const HIT_ACTIONS = {
  select: (hit) => file.isOpen() && file.openFile(hit),
  open,
  similar: findSimilar,
  clip: (hit) => saveClip(hit, { padded: true }),
  right: (hit) => mark(hit, true),
  wrong: (hit) => mark(hit, false),
};
for (const [name, action] of Object.entries(HIT_ACTIONS))
  results.addEventListener(name, ({ detail }) => action(detail));

const BUTTONS = {
  "region-similar": () => findSimilar(file.region),
  "region-clip": () => saveClip(file.region),
  "region-teach": () => mark(file.region, true),
  "show-help": KEYS["?"],
  loop: toggleLoop,
  home: (event) => {
    event.preventDefault();
    file.closeFile();
    reset();
    toSearchBox();
  },
};
for (const [id, action] of Object.entries(BUTTONS)) $(id).addEventListener("click", action);

for (const dialog of document.querySelectorAll("dialog")) {
  dialog.addEventListener("pointerdown", ({ clientX: x, clientY: y }) => {
    const box = dialog.getBoundingClientRect();
    if (x < box.left || x > box.right || y < box.top || y > box.bottom) dialog.close();
  });
}

// Sound never outlives the row or view that could stop it.
results.addEventListener("shown", () => selected() || file.isOpen() || player.stop());
// In a short window the file view leaves no room for the hits.
changes.addEventListener("change", () => $("main").clientHeight < 120 && file.closeFile());
library.addEventListener("change", ({ detail }) => {
  if (detail.isFirst) return;
  player.forget();
  // New files join the hits, but never while the user is working through them.
  if (parameters().q && !selected() && !$("main").scrollTop && $("main").ariaBusy !== "true") refresh();
});
gone.addEventListener("file", ({ detail }) => {
  if (file.region?.file === detail) file.closeFile();
  const isListed = shownHits().some((hit) => hit.file === detail);
  if (isListed && $("main").ariaBusy !== "true") refresh({ keep: selected()?.file !== detail });
});
