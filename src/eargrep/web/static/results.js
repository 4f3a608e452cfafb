// The list of hits: showing it, and moving and playing in it.

import { bytes, get, latestOnly } from "./api.js";
import { $, fill, h, iconButton } from "./dom.js";
import { audioFacts, clamp, isSameMoment, percent, time } from "./format.js";
import { icon, svg } from "./icons.js";
import { player } from "./player.js";
import { drawWaveforms } from "./waveform.js";

const SOURCES = { name: "name", sound: "sound", speech: "said", example: "example", event: "detector" };
const COARSE_SECONDS = 4; // The index has too few points to draw anything shorter well.
const SETTLE_MS = 200;

/** Sends "select" when the selection moves, and "open", "similar", "clip", "right" and "wrong" with a hit. */
export const results = new EventTarget();
const list = $("hits");
const newRefinement = latestOnly();
let rows = [];
let current = null;
let visited = [];
let settling;

const send = (name, hit) => results.dispatchEvent(new CustomEvent(name, { detail: hit }));
export const selected = () => current?.hit;
export const shownHits = () => rows.map((row) => row.hit);

/** With `keep`, the selected hit stays selected, and stays in the list even if it is no longer among `hits`. */
export function showHits(hits, { keep = false } = {}) {
  const kept = keep ? current?.hit : null;
  const hadFocus = list.contains(document.activeElement);
  if (kept && !hits.some((hit) => isSameMoment(hit, kept))) hits = [{ ...kept, outdated: true }, ...hits];
  if (!keep) visited = [];
  rows = hits.map(buildRow);
  current = null;
  list.hidden = !rows.length;
  list.classList.toggle(
    "long-times",
    hits.some((hit) => hit.end >= 600),
  );
  fill(
    list,
    rows.map((row) => row.element),
  );
  drawWaveforms(rows);
  if (rows.length) rows[0].element.tabIndex = 0;
  if (kept)
    select(
      rows.find((row) => isSameMoment(row.hit, kept)),
      { quietly: true },
    );
  else $("main").scrollTop = 0;
  if (hadFocus) focusList();
  // Not while the user is typing: this would only slow the next search.
  clearTimeout(settling);
  const signal = newRefinement();
  settling = setTimeout(() => {
    if (!current) player.prepare(rows[0]?.hit);
    refine(signal).catch(() => {}); // The coarse waveforms stay.
  }, SETTLE_MS);
}

export function focusList() {
  (current?.element ?? rows[0]?.element ?? $("query")).focus({ preventScroll: true });
}

/** Select the hit `steps` further on, and play it. It is false if there is none in that direction. */
export function move(steps) {
  const index = current ? rows.indexOf(current) + steps : steps > 0 ? steps - 1 : -1;
  const row = rows[clamp(index, 0, rows.length - 1)];
  if (!row || row === current) return false;
  player.play(row.hit);
  select(row);
  focusList();
  if (row === rows.at(-1)) send("end");
  return true;
}

/** To the best hit that is neither marked nor passed over. Ranking again may have put it above the selection. */
export function moveToUnmarked() {
  const from = rows.indexOf(current);
  const isNew = (hit) => !visited.some((other) => isSameMoment(other, hit));
  const next = rows.findIndex((row, index) => !row.element.dataset.mark && (index > from || isNew(row.hit)));
  if (next >= 0) move(next - from);
}

/** `markOf(hit)` is true, false or undefined. */
export function showMarks(markOf) {
  for (const { hit, element } of rows) {
    const mark = markOf(hit);
    element.dataset.mark = mark === undefined ? "" : mark ? "right" : "wrong";
    element.querySelector(".right").ariaPressed = mark === true;
    element.querySelector(".wrong").ariaPressed = mark === false;
  }
}

function select(row, { quietly = false } = {}) {
  if (row === current) return;
  for (const other of new Set([current ?? rows[0], row])) {
    other.element.ariaSelected = other === row;
    for (const stop of [other.element, ...other.element.querySelectorAll("button")])
      stop.tabIndex = other === row ? 0 : -1;
    showPlaying(other, false);
  }
  current = row;
  if (!quietly) visited.push(row.hit);
  showPlaying(row, player.playing && player.span.file === row.hit.file);
  row.element.scrollIntoView({ block: "nearest" });
  for (const step of [1, -1, 2]) player.prepare(rows[rows.indexOf(row) + step]?.hit);
  if (!quietly) send("select", row.hit);
}

