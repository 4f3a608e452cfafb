// Plays exactly a span of a file. The server decodes it in pieces, which are scheduled sample to sample.

import { report, request } from "./api.js";
import { clamp } from "./format.js";

const FIRST_SECONDS = 2; // Short, so that sound starts at once.
const LATER_SECONDS = 10;
const AHEAD_SECONDS = 5;
const KEPT_BEGINNINGS = 40;

const context = new AudioContext({ latencyHint: "interactive" });
const beginnings = new Map();
const keyOf = ({ file, start, end }) => `${file} ${start} ${end}`;

function fetchPiece({ file, end }, start, seconds, signal) {
  const stop = end - start < seconds * 1.5 ? end : start + seconds;
  return request(`files/${file}/audio`, { start, end: stop, rate: context.sampleRate }, { signal })
    .then((response) => response.arrayBuffer())
    .then((wave) => context.decodeAudioData(wave))
    .then((buffer) => ({ buffer, start, stop }));
}

/** The first piece of a span, which is remembered. */
function beginning(span) {
  const key = keyOf(span);
  if (!beginnings.has(key)) {
    const piece = fetchPiece(span, span.start, FIRST_SECONDS);
    piece.catch(() => beginnings.delete(key));
    beginnings.set(key, piece);
    if (beginnings.size > KEPT_BEGINNINGS) beginnings.delete(beginnings.keys().next().value);
  }
  return beginnings.get(key);
}

/** Sends "change" when it starts, stops or moves, and "tick" for each frame while it plays. */
class Player extends EventTarget {
  span = null;
  looping = false;
  #run = null;
  #resting = 0;
  #chosenAtPause = null;

  get playing() {
    return this.#run !== null;
  }

  /** Seconds into the file. */
  get position() {
    const now = context.currentTime;
    const piece = this.#run?.pieces.findLast(({ when }) => when <= now);
    return piece ? Math.min(piece.start + now - piece.when, piece.stop) : this.#resting;
  }

  /** Whether there is a place to show a playhead at: not once a span has played to its end. */
  isIn(file) {
    return this.span?.file === file && (this.playing || this.position < this.span.end - 0.02);
  }

  /** Get ready for a span that may be played next. */
  prepare(span) {
    if (span && span.end > span.start) beginning(span);
  }

  forget() {
    beginnings.clear();
  }

  wake() {
    if (context.state !== "running") context.resume();
  }

  play({ file, start, end }, from = start) {
    this.#silence();
    this.wake();
    this.span = { file, start, end };
    this.#chosenAtPause = null;
    this.#resting = from < end - 0.005 ? Math.max(from, start) : start;
    const run = (this.#run = { pieces: [], controller: new AbortController() });
    this.#feed(run, this.span, this.#resting).catch((error) => {
      if (run !== this.#run) return;
      this.pause();
      report(error);
    });
    this.#announce();
    const tick = () => {
      if (run !== this.#run) return;
      this.dispatchEvent(new Event("tick"));
      requestAnimationFrame(tick);
    };
    requestAnimationFrame(tick);
  }

  pause() {
    this.#resting = this.position;
    this.#silence();
    this.#announce();
  }

  stop() {
    this.span = null;
    this.pause();
  }

  /** Pause, or go on from the pause. If another span has been chosen since, play that from its start. */
  toggle(chosen) {
    if (this.playing) {
      this.pause();
      this.#chosenAtPause = chosen;
    } else if (chosen) {
      const goesOn = this.span && this.#chosenAtPause && keyOf(this.#chosenAtPause) === keyOf(chosen);
      this.play(goesOn ? this.span : chosen, goesOn ? this.position : chosen.start);
    }
  }

  setLooping(looping) {
    this.looping = looping;
    if (this.playing && !looping) this.play(this.span, this.position); // Repeats are scheduled ahead.
  }

  /** A tenth of the span back (-1) or forward (1), but at most five seconds. */
  skip(direction) {
    if (!this.span) return;
    const { start, end } = this.span;
    this.play(this.span, clamp(this.position + direction * clamp((end - start) / 10, 0.5, 5), start, end - 0.01));
  }

  async #feed(run, span, from) {
    if (span.end <= span.start) throw new Error("This file has no audio to play.");
    const { signal } = run.controller;
    let piece = await (from === span.start ? beginning(span) : fetchPiece(span, from, FIRST_SECONDS, signal));
    let when = 0;
    while (!signal.aborted) {
      // A piece that came late starts late: nothing is skipped.
      when = Math.max(when, Math.ceil((context.currentTime + 0.008) * context.sampleRate) / context.sampleRate);
      const source = new AudioBufferSourceNode(context, { buffer: piece.buffer });
      source.connect(context.destination);
      source.start(when);
      const ended = new Promise((resolve) => (source.onended = resolve));
      run.pieces = [
        ...run.pieces.filter((one) => one.until > context.currentTime),
        { ...piece, source, when, until: when + piece.buffer.duration, ended },
      ];
      when += piece.buffer.duration;

      // Waiting on sound, not on a timer, which a background tab would slow down.
      if (when - context.currentTime > AHEAD_SECONDS || run.pieces.length > 2) await run.pieces.at(-2)?.ended;
      if (piece.stop >= span.end && !this.looping) await ended;
      if (signal.aborted) return;
      if (piece.stop < span.end) piece = await fetchPiece(span, piece.stop, LATER_SECONDS, signal);
      else if (this.looping) piece = await beginning(span);
      else return this.pause();
    }
  }

  #silence() {
    this.#run?.controller.abort();
    for (const { source } of this.#run?.pieces ?? []) source.stop();
    this.#run = null;
  }

  #announce() {
    this.dispatchEvent(new Event("change"));
    this.dispatchEvent(new Event("tick"));
  }
}

export const player = new Player();
