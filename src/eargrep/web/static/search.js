// Runs the search whenever it changes, and says what came of it.

import { get, isAborted, latestOnly } from "./api.js";
import { showChips, showPlace } from "./chips.js";
import { $, fill, h } from "./dom.js";
import { plural } from "./format.js";
import { results, showHits, shownHits } from "./results.js";
import { changes, clearFilters, hasFilters, parameters, state, update } from "./state.js";
import { showWelcome } from "./welcome.js";

const FIRST_HITS = 20;
const MOST_HITS = 1000;
const SLOW_MS = 400; // The old hits are dimmed only after this, or typing would make them flicker.

const newSearch = latestOnly();
const filters = $("filters").elements;
let limit = FIRST_HITS;
let truncated = false;
let keepNext = false;
let slowTimer;

/** Settles when the hits of the latest search are on the page. */
export let searched = Promise.resolve();

/** The score under which a hit is a weaker match. */
export let threshold;

export function refresh({ keep = true } = {}) {
  searched = run(keep);
}

/** Make a change to the search without losing the selected hit. */
export function keepingSelection(change) {
  keepNext = true;
  change();
}

async function run(keep) {
  const signal = newSearch();
  const asked = parameters();
  showWelcome(!asked.q);
  if (!asked.q) return show({ hits: [], notes: [], truncated: false }, false);
  setBusy(true);
  try {
    const found = await get("search", { ...asked, limit }, signal);
    threshold = found.threshold;
    showChips(found.examples);
    show(found, keep);
    showPlace(asked.q, signal);
  } catch (error) {
    if (isAborted(error)) return;
    setBusy(false);
    $("show-export").disabled = true;
    // A query is often wrong only because it is half typed, so the last hits stay, dimmed.
    const isMistake = error.status === 400 || error.status === 404;
    $("main").classList.add("stale");
    $("mistake").textContent = isMistake ? error.message : "";
    $("count").textContent = "";
    showPlace("", signal);
    if (isMistake) return;
    showHits([]);
    fill($("after"), advice("The search failed", error.message, button("Try again", refresh)));
  }
}

function setBusy(busy) {
  $("main").ariaBusy = busy;
  if (busy) slowTimer ??= setTimeout(() => $("main").classList.add("slow"), SLOW_MS);
  else {
    slowTimer = clearTimeout(slowTimer);
    $("main").classList.remove("slow");
  }
}

function show(found, keep) {
  const { hits, notes } = found;
  const isSearch = Boolean(parameters().q);
  truncated = found.truncated;
  setBusy(false);
  $("main").classList.remove("stale");
  $("mistake").textContent = "";
  $("show-export").disabled = !hits.length;
  $("count").textContent = !isSearch
    ? ""
    : truncated
      ? `The best ${plural(hits.length, "hit")}`
      : plural(hits.length, "hit");
  fill(
    $("notes"),
    notes.map((note) => h("li", {}, withCode(note))),
  );
  if (!isSearch) showPlace("");
  showHits(hits, { keep });
  fill($("after"), isSearch && ending(shownHits().length));
  results.dispatchEvent(new Event("shown"));
}

function ending(count) {
  const weaker =
    !state.weak &&
    button(count ? "Show weaker matches" : "Show the nearest misses", () =>
      keepingSelection(() => update({ weak: "1" })),
    );
  if (!count) {
    const hint = hasFilters()
      ? "The filters may be hiding it."
      : "Try fewer or other words, or drop a similar sound on the page.";
    return advice("Nothing found", hint, hasFilters() && button("Clear the filters", clearFilters), weaker);
  }
  if (!truncated) return weaker;
  return limit < MOST_HITS
    ? button("Show more", more)
    : h("p", {}, "There are more. Narrow the search, or export them all.");
}

function more() {
  if (!truncated || limit >= MOST_HITS || $("main").ariaBusy === "true") return;
  limit = Math.min(limit * 2 + 20, MOST_HITS);
  const top = $("main").scrollTop;
  refresh();
  searched.then(() => ($("main").scrollTop = top));
}

const withCode = (note) => note.split("`").map((text, at) => (at % 2 ? h("code", {}, text) : text));
const button = (label, action) => h("button", { onclick: () => action() }, label);
const advice = (title, hint, ...buttons) =>
  h("div.advice", {}, h("h2", {}, title), h("p", {}, hint), h("div", {}, buttons));

function onChange() {
  if ($("query").value !== state.q) $("query").value = state.q;
  for (const filter of filters) {
    const value = state[filter.name];
    // A link may hold a range that the menu lacks.
    if (filter.options && ![...filter.options].some((option) => option.value === value)) filter.add(new Option(value));
    if (filter.value !== value) filter.value = value;
    filter.classList.toggle("set", Boolean(value));
  }
  document.title = state.q ? `${state.q} – eargrep` : "eargrep";
  limit = FIRST_HITS;
  showChips();
  refresh({ keep: keepNext });
  keepNext = false;
}

$("query").addEventListener("input", () => update({ q: $("query").value, weak: "" }, { typed: true }));
$("filters").addEventListener("input", ({ target }) =>
  update({ [target.name]: target.value }, { typed: target.name === "path" }),
);
for (const form of ["search", "filters"]) $(form).addEventListener("submit", (event) => event.preventDefault());
$("main").addEventListener(
  "scroll",
  ({ target }) => target.scrollHeight - target.scrollTop - target.clientHeight < 200 && more(),
);
results.addEventListener("end", more);
changes.addEventListener("change", onChange);
onChange();
