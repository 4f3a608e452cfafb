// Times, spans and counts as people read them.

export function time(seconds, digits = 1) {
  const rounded = Number(seconds.toFixed(digits));
  const minutes = Math.floor(rounded / 60);
  const rest = (rounded - minutes * 60).toFixed(digits).padStart(digits ? digits + 3 : 2, "0");
  if (minutes < 60) return `${minutes}:${rest}`;
  return `${Math.floor(minutes / 60)}:${String(minutes % 60).padStart(2, "0")}:${rest}`;
}

/** Seconds from `7.5`, `41:07` or `1:02:03.5`; NaN for anything else. */
export function parseTime(text) {
  if (!/^(\d+:){0,2}\d*\.?\d+$/.test(text.trim())) return NaN;
  return text.split(":").reduce((total, part) => total * 60 + Number(part), 0);
}

export function length(seconds) {
  if (seconds < 60) return `${seconds.toFixed(seconds < 1 ? 2 : seconds < 10 ? 1 : 0)} s`;
  if (seconds < 3600) return `${Math.round(seconds / 60)} min`;
  return `${(seconds / 3600).toLocaleString("en", { maximumFractionDigits: seconds < 36000 ? 1 : 0 })} h`;
}

export const plural = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
export const sentence = (text) => text[0].toUpperCase() + text.slice(1) + (/[.?…]$/.test(text) ? "" : ".");
export const percent = (fraction) => `${fraction * 100}%`;
export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

export function audioFacts({ duration, rate, channels }) {
  if (!rate) return "no audio";
  return `${length(duration)} · ${rate / 1000} kHz · ${{ 1: "mono", 2: "stereo" }[channels] ?? `${channels} channels`}`;
}

/** Whether two spans are of one file, and share more than half of the longer. */
export function isSameMoment(one, other) {
  const shared = Math.min(one.end, other.end) - Math.max(one.start, other.start);
  return one.file === other.file && shared >= Math.max(one.end - one.start, other.end - other.start) / 2;
}
