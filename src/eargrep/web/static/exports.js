// Downloads: every hit in some format, or one span as a clip.

import { report, request } from "./api.js";
import { $, h, toast } from "./dom.js";
import { plural } from "./format.js";
import { shownHits } from "./results.js";
import { threshold } from "./search.js";
import { parameters, state } from "./state.js";

const weakerToo = $("weaker-too").querySelector("input");

async function download(path, given) {
  toast("Preparing the download…", 600);
  const response = await request(path, given);
  const [, encoded, plain] = /filename\*=utf-8''(.+)|filename="(.+)"/.exec(response.headers.get("Content-Disposition"));
  const name = plain ?? decodeURIComponent(encoded);
  const url = URL.createObjectURL(await response.blob());
  h("a", { href: url, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(url), 60000);
  const missing = Number(response.headers.get("Eargrep-Left-Out"));
  if (missing) toast(`Saved ${name}, without ${plural(missing, "hit")} whose files are offline or have changed.`);
  else toast(`Saved ${name}`, 3);
}

export function saveClip({ file, start, end }, { padded = false } = {}) {
  download(`files/${file}/clip`, { start, end, padding: padded ? $("padding").value : 0 }).catch(report);
}

$("show-export").addEventListener("click", () => {
  // Teaching shows near misses by itself, and they mustn't slip into a table of calls.
  $("weaker-too").hidden = !state.weak;
  weakerToo.checked = Boolean(state.weak) && shownHits().every((hit) => hit.score < threshold);
  $("export").showModal();
});
for (const choice of $("export").querySelectorAll("[data-format]")) {
  choice.addEventListener("click", () => {
    const { format } = choice.dataset;
    if (!$("padding").reportValidity()) return;
    $("export").close();
    const asked = { ...parameters(), padding: $("padding").value };
    if (state.weak && !weakerToo.checked) asked.min_score = threshold;
    (format === "clips" ? download("clips", asked) : download("export", { ...asked, format })).catch(report);
  });
}
