// The zoomable picture of a file: ruler, waveform and spectrogram, with labels and words beneath.

import { bytes, get, latestOnly, report } from "./api.js";
import { $, colour, fill, h } from "./dom.js";
import { clamp, percent, time } from "./format.js";

const RULER = 20;
const WAVE_SHARE = 0.34;
const SHORTEST_VIEW = 0.02;
const TICKS = [
  0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 30, 60, 120, 300, 600, 1800, 3600, 7200, 36000,
];
const HERTZ_TICKS = [200, 500, 1000, 2000, 5000, 10000, 20000, 50000, 100000];
const HEAT = [
  [12, 11, 18],
  [38, 20, 66],
  [104, 30, 100],
  [184, 54, 84],
  [242, 110, 56],
  [252, 190, 96],
  [255, 248, 214],
];
const PALETTE = Array.from({ length: 256 }, (_, level) => {
  const place = (level / 256) ** 1.25 * (HEAT.length - 1);
  const [low, high] = HEAT.slice(Math.floor(place));
  return [...low.map((value, channel) => value + (high[channel] - value) * (place % 1)), 255];
});

const canvas = $("picture");
const newPictures = latestOnly();

/** Sends "view" when it is zoomed or moved, and "choose" with the span of a label or line that was clicked. */
class Timeline extends EventTarget {
  file = 0;
  duration = 0;
  view = { start: 0, end: 1 };
  #pictures = null;
  #lanes = [];
  #timer;