function buildRow(hit) {
  const [from, to] = hit.shown;
  const along = (seconds) => (seconds - from) / (to - from || 1);
  const row = {
    hit,
    along,
    peaks: bytes(hit.waveform),
    bars: svg("svg", { "aria-hidden": true }),
    head: h("div.head"),
  };
  const action = (name, picture, label) =>
    iconButton(`button.quiet.${name}`, picture, label, () => (select(row), send(name, hit)));
  const digits = hit.end - hit.start < 0.1 ? 2 : 1;
  const folder = hit.path.split(/[\\/]/).at(-2);
  const reasons = hit.why.map((why) => why.detail).join(" ");
  const labels = hit.labels.filter((label) => !reasons.includes(label));

  const seek = (event) => {
    const box = row.bars.getBoundingClientRect();
    const seconds = from + clamp((event.clientX - box.left) / box.width, 0, 0.999) * (to - from);
    const inside = hit.start <= seconds && seconds < hit.end;
    player.play(inside ? hit : { file: hit.file, start: from, end: to }, seconds);
  };
  row.play = iconButton("button.round", "play", "Play", () =>
    row === current ? player.toggle(hit) : player.play(hit),
  );
  row.element = h(
    "div.hit",
    {
      role: "row",
      tabindex: -1,
      "aria-selected": false,
      onclick: ({ target }) => {
        if (row !== current && !target.closest("button, .wave")) player.play(hit);
        if (row.element.isConnected) select(row);
        if (target.closest("button") && target.matches(":hover")) focusList(); // So that Space and the arrows go on working.
      },
      ondblclick: ({ target }) => target.closest("button") || send("open", hit),
    },
    h("div.start", { role: "gridcell" }, row.play),
    h(
      "div.about",
      { role: "gridcell" },
      h(
        "div.title",
        {},
        h("bdi.name", { title: hit.path }, hit.name),
        hit.offline && h("span.badge", {}, "offline"),
        hit.outdated && h("span.badge", {}, "no longer among the hits"),
        h("span.facts", {}, folder && [h("bdi", {}, folder), " · "], audioFacts(hit)),
      ),
      h(
        "div.why",
        {},
        hit.why.map((why) => reason(why, hit.words)),
        labels.map((label) => h("span.label", {}, label)),
      ),
      hit.words && !reasons.includes(hit.words) && h("q.words", { dir: "auto" }, hit.words),
    ),
    h(
      "div.wave",
      { role: "gridcell", "aria-label": "Waveform", onclick: seek },
      h("div.span", { style: { left: percent(along(hit.start)), width: percent(along(hit.end) - along(hit.start)) } }),
      row.bars,
      row.head,
    ),
    h(
      "div.figures",
      { role: "gridcell" },
      h("span.when", {}, `${time(hit.start, digits)}–${time(hit.end, digits)}`),
      !hit.outdated &&
        h(
          "span.score",
          { title: "Score", style: { "--score": percent(hit.score) } },
          h("span.unseen", {}, "score "),
          hit.score.toFixed(2),
        ),
    ),
    h(
      "div.actions",
      { role: "gridcell" },
      action("open", "open", "Open the file view (Enter)"),
      action("similar", "similar", "Find similar (S)"),
      action("clip", "download", "Save a clip (C)"),
      action("right", "right", "Right: teach from it (Y)"),
      action("wrong", "close", "Wrong: teach against it (N)"),
    ),
  );
  for (const button of row.element.querySelectorAll("button")) button.tabIndex = -1;
  return row;
}

function reason({ source, detail }, words) {
  const [, verb, rest] = (["sound", "example"].includes(source) && /^(sounds like|feels) (.*)/.exec(detail)) || [];
  const heading = h("b", { "data-source": source }, verb ?? SOURCES[source] ?? source);
  const text = source === "speech" ? inContext(detail, words) : (rest ?? detail);
  return h("span.reason", { title: detail }, heading, " ", h("bdi", {}, text));
}

/** A quotation with the hit's own words marked, and so little before them that they can't be cut off. */
function inContext(quotation, words) {
  const at = words ? quotation.indexOf(words) : -1;
  if (at < 0) return quotation;
  const before = quotation.slice(0, at).replace(/^.+? (?=(\S+ ){3}$)/, "…");
  return [before, h("mark", {}, words), quotation.slice(at + words.length)];
}

async function refine(signal) {
  for (const row of rows) {
    const [start, end] = row.hit.shown;
    if (end <= start || end - start > COARSE_SECONDS) continue;
    row.peaks = bytes((await get(`files/${row.hit.file}/waveform`, { start, end, columns: 240 }, signal)).peaks);
    drawWaveforms([row]);
  }
}

function showPlaying(row, playing) {
  row.element.classList.toggle("playing", playing);
  row.play.ariaLabel = row.play.title = playing ? "Pause" : "Play";
  fill(row.play, icon(playing ? "pause" : "play"));
}

// Reaching the list with Tab selects without playing.
list.addEventListener("keyup", ({ key }) => key === "Tab" && !current && rows.length && select(rows[0]));
player.addEventListener(
  "change",
  () => current && showPlaying(current, player.playing && player.span.file === current.hit.file),
);
player.addEventListener("tick", () => {
  if (!current) return;
  const along = player.isIn(current.hit.file) ? current.along(player.position) : -1;
  current.head.hidden = along < 0 || along > 1;
  current.head.style.left = percent(along);
});
addEventListener("resize", () => drawWaveforms(rows));
