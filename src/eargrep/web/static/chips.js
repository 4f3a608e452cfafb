// The query's place on the layer. A label can be pinned, which requires it, or removed, which excludes it.

import { get } from "./api.js";
import { $, fill, h, iconButton } from "./dom.js";
import { percent } from "./format.js";
import { icon } from "./icons.js";
import { state, update } from "./state.js";

const AXES = { category: "source", ono: "sounds", feel: "feels", like: "like", event: "detector", genre: "genre" };
const NOWHERE = { chips: [], understood_as: [] };
const AFTER_MS = 120; // By then a quick typist has pressed the next key.

let place = NOWHERE;
let examples = {};

export function showChips(namesOfExamples = examples) {
  examples = namesOfExamples;
  const chosen = new Set(state.terms.map((term) => term.replace(/^-/, "")));
  const hadFocus = $("chips").contains(document.activeElement);
  fill(
    $("chips"),
    state.terms.map(chosenChip),
    place.understood_as.map((text) => h("li.read", {}, "Read as ", h("q", {}, text))),
    place.chips.filter((chip) => !chosen.has(chip.term)).map(suggestedChip),
  );
  if (hadFocus) ($("chips").querySelector("button") ?? $("query")).focus();
}

/** Ask where the query lands, once the hits are on the page. */
export async function showPlace(query, signal) {
  if (query) await new Promise((resolve) => setTimeout(resolve, AFTER_MS));
  const found = query ? await get("explain", { q: query }, signal).catch(() => NOWHERE) : NOWHERE;
  if (signal?.aborted) return;
  place = found;
  showChips();
}

function suggestedChip({ axis, name, weight, term }) {
  const add = (added) => () => update({ terms: [...state.terms, added] });
  return h(
    "li.chip",
    { "data-axis": axis, style: { "--weight": percent(weight) } },
    h(
      "button.body",
      { "aria-label": `Pin ${name}`, title: "Pin: every hit must have this", onclick: add(term) },
      h("small", {}, AXES[axis]),
      name,
    ),
    iconButton("button", "close", `Exclude ${name}`, add(`-${term}`)),
  );
}

function chosenChip(term) {
  const [, minus, axis, value] = /^(-?)(?:(\w+):)?"?(.*?)"?$/s.exec(term);
  const name = axis === "like" ? (examples[value] ?? "an example") : value;
  const undo = () => update({ terms: state.terms.filter((other) => other !== term) });
  return h(
    minus ? "li.chip.excluded" : "li.chip.pinned",
    { "data-axis": axis },
    h("span.body", {}, !minus && icon("pin"), h("small", {}, minus ? "not" : (AXES[axis] ?? axis)), h("bdi", {}, name)),
    iconButton("button", "close", `${minus ? "Stop excluding" : "Unpin"} ${name}`, undo),
  );
}
