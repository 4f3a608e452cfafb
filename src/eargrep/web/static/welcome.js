// What shows when nothing is searched for: ways to begin, and the map of categories against onomatopoeias.

import { get, latestOnly, report } from "./api.js";
import { $, fill, h } from "./dom.js";
import { plural } from "./format.js";
import { begin, term } from "./state.js";
import { library } from "./status.js";

const FIRST_ROWS = 14;
const COLUMN_PIXELS = 34;

const newLoad = latestOnly();
const table = $("map").querySelector("table");
let map = null;
let whole = false;

export function showWelcome(shown) {
  const wasHidden = $("welcome").hidden;
  $("welcome").hidden = !shown;
  if (shown && wasHidden) load().catch(report);
}

async function load() {
  const signal = newLoad();
  if (!library.holdings) return fill($("starts"), h("p.advice", {}, "Opening the library…"));
  if (!library.holdings.files) return showEmpty();
  const [loaded, detectors] = await Promise.all([get("map", {}, signal), get("detectors", {}, signal)]);
  map = loaded;
  const start = (q) => h("button", { onclick: () => (begin({ q }), $("query").focus()) }, q);
  const sounds = new Set(map.counts.slice(0, 3).map((row) => map.onomatopoeias[row.indexOf(Math.max(...row))]));
  const tries = [...sounds, ...map.categories.slice(0, 2).map((name) => term("category", name)), "feel:calm"];
  fill(
    $("starts"),
    h("p", {}, h("span", {}, "Try"), tries.map(start)),
    detectors.length > 0 &&
      h(
        "p",
        {},
        h("span", {}, "Your detectors"),
        detectors.map(({ name }) => start(term("event", name))),
      ),
  );
  drawMap();
}

function showEmpty() {
  $("map").hidden = true;
  const content = library.indexing
    ? [h("h2", {}, "Listening to your files"), h("p", {}, "You can search them as they come in.")]
    : [
        h("h2", {}, "The library is empty"),
        h("p", {}, "Give eargrep a folder of audio or video. Nothing leaves this machine."),
        h("code", {}, "eargrep serve ~/recordings"),
      ];
  fill($("starts"), h("div.advice", {}, content));
}

function drawMap() {
  $("map").hidden = !map.categories.length;
  const counts = whole ? map.counts : map.counts.slice(0, FIRST_ROWS);
  const fullest = (column) => Math.max(...counts.map((row) => row[column]));
  const room = whole ? Infinity : Math.max(12, Math.floor(($("map").clientWidth - 170) / COLUMN_PIXELS));
  // Each category's own best cell first, so that no row is left empty.
  const worth = (column) => fullest(column) + 1e9 * counts.some((row) => row.indexOf(Math.max(...row)) === column);
  const used = [...map.onomatopoeias.keys()].filter(fullest);
  const columns = used
    .sort((a, b) => worth(b) - worth(a))
    .slice(0, room)
    .sort((a, b) => a - b);
  const most = Math.max(...columns.map(fullest));
  const cell = (category, sound, count) => {
    const heat = Math.log1p(count) / Math.log1p(most + 1);
    const label = `${category}, ${sound}: ${plural(count, "file")}`;
    const onclick = () => (begin({ terms: [term("category", category), term("ono", sound)] }), $("query").focus());
    const text = count < 1000 ? String(count) : `${Math.round(count / 1000)}k`;
    return h("button", { "aria-label": label, title: label, tabindex: -1, onclick, style: { "--heat": heat } }, text);
  };
  fill(
    table,
    h(
      "tr",
      {},
      h("td"),
      columns.map((column) => h("th", { scope: "col" }, h("span", {}, map.onomatopoeias[column]))),
    ),
    counts.map((row, index) =>
      h(
        "tr",
        {},
        h("th", { scope: "row" }, map.categories[index]),
        columns.map((column) =>
          h("td", {}, row[column] > 0 && cell(map.categories[index], map.onomatopoeias[column], row[column])),
        ),
      ),
    ),
  );
  table.querySelector("button")?.setAttribute("tabindex", 0);
  $("whole-map").hidden = !whole && counts.length === map.counts.length && columns.length === map.onomatopoeias.length;
  $("whole-map").textContent = whole ? "Show less" : "Show all";
}

// The map is one stop for Tab, and arrows move within it.
table.addEventListener("keydown", (event) => {
  const cells = [...table.querySelectorAll("button")];
  const row = event.target.closest("tr");
  const next = {
    ArrowRight: cells[cells.indexOf(event.target) + 1],
    ArrowLeft: cells[cells.indexOf(event.target) - 1],
    ArrowDown: row.nextElementSibling?.querySelector("button"),
    ArrowUp: row.previousElementSibling?.querySelector("button"),
  }[event.key];
  if (!next) return;
  event.preventDefault();
  [event.target.tabIndex, next.tabIndex] = [-1, 0];
  next.focus();
});
$("whole-map").addEventListener("click", () => {
  whole = !whole;
  drawMap();
});
library.addEventListener("change", () => $("welcome").hidden || load().catch(report));
