// Teaching by ear. Marks go to the server in the order made; each batch retrains the detector and ranks again.

import { get, post, report } from "./api.js";
import { $, fill, h, toast } from "./dom.js";
import { describeAgain } from "./file.js";
import { isSameMoment, plural, sentence } from "./format.js";
import { results, showMarks } from "./results.js";
import { keepingSelection, refresh } from "./search.js";
import { begin, parameters, state, term } from "./state.js";

/** {name, saved, unsent, sending, note}: `saved` is what the server last said of the detector. */
let lesson = null;
let dismissed = null;

const searchedDetector = () => /(?:^|\s)event:(?:"([^"]+)"|(\S+))/.exec(parameters().q)?.slice(1).find(Boolean);
const isCalled = (name) => lesson?.name.toLowerCase() === name?.toLowerCase() && lesson !== null;

/** Mark a span as an example or a counter-example. It is false if the user backed out of naming a detector. */
export async function mark({ file, start, end }, right) {
  if (end <= start) return false;
  if (!lesson) {
    const name = await askName();
    if (!name) return false;
    await open(name);
  }
  // Spans shift as a detector learns. To replace a mark, the server must be given the very span.
  const span = { file, start, end };
  const earlier = [...(lesson.saved?.marks ?? []), ...lesson.sending].filter((old) => isSameMoment(old, span));
  const made = earlier.length ? earlier.map((old) => ({ ...old, right })) : [{ ...span, right }];
  const isKnown = earlier.length && earlier.every((old) => old.right === right);
  lesson.unsent = [...lesson.unsent.filter((other) => !isSameMoment(other, span)), ...(isKnown ? [] : made)];
  show();
  send(lesson);
  return true;
}

async function askName() {
  const dialog = $("name-detector");
  $("detector").value =
    searchedDetector() ?? (/^[\p{L}\p{N} ]+$/u.test(state.q) ? state.q.trim().replace(/ +/g, "-").slice(0, 60) : "");
  get("detectors").then(
    (known) =>
      fill(
        $("detectors"),
        known.map(({ name }) => h("option", { value: name })),
      ),
    report,
  );
  dialog.returnValue = "";
  dialog.showModal();
  $("detector").select();
  await new Promise((resolve) => dialog.addEventListener("close", resolve, { once: true }));
  return dialog.returnValue === "teach" && $("detector").value.trim();
}

function leave() {
  const count = lesson && !lesson.sending.length && lesson.unsent.length;
  if (count) toast(`${plural(count, "mark")} for ${lesson.name} went unsaved: a detector needs a hit marked right.`, 10);
  lesson = null;
}

async function open(name) {
  leave();
  const opened = (lesson = { name, saved: null, unsent: [], sending: [], note: "" });
  const known = await get("detectors").catch(() => []);
  if (known.some((detector) => detector.name.toLowerCase() === name.toLowerCase())) {
    opened.saved ??= await get("marks", { detector: name }).catch(report);
  }
  show();
}

async function send(taught) {
  // A detector can't be made from counter-examples alone, so those wait for the first example.
  if (taught.sending.length || !taught.unsent.length || !(taught.saved || taught.unsent.some((made) => made.right)))
    return;
  [taught.sending, taught.unsent] = [taught.unsent, []];
  show();
  try {
    taught.saved = await post("marks", { detector: taught.name, marks: taught.sending });
    taught.name = taught.saved.name;
    taught.note = taught.saved.notes.map(sentence).join(" ");
    if (taught === lesson) rankAgain();
  } catch (error) {
    // One unusable mark shouldn't cost the others of its batch.
    if (error.status && taught.sending.length > 1) await sendSingly(taught);
    else toast(`That mark wasn't saved. ${error.message}`, 10);
  }
  taught.sending = [];
  show();
  send(taught);
}

async function sendSingly(taught) {
  for (const made of [...taught.sending].sort((a, b) => b.right - a.right)) {
    try {
      taught.saved = await post("marks", { detector: taught.name, marks: [made] });
    } catch (error) {
      toast(`A mark wasn't saved. ${error.message}`, 10);
    }
  }
  if (taught === lesson && taught.saved) rankAgain();
}

function rankAgain() {
  describeAgain();
  if (isCalled(searchedDetector())) return refresh();
  if (document.activeElement === $("query")) return; // The user has gone on to another search.
  // With the near misses, from which a detector learns most.
  keepingSelection(() => begin({ q: term("event", lesson.name), weak: "1" }));
}

function show() {
  const marks = lesson ? [...(lesson.saved?.marks ?? []), ...lesson.sending, ...lesson.unsent] : [];
  showMarks((hit) => marks.findLast((made) => isSameMoment(made, hit))?.right);
  $("teaching").hidden = !lesson;
  if (!lesson) return;
  const { name, saved, sending, unsent, note } = lesson;
  const hint = sending.length ? "Learning…" : unsent.length ? "Mark one hit right to begin." : note;
  fill(
    $("lesson"),
    h("b", {}, "Teaching ", h("bdi", {}, name)),
    saved &&
      h(
        "span",
        {},
        `${plural(saved.examples, "example")} and ${plural(saved.counter_examples, "counter-example")} saved`,
      ),
    h("span.hint", { title: hint }, hint || [h("kbd", {}, "Y"), " right ", h("kbd", {}, "N"), " wrong"]),
  );
}

results.addEventListener("shown", () => {
  const name = searchedDetector();
  if (name !== dismissed) dismissed = null;
  if (name && !dismissed && !isCalled(name)) open(name);
  else if (lesson) show();
});
$("stop-teaching").addEventListener("click", () => {
  leave();
  dismissed = searchedDetector();
  show();
  $("query").focus();
});
addEventListener("beforeunload", (event) => lesson?.unsent.length && event.preventDefault());
