// What the library holds, and the progress of whatever the server is doing.

import { get } from "./api.js";
import { $, fill, h, pairs, showFacts } from "./dom.js";
import { length, plural, sentence } from "./format.js";

const BUSY_MS = 500;
const IDLE_MS = 1500;
const HOLDINGS_MS = { busy: 2000, idle: 20000 };

/** Sends "change" when the holdings change. */
export const library = Object.assign(new EventTarget(), { holdings: null, indexing: false });
let notes = [];
let lastSeen = "";
let askedAt = -Infinity;

async function poll() {
  let isBusy = false;
  try {
    if (!document.hidden || !library.holdings) isBusy = await look();
  } catch (error) {
    askedAt = -Infinity;
    showActivity(h("span.problem", { role: "alert" }, error.message));
  }
  setTimeout(poll, isBusy ? BUSY_MS : IDLE_MS);
}

async function look() {
  const doings = await get("activity");
  const isBusy = doings.indexing || doings.stages.length > 0;
  notes = doings.notes;
  const seen = `${isBusy} ${doings.runs}`;
  if (seen !== lastSeen || performance.now() - askedAt > HOLDINGS_MS[isBusy ? "busy" : "idle"]) {
    askedAt = performance.now();
    setHoldings(await get("status"), doings.indexing);
  }
  lastSeen = seen;
  const stages = doings.indexing && !doings.stages.length ? [{ name: "Indexing", fraction: null }] : doings.stages;
  showActivity(
    stages.map(({ name, fraction, seconds_left: left }) => [
      h("b", {}, name),
      h("progress", { "aria-label": name, ...(fraction === null ? {} : { value: fraction }) }),
      left > 1 && h("span", {}, `about ${length(Math.max(10, left))} left`),
    ]),
    doings.indexing && h("span", {}, notes.at(-1) ?? "You can search meanwhile."),
    doings.error &&
      h(
        "span.problem",
        { role: "alert" },
        `Indexing stopped. ${sentence(doings.error)} Put that right, and start the server again.`,
      ),
  );
  return isBusy;
}

function showActivity(...content) {
  const strip = h("div", {}, ...content);
  if (strip.innerHTML !== $("activity").innerHTML) fill($("activity"), [...strip.childNodes]); // Or an alert would repeat.
  $("activity").hidden = !$("activity").childElementCount;
}

function setHoldings(holdings, indexing) {
  if (JSON.stringify(holdings) === JSON.stringify(library.holdings) && indexing === library.indexing) return;
  const isFirst = !library.holdings;
  Object.assign(library, { holdings, indexing });
  fill(
    $("holdings"),
    plural(holdings.files, "file"),
    holdings.seconds > 0 && h("span.wide", {}, `· ${length(holdings.seconds)}`),
    holdings.skipped_count > 0 && h("span.badge", {}, `${holdings.skipped_count.toLocaleString("en")} skipped`),
  );
  library.dispatchEvent(new CustomEvent("change", { detail: { isFirst } }));
}

$("holdings").addEventListener("click", () => {
  const held = library.holdings;
  if (!held) return;
  const facts = [
    ["Holds", `${plural(held.files, "file")}, ${length(held.seconds)}`],
    ["Folders", held.roots.length > 0 && held.roots.map((root) => h("div", {}, root))],
    ["Offline", held.offline > 0 && plural(held.offline, "file")],
    ["To analyse", held.unanalysed > 0 && plural(held.unanalysed, "recording")],
    ["To transcribe", held.untranscribed_seconds > 0 && length(held.untranscribed_seconds)],
    ["Notes", notes.length > 0 && notes.map((note) => h("div", {}, note))],
  ];
  showFacts(
    "The library",
    pairs(facts.filter(([, value]) => value)),
    held.skipped_count > 0 && h("h3", {}, `Skipped ${plural(held.skipped_count, "file")}`),
    h(
      "ul.skipped",
      {},
      held.skipped.map(([path, reason]) => h("li", {}, h("bdi", {}, path), h("span", {}, sentence(reason)))),
    ),
    held.skipped_count > held.skipped.length && h("p", {}, h("code", {}, "eargrep status"), " lists the rest."),
  );
});
poll();
