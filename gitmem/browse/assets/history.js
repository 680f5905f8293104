// How a memory has changed over time.
import { el } from "./dom.js";
import { growingList, minute, person, prose, section } from "./parts.js";
import { changedWords, rewording } from "./rewording.js";
import { data } from "./store.js";

const ACTIONS = { add: "Added", revise: "Revised", confirm: "Confirmed", forget: "Forgotten", purge: "Purged" };

/** What a version did to the text. A whole earlier text is folded away if it is long, or its changes are shown. */
function wordingOf(memory, { action, before, text }) {
  if (!before && (!text || action === "confirm" || action === "forget")) return null;
  if (!before && !text.includes("\n")) return el("p", { class: "said" }, prose(text));
  return [
    before && rewording(before, text ?? memory.text),
    text && el("details", {}, el("summary", {}, "The whole text then"), el("p", { class: "said" }, prose(text))),
  ];
}

function versionItem(memory, version) {
  return el(
    "li",
    {},
    el(
      "p",
      {},
      [el("strong", {}, ACTIONS[version.action]), " by ", person(data.authors[version.author])],
      version.via && ` (${version.via})`,
      " ",
      version.current && memory.history.length > 1 && el("span", { class: "flag" }, "in force here"),
      memory.unsigned.includes(version) && el("span", { class: "flag warning" }, "held back: no allowed signature"),
    ),
    el(
      "p",
      { class: "quiet" },
      minute(version.created),
      version.branch && [" on ", el("bdi", { class: "path" }, version.branch)],
      version.commit && [" at ", el("span", { class: "path" }, version.commit)],
    ),
    wordingOf(memory, version),
    version.changes?.map(([label, old, now]) => el("p", { class: "said" }, `${label}: `, changedWords(old, now))),
    version.reason && el("p", { class: "said" }, "Why: ", version.reason),
  );
}

export function historySection(memory) {
  const versions = [...memory.history, ...memory.unsigned].reverse();
  const list = growingList({ class: "history" }, versions, (version) => versionItem(memory, version));
  return versions.length > 0 && section("History", list);
}
