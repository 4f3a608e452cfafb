// The small waveform of a hit.

import { colour } from "./dom.js";

const BAR = 2;
const GAP = 1;

/** Size a canvas to its box at the screen's density, and give a context that counts in device pixels. */
export function sharp(canvas, { width, height } = canvas.getBoundingClientRect()) {
  canvas.width = Math.round(width * devicePixelRatio);
  canvas.height = Math.round(height * devicePixelRatio);
  return canvas.getContext("2d");
}

/** Draws each {canvas, hit, peaks}. They are all of one size, so the layout is read only once. */
export function drawWaveforms(rows) {
  if (!rows.length) return;
  const box = rows[0].canvas.getBoundingClientRect();
  const [inside, outside] = [colour("accent"), colour("wave")];
  const [bar, step] = [BAR, BAR + GAP].map((pixels) => Math.round(pixels * devicePixelRatio));
  for (const { canvas, hit, peaks } of rows) {
    const pen = sharp(canvas, box);
    const count = Math.floor(canvas.width / step);
    const [from, to] = hit.shown;
    let painting;
    for (let index = 0; index < count; index++) {
      const first = Math.floor((index * peaks.length) / count);
      const stop = Math.max(first + 1, Math.floor(((index + 1) * peaks.length) / count));
      const peak = (Math.max(...peaks.subarray(first, stop)) / 255) ** 0.8;
      const height = Math.max(bar / 2, Math.round(peak * canvas.height * 0.86));
      const seconds = from + ((index + 0.5) / count) * (to - from);
      const paint = hit.start <= seconds && seconds <= hit.end ? inside : outside;
      if (paint !== painting) pen.fillStyle = painting = paint;
      pen.fillRect(Math.round((index * canvas.width) / count), Math.round((canvas.height - height) / 2), bar, height);
    }
  }
}
