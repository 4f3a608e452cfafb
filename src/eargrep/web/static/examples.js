// Searching by a sound from outside the library: a dropped or chosen file, or the microphone.

import { report, request } from "./api.js";
import { $, toast } from "./dom.js";
import { begin } from "./state.js";
import { library } from "./status.js";

const LONGEST_RECORDING = 15;

let recorder = null;

async function searchBy(file) {
  const limit = library.holdings?.max_upload_bytes ?? Infinity;
  if (file.size > limit) throw new Error(`${file.name} is too large: the limit is ${limit / 1e6} MB.`);
  toast(`Listening to ${file.name}…`, 60);
  const response = await request("uploads", { name: file.name }, { method: "POST", body: file });
  begin({ terms: [(await response.json()).term] });
  toast("");
  $("query").focus();
}

async function record() {
  if (!navigator.mediaDevices) throw new Error("Browsers allow the microphone only at localhost, or over HTTPS.");
  // Browsers tune the microphone for calls, and would take any other sound for noise.
  const audio = { echoCancellation: false, noiseSuppression: false, autoGainControl: false };
  const stream = await navigator.mediaDevices.getUserMedia({ audio }).catch(({ name }) => {
    throw new Error(
      name === "NotAllowedError"
        ? "Allow the microphone for this page, then try again."
        : "No microphone can be used. Connect one, or drop a file.",
    );
  });
  const pieces = [];
  const began = performance.now();
  recorder = new MediaRecorder(stream);
  recorder.ondataavailable = ({ data }) => pieces.push(data);
  const stopped = new Promise((resolve) => (recorder.onstop = resolve));
  const clock = setInterval(() => {
    const seconds = (performance.now() - began) / 1000;
    $("recorded").textContent = `Stop · ${Math.floor(seconds)} s`;
    if (seconds >= LONGEST_RECORDING) recorder.stop();
  }, 100);
  recorder.start();
  $("record").ariaPressed = true;
  await stopped;
  clearInterval(clock);
  for (const track of stream.getTracks()) track.stop();
  recorder = null;
  $("record").ariaPressed = false;
  $("recorded").textContent = "";
  await searchBy(new File(pieces, "your recording"));
}

let asking = false;
$("record").addEventListener("click", async () => {
  if (recorder) return recorder.stop();
  if (asking) return;
  asking = true;
  await record().catch(report);
  asking = false;
});

$("choose").addEventListener("click", () => $("chosen").click());
$("chosen").addEventListener("change", async ({ target }) => {
  if (target.files.length) await searchBy(target.files[0]).catch(report);
  target.value = "";
});

const hasFiles = (event) => event.dataTransfer.types.includes("Files");
addEventListener("dragover", (event) => {
  if (!hasFiles(event)) return;
  event.preventDefault();
  $("drop").hidden = false;
});
$("drop").addEventListener("dragleave", () => ($("drop").hidden = true));
addEventListener("drop", (event) => {
  if (!hasFiles(event)) return;
  event.preventDefault();
  $("drop").hidden = true;
  if (event.dataTransfer.files.length === 1) searchBy(event.dataTransfer.files[0]).catch(report);
  else toast("Drop one file at a time.");
});
