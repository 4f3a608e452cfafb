// Icons, as strokes on a grid of 20.

const PATHS = {
  search: "M3.5 9a5.5 5.5 0 1 0 11 0 5.5 5.5 0 1 0-11 0M13.2 13.2 17 17",
  mic: "M7.5 5a2.5 2.5 0 0 1 5 0v4a2.5 2.5 0 0 1-5 0zM4.5 9.5a5.5 5.5 0 0 0 11 0M10 15v2.5",
  upload: "M10 13V3.5M6.5 7 10 3.5 13.5 7M3.5 12.5v4h13v-4",
  download: "M10 3.5V13M6.5 9.5 10 13l3.5-3.5M3.5 12.5v4h13v-4",
  play: "M7 4.5v11l8.5-5.5z",
  pause: "M6 5h1.5v10H6zM12.5 5H14v10h-1.5z",
  loop: "M3.5 10V9a3 3 0 0 1 3-3h10M14 3.5 16.5 6 14 8.5M16.5 10v1a3 3 0 0 1-3 3h-10M6 11.5 3.5 14 6 16.5",
  similar: "M3.5 7.5c2-3 4.3-2.5 6.5 0s4.5 3 6.5 0M3.5 13c2-3 4.3-2.5 6.5 0s4.5 3 6.5 0",
  open: "M11.5 3.5h5v5M16.5 3.5l-5 5M8.5 16.5h-5v-5M3.5 16.5l5-5",
  right: "m4.5 10.5 3.7 3.7 7.3-8.4",
  close: "m5.5 5.5 9 9M14.5 5.5l-9 9",
  plus: "M10 4.5v11M4.5 10h11",
  minus: "M4.5 10h11",
  fit: "M3 5v10M17 5v10M6 10h8M8 8l-2 2 2 2M12 8l2 2-2 2",
  pin: "M7 3.5h6M8 3.5v5L5.5 12h9L12 8.5v-5M10 12v5",
  theme: "M10 3.5a6.5 6.5 0 0 0 0 13 6.5 6.5 0 0 0 0-13v13M11.5 4v12M13 4.5v11M14.5 5.5v9",
  help: "M7 7.3a3 3 0 1 1 4.6 2.5c-1 .7-1.6 1.2-1.6 2.4M10 15.5v.1",
};
const SOLID = ["play", "pause"];

export function svg(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const attribute of Object.entries(attributes)) element.setAttribute(...attribute);
  element.append(...children);
  return element;
}

export function icon(name) {
  const path = svg("path", { d: PATHS[name], fill: SOLID.includes(name) ? "currentColor" : "none" });
  return svg("svg", { "aria-hidden": true, viewBox: "0 0 20 20" }, path);
}

for (const place of document.querySelectorAll("[data-icon]")) place.replaceWith(icon(place.dataset.icon));