  load(file, duration, view) {
    if (file !== this.file) [this.#pictures, this.#lanes] = [null, []];
    Object.assign(this, { file, duration });
    this.show(view.start, view.end - view.start);
  }

  /** Each lane is {name, items}; an item is {start, end, text, kind}. */
  setLanes(lanes) {
    this.#lanes = lanes.filter((lane) => lane.items.length);
    this.draw();
  }

  show(start, seconds) {
    seconds = clamp(seconds, Math.min(SHORTEST_VIEW, this.duration), this.duration);
    start = clamp(start, 0, this.duration - seconds);
    this.view = { start, end: start + seconds };
    this.draw();
    // The old pictures are stretched until the hand comes to rest.
    clearTimeout(this.#timer);
    const signal = newPictures();
    this.#timer = setTimeout(() => this.#fetch(signal).catch(report), 70);
    this.dispatchEvent(new Event("view"));
  }

  get seconds() {
    return this.view.end - this.view.start;
  }

  zoom(factor, around) {
    const seconds = clamp(this.seconds / factor, SHORTEST_VIEW, this.duration);
    this.show(around - this.along(around) * seconds, seconds);
  }

  pan(views) {
    this.show(this.view.start + views * this.seconds, this.seconds);
  }

  /** 0 at the left edge and 1 at the right. */
  along(seconds) {
    return (seconds - this.view.start) / this.seconds;
  }

  timeAt({ clientX }) {
    const box = canvas.getBoundingClientRect();
    return this.view.start + clamp((clientX - box.left) / box.width, 0, 1) * this.seconds;
  }

  /** The style that puts an element over a span. */
  placing({ start, end }) {
    const [left, right] = [start, end].map((seconds) => clamp(this.along(seconds), -0.001, 1.001));
    return { left: percent(left), width: percent(right - left) };
  }

  async #fetch(signal) {
    const { file, view } = this;
    const columns = clamp(canvas.width, 100, 2400);
    const [wave, spectrum] = await Promise.all([
      get(`files/${file}/waveform`, { ...view, columns }, signal),
      get(`files/${file}/spectrogram`, { ...view, columns: Math.min(columns, 1400) }, signal),
    ]);
    this.#pictures = { view, peaks: bytes(wave.peaks), hertz: spectrum.hertz, image: paint(spectrum) };
    canvas.dataset.drawn = `${file} ${view.start} ${view.end}`;
    this.draw();
  }

  draw() {
    if (!this.file || !canvas.clientWidth) return;
    this.#drawLanes();
    const [width, height] = [canvas.clientWidth, canvas.clientHeight];
    [canvas.width, canvas.height] = [width, height].map((pixels) => Math.round(pixels * devicePixelRatio));
    const pen = canvas.getContext("2d");
    pen.scale(devicePixelRatio, devicePixelRatio);
    const waveHeight = Math.round((height - RULER) * WAVE_SHARE);
    const top = RULER + waveHeight;
    pen.font = `10px ${colour("mono")}`;
    this.#drawRuler(pen, width);
    pen.fillStyle = `rgb(${HEAT[0]})`;
    pen.fillRect(0, top, width, height - top);
    if (!this.#pictures) return;

    const { view, peaks, hertz, image } = this.#pictures;
    const [left, right] = [view.start, view.end].map((seconds) => this.along(seconds) * width);
    pen.drawImage(image, left, top, right - left, height - top);
    pen.fillStyle = colour("ink-soft");
    pen.beginPath();
    const x = (index) => left + ((index + 0.5) / peaks.length) * (right - left);
    const reach = (index) => Math.max(0.4, (peaks[index] / 255) * (waveHeight / 2 - 3));
    for (let index = 0; index < peaks.length; index++) pen.lineTo(x(index), top - waveHeight / 2 - reach(index));
    for (let index = peaks.length - 1; index >= 0; index--) pen.lineTo(x(index), top - waveHeight / 2 + reach(index));
    pen.fill();

    let lastY = height;
    for (const tick of HERTZ_TICKS) {
      const y = height - (hertz.findIndex((row) => row >= tick) / hertz.length) * (height - top);
      if (y > lastY - 16 || y < top + 8) continue;
      const text = tick < 1000 ? `${tick} Hz` : `${tick / 1000} kHz`;
      const left = width - pen.measureText(text).width - 8;
      pen.fillStyle = "#0008";
      pen.fillRect(left, y - 7, width - left, 13);
      pen.fillStyle = "#fffb";
      pen.fillText(text, left + 4, y + 3);
      lastY = y;
    }
  }

  #drawRuler(pen, width) {
    const step = TICKS.find((seconds) => (seconds / this.seconds) * width >= 90) ?? TICKS.at(-1);
    const digits = Math.max(0, Math.ceil(-Math.log10(step) - 1e-9));
    pen.fillStyle = colour("muted");
    for (let tick = Math.ceil(this.view.start / step); tick * step < this.view.end; tick++) {
      const x = Math.round(this.along(tick * step) * width);
      pen.fillRect(x, 6, 1, RULER - 8);
      pen.fillText(time(tick * step, digits), x + 5, 15);
    }
  }

  #drawLanes() {
    const pixel = this.seconds / canvas.clientWidth;
    const hadFocus = $("lanes").contains(document.activeElement);
    const lane = ({ name, items }) => {
      let reached = -Infinity; // Of items too small to tell apart, one stands for all.
      const visible = items.filter(({ start, end }) => {
        if (end < this.view.start || start > this.view.end || end < reached + 5 * pixel) return false;
        reached = end;
        return true;
      });
      const button = (item) => {
        const onclick = () => this.dispatchEvent(new CustomEvent("choose", { detail: item }));
        const title = `${time(item.start)} ${item.text}`;
        const isRoomy = item.end - item.start > 24 * pixel;
        const attributes = { title, "aria-label": title, "data-kind": item.kind, style: this.placing(item), onclick };
        return h("button", { ...attributes, tabindex: isRoomy ? 0 : -1 }, isRoomy && h("bdi", {}, item.text));
      };
      return h("div.lane", { role: "group", "aria-label": name }, visible.map(button));
    };
    fill($("lanes"), this.#lanes.map(lane));
    if (hadFocus) canvas.focus();
  }
}

function paint({ hertz, image }) {
  const levels = bytes(image);
  const [rows, columns] = [hertz.length, levels.length / hertz.length];
  const pixels = new ImageData(columns, rows);
  levels.forEach((level, index) => {
    pixels.data.set(PALETTE[level], 4 * ((rows - 1 - (index % rows)) * columns + Math.floor(index / rows)));
  });
  const painted = h("canvas", { width: columns, height: rows });
  painted.getContext("2d").putImageData(pixels, 0, 0);
  return painted;
}

export const timeline = new Timeline();

$("timeline").addEventListener(
  "wheel",
  (event) => {
    event.preventDefault();
    const sideways = event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY);
    if (sideways) timeline.pan((event.deltaX || event.deltaY) / canvas.clientWidth);
    else timeline.zoom(2 ** clamp(-event.deltaY / (event.ctrlKey ? 60 : 240), -1, 1), timeline.timeAt(event));
  },
  { passive: false },
);
for (const event of ["resize", "theme"]) addEventListener(event, () => timeline.draw());
