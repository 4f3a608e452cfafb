// The file view: a file's timeline, and a region of it to play, search by, save or teach from.

import { get, latestOnly, report } from "./api.js";
import { $, fill, h, pairs, showFacts, toast } from "./dom.js";
import { audioFacts, clamp, length, parseTime, percent, time } from "./format.js";
import { icon } from "./icons.js";
import { player } from "./player.js";
import { focusList, results } from "./results.js";
import { timeline } from "./timeline.js";

const SHORTEST_REGION = 0.01;
const DRAG_PIXELS = 4;

const panel = $("file");
const canvas = $("picture");
const newDescription = latestOnly();
let shown = null;
let description = null;
let mayHaveChanged = false;

/** {file, start, end} */
export let region = null;
export const isOpen = () => !panel.hidden;
export const hasFocus = () => panel.contains(document.activeElement);

export function openFile(hit) {
  if (!hit.duration) return isOpen() ? closeFile() : toast("This file has no audio to show.");
  const isOther = hit.file !== shown?.file || mayHaveChanged;
  mayHaveChanged = false;
  shown = hit;
  panel.hidden = false;
  fill($("file-name"), h("bdi", {}, hit.name));
  $("file-facts").textContent = audioFacts(hit);
  const margin = Math.max(15, hit.end - hit.start);
  timeline.load(
    hit.file,
    hit.duration,
    hit.duration <= 60 ? { start: 0, end: hit.duration } : { start: hit.start - margin, end: hit.end + margin },
  );
  setRegion(hit.start, hit.end);
  if (isOther) describe(hit.file).catch(report);
}

/** After a detector has learnt, its finds have changed. */
export function describeAgain() {
  if (shown) describe(shown.file).catch(report);
}

export function closeFile() {
  if (hasFocus()) focusList();
  newDescription();
  panel.hidden = true;
  shown = null;
}

export function zoom(factor) {
  const middle = (region.start + region.end) / 2;
  const isInView = timeline.along(middle) > 0 && timeline.along(middle) < 1;
  timeline.zoom(factor, isInView ? middle : timeline.view.start + timeline.seconds / 2);
}

/** Put the region's "start" or "end" at the playhead. */
export function cutHere(edge) {
  if (player.span?.file !== region.file) return;
  const here = player.position;
  if (edge === "start") setRegion(here, here < region.end ? region.end : timeline.duration);
  else setRegion(here > region.start ? region.start : 0, here);
}

async function describe(file) {
  description = null;
  description = await get(`files/${file}`, {}, newDescription());
  const labelOf = (stretch) => {
    const [sound] = Object.keys(stretch.onomatopoeia);
    const names = [...Object.keys(stretch.learned).slice(0, 1), ...Object.keys(stretch.semantic).slice(0, 2)].join(
      ", ",
    );
    return stretch.kind === "sound" && sound ? `${names} · ${sound}` : names;
  };
  const stretches = description.timeline.filter(({ kind }) => kind !== "silence");
  const events = description.events.map((event) => ({ ...event, text: event.detector, kind: "event" }));
  timeline.setLanes([
    { name: "Labels", items: stretches.map((stretch) => ({ ...stretch, text: labelOf(stretch) })) },
    ...apart(events).map((items) => ({ name: "Detectors", items })),
    { name: "Markers", items: description.markers.map((marker) => ({ ...marker, kind: "marker" })) },
    { name: "Transcript", items: description.transcript.map((line) => ({ ...line, kind: "words" })) },
  ]);
}

/** Items in time order, in as few lanes as it takes for none to hide another. */
function apart(items) {
  const lanes = [];
  for (const item of items) {
    const free = lanes.find((lane) => lane.at(-1).end <= item.start);
    if (free) free.push(item);
    else lanes.push([item]);
  }
  return lanes;
}

