// Building elements. Strings only ever become text nodes, so names and transcripts can't become markup.

import { icon } from "./icons.js";

export const $ = (id) => document.getElementById(id);

/** h("p.note", {title: "…", onclick}, "text", child). Children that are false or empty are left out. */
export function h(selector, attributes = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name === "style") for (const item of Object.entries(value)) element.style.setProperty(...item);
    else element.setAttribute(name, value);
  }
  return fill(element, ...children);
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(2).filter(Boolean));
  return element;
}

export function iconButton(selector, name, label, onclick) {
  return h(selector, { "aria-label": label, title: label, onclick }, icon(name));
}

export const colour = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);

let toastTimer;

export function toast(message, seconds = 6) {
  $("toast").textContent = message;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => ($("toast").textContent = ""), seconds * 1000);
}

export function showFacts(title, ...content) {
  $("facts-title").textContent = title;
  fill($("facts-body"), ...content);
  $("facts").showModal();
}

export const pairs = (entries) =>
  h(
    "dl",
    {},
    entries.map(([name, value]) => [h("dt", {}, name), h("dd", {}, value)]),
  );
