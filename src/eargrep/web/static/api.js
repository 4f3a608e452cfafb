// Calls to the server.

import { toast } from "./dom.js";
import { sentence } from "./format.js";

/** Sends "file" with the id of a file that the library turns out to have lost. */
export const gone = new EventTarget();

export async function request(path, parameters = {}, options = {}) {
  const given = Object.entries(parameters).filter(([, value]) => value != null && value !== "");
  let response;
  try {
    response = await fetch(`/api/${path}?${new URLSearchParams(given)}`, options);
  } catch (error) {
    if (isAborted(error)) throw error;
    throw new Error("The server isn't answering. Start it again with “eargrep serve”.");
  }
  if (response.ok) return response;
  const file = response.status === 404 && /^files\/(\d+)/.exec(path);
  if (file) gone.dispatchEvent(new CustomEvent("file", { detail: Number(file[1]) }));
  const problem = await response.json().catch(() => ({ error: "the server failed: its terminal says why" }));
  // A message may begin with a field, such as `like:`, which keeps its spelling.
  const message = /^\w+:/.test(problem.error) ? problem.error : sentence(problem.error);
  throw Object.assign(new Error(message), { status: response.status });
}

export const get = async (path, parameters, signal) => (await request(path, parameters, { signal })).json();

export async function post(path, content) {
  const options = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(content) };
  return (await request(path, {}, options)).json();
}

export const isAborted = (error) => error.name === "AbortError";

export function report(error) {
  if (!isAborted(error)) toast(error.message);
}

/** A function that gives a new abort signal, and aborts the one before. */
export function latestOnly() {
  let controller;
  return () => {
    controller?.abort();
    controller = new AbortController();
    return controller.signal;
  };
}

export const bytes = (base64) => Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