function setRegion(from, to) {
  const start = clamp(Math.min(from, to), 0, Math.max(0, timeline.duration - SHORTEST_REGION));
  region = { file: timeline.file, start, end: clamp(Math.max(from, to), start + SHORTEST_REGION, timeline.duration) };
  $("region-start").value = time(region.start, 2);
  $("region-end").value = time(region.end, 2);
  $("region-length").textContent = length(region.end - region.start);
  placeOverlays();
}

function placeOverlays() {
  if (!isOpen() || !region) return;
  Object.assign($("region").style, timeline.placing(region));
  const along = player.isIn(timeline.file) ? timeline.along(player.position) : -1;
  $("playhead").hidden = along < 0 || along > 1;
  $("playhead").style.left = percent(along);
  return along;
}

function playSpan({ start, end }) {
  setRegion(start, end > start ? end : start + 2); // A marker may be a point.
  player.play(region);
}

// A click plays from there. A drag selects, or moves the edge of the region that it began on.
canvas.addEventListener("pointerdown", (down) => {
  if (down.button) return;
  const pressed = timeline.timeAt(down);
  const isAt = (edge) => Math.abs(timeline.along(edge) - timeline.along(pressed)) * canvas.clientWidth < 6;
  const anchor = isAt(region.start) ? region.end : isAt(region.end) ? region.start : pressed;
  let dragged = false;
  canvas.setPointerCapture(down.pointerId);
  canvas.onpointermove = (event) => {
    dragged ||= Math.abs(event.clientX - down.clientX) > DRAG_PIXELS;
    if (dragged) setRegion(anchor, timeline.timeAt(event));
  };
  canvas.onpointerup = () => {
    if (dragged) player.play(region);
    else if (region.start <= pressed && pressed < region.end) player.play(region, pressed);
    else player.play({ file: region.file, start: 0, end: timeline.duration }, pressed);
  };
  canvas.onlostpointercapture = () => (canvas.onpointermove = canvas.onpointerup = null);
});

for (const edge of ["start", "end"]) {
  $(`region-${edge}`).addEventListener("change", ({ target }) => {
    const typed = parseTime(target.value);
    if (Number.isNaN(typed)) toast("Write a time like 7.5 or 41:07.");
    else if (edge === "start")
      return setRegion(typed, typed < region.end ? region.end : typed + region.end - region.start);
    else return setRegion(region.start, typed);
    setRegion(region.start, region.end);
  });
}

$("show-details").addEventListener("click", () => {
  if (!description) return;
  const { path, recorded_at: recorded, tags, catalogue, transcript } = description;
  const line = (said) =>
    h(
      "li",
      {},
      h(
        "button.link",
        { onclick: () => ($("facts").close(), playSpan(said), timeline.show(said.start - 5, 30)) },
        time(said.start),
      ),
      h("bdi", {}, said.text),
    );
  showFacts(
    shown.name,
    pairs([
      ["path", path],
      ["audio", audioFacts(description)],
      ...(recorded ? [["recorded", recorded]] : []),
      ...Object.entries({ ...tags, ...catalogue }),
    ]),
    transcript.length > 0 && [h("h3", {}, "Transcript"), h("ul.transcript", {}, transcript.map(line))],
  );
});

function showPlaying() {
  $("play-region").ariaLabel = player.playing ? "Pause" : "Play the region";
  fill($("play-region"), icon(player.playing ? "pause" : "play"));
}

let wasInView = false;
player.addEventListener("tick", () => {
  const along = placeOverlays();
  if (player.playing && wasInView && along > 1 && along < 1.1) timeline.pan(0.95); // Turn the page.
  wasInView = along >= 0 && along <= 1;
});
results.addEventListener("shown", () => (mayHaveChanged = true));
player.addEventListener("change", showPlaying);
timeline.addEventListener("view", placeOverlays);
timeline.addEventListener("choose", ({ detail }) => playSpan(detail));
$("play-region").addEventListener("click", () => player.toggle(region));
$("zoom-in").addEventListener("click", () => zoom(2));
$("zoom-out").addEventListener("click", () => zoom(0.5));
$("zoom-all").addEventListener("click", () => zoom(0));
$("close-file").addEventListener("click", closeFile);
showPlaying();
