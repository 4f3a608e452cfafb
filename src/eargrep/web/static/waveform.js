// The small waveform of a hit. It is two paths, since a list of canvases costs a browser much more to show.

import { svg } from "./icons.js";

const STEP = 3; // Pixels from one bar to the next.

/** Draws each {bars, hit, peaks}. They are all of one size, so the layout is read only once. */
export function drawWaveforms(rows) {
  if (!rows.length) return;
  const { width, height } = rows[0].bars.getBoundingClientRect();
  const count = Math.floor(width / STEP);
  for (const { bars, hit, peaks } of rows) {
    const [from, to] = hit.shown;
    const strokes = { inside: "", outside: "" };
    for (let index = 0; index < count; index++) {
      const first = Math.floor((index * peaks.length) / count);
      const stop = Math.max(first + 1, Math.floor(((index + 1) * peaks.length) / count));
      const peak = (Math.max(...peaks.subarray(first, stop)) / 255) ** 0.8;
      const tall = Math.max(1, Math.round(peak * height * 0.86));
      const seconds = from + ((index + 0.5) / count) * (to - from);
      const side = hit.start <= seconds && seconds <= hit.end ? "inside" : "outside";
      strokes[side] += `M${index * STEP + 1} ${Math.round((height - tall) / 2)}v${tall}`;
    }
    bars.replaceChildren(...Object.entries(strokes).map(([side, d]) => svg("path", { class: side, d })));
  }
}
