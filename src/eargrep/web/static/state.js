// The search, which lives in the URL: typed words, terms that show as chips, and filters.

const FILTERS = ["duration", "channels", "rate", "path"];
const BLANK = { q: "", by: "", weak: "", ...Object.fromEntries(FILTERS.map((name) => [name, ""])) };
const NEW_ENTRY_AFTER = 1500;

export const state = {};
export const changes = new EventTarget();
let lastTyped = -Infinity;
let urlTimer;

function read() {
  clearTimeout(urlTimer);
  const given = new URLSearchParams(location.search);
  for (const name in BLANK) state[name] = given.get(name) ?? "";
  state.terms = given.getAll("with");
}

/** Change the search. A burst of typing makes one step in the history. */
export function update(changed, { typed = false } = {}) {
  Object.assign(state, changed);
  const parameters = new URLSearchParams(
    Object.keys(BLANK).flatMap((name) => (state[name] ? [[name, state[name]]] : [])),
  );
  for (const term of state.terms) parameters.append("with", term);
  const url = String(parameters) ? `/?${parameters}` : "/";
  clearTimeout(urlTimer);
  if (typed && performance.now() - lastTyped < NEW_ENTRY_AFTER) {
    urlTimer = setTimeout(() => history.replaceState(null, "", url), 200); // Safari limits how often.
  } else if (url !== location.pathname + location.search) {
    history.pushState(null, "", url);
  }
  lastTyped = typed ? performance.now() : -Infinity;
  changes.dispatchEvent(new Event("change"));
}

/** A new search with the same filters. */
export const begin = (changed) => update({ q: "", terms: [], weak: "", ...changed });
export const reset = () => update({ ...BLANK, terms: [] });
export const clearFilters = () => update({ ...BLANK, q: state.q });
export const hasFilters = () => ["by", ...FILTERS].some((name) => state[name]);
export const findSimilar = ({ file, start, end }) =>
  begin({ terms: [`like:#${file}@${start.toFixed(3)}-${end.toFixed(3)}`] });

export const term = (field, value) =>
  /^[^\s"“”„]+$/.test(value) ? `${field}:${value}` : `${field}:"${value.replace(/["“”]/g, " ")}"`;

/** What the server is asked: the whole search in the query language. */
export function parameters() {
  // A value can't hold a quote, so each piece between quotes is a filter of its own.
  const pieces = (name) => state[name].split(/["“”„]/).map((piece) => piece.trim());
  const filters = FILTERS.flatMap((name) => pieces(name).flatMap((piece) => (piece ? [term(name, piece)] : [])));
  const typed = state.q.trim();
  // The typed text comes last, where a half-written NOT or quote has nothing to act on.
  const parts = [typed && state.by && `by:${state.by}`, ...filters, ...state.terms, typed];
  return { q: parts.filter(Boolean).join(" "), min_score: state.weak ? 0 : null };
}

read();
addEventListener("popstate", () => {
  read();
  lastTyped = -Infinity;
  changes.dispatchEvent(new Event("change"));
});
