// What is known of the project, or of a folder, a file or a symbol.
import { el } from "./dom.js";
import { widenButton } from "./frame.js";
import { found } from "./list.js";
import { overviewSections } from "./overview.js";
import {
  badge,
  capital,
  counted,
  countsOf,
  coverageBar,
  entityLink,
  growingList,
  memoryAddress,
  memoryLink,
  number,
  section,
  stateBadge,
} from "./parts.js";
import { relationsSection } from "./relations.js";
import { UNFILTERED, address, route } from "./route.js";
import { QUEUE } from "./search.js";
import { ancestry, entities, holds, isGone, root, sizeOf } from "./store.js";
import { branches } from "./tree.js";

const REACHES = ["Of its own", "From the code that holds it", "For the whole project"];
const INTRODUCTION =
  "What people and agents have learned here, tied to the code that it describes. A memory is fresh while that code " +
  "stands, and stale once it has changed, until someone has looked.";

/** The counts are those of the list, so that each tile leads to just so many rows. */
export function tiles(entity) {
  const tile = (state, label) =>
    el(
      "a",
      { class: "tile", href: address({ state, id: "", pane: "list" }) },
      el("strong", {}, number(found.counts[state])),
      label,
    );
  const isFiltered = ["q", "kind", "author", "tag", "flag"].some((name) => route[name] !== UNFILTERED[name]);
  return section(
    isFiltered ? "Memories that match" : entity === root ? "Memories" : "Memories that apply",
    el(
      "div",
      { class: "tiles" },
      tile("fresh", badge("fresh")),
      tile("stale", badge("stale")),
      tile(QUEUE, "To review"),
    ),
  );
}

function coverage(entity) {
  const { fresh, stale, missing } = entity.files;
  if (entity.form === "file" || fresh + stale + missing === 0) return null;
  return section(
    counted(fresh + stale + missing, "file"),
    coverageBar(entity),
    el(
      "p",
      { class: "shares" },
      badge("stale", `${number(stale)} with stale memory`),
      badge("fresh", `${number(fresh)} all fresh`),
      badge("missing", `${number(missing)} with none of their own`),
    ),
  );
}

/** The nearest entity that sets a key wins. It has several values while they are in conflict. */
function properties(entity) {
  const holders = new Map();
  for (const holder of ancestry(entity).reverse()) for (const { key } of holder.properties) holders.set(key, holder);
  const rows = [...holders.keys()].sort().map((key) => {
    const holder = holders.get(key);
    const values = holder.properties
      .filter((memory) => memory.key === key)
      .map(({ id, text }) => el("a", { href: memoryAddress(id) }, text.replace(`${key} = `, "")));
    return [
      el("dt", {}, key),
      el(
        "dd",
        {},
        values.map((value, at) => [at > 0 && " or ", value]),
        holder !== entity && el("span", { class: "quiet" }, " from ", entityLink(holder)),
      ),
    ];
  });
  return rows.length > 0 && section("Properties", el("dl", { class: "fields" }, rows));
}

/** What the list has for a file or a symbol, to be read through. Properties and relations have their own sections. */
function knownSections() {
  const statements = found.hits.filter(({ memory }) => !memory.key && !memory.link);
  const item = ({ memory }) =>
    el("li", {}, memory.state !== "fresh" && [stateBadge(memory), " "], memoryLink(memory.id, 400));
  return REACHES.map((title, reach) => {
    const hits = statements.filter((hit) => hit.reach === reach);
    return hits.length > 0 && section(title, growingList({ class: "examples" }, hits, item, 6));
  });
}

/** The symbols of a file or of a class. Those with memory come first. */
function symbolsSection(entity) {
  const hasMemory = (symbol) => sizeOf(symbol) > 0;
  const symbols = [...branches(entity)].sort((a, b) => hasMemory(b) - hasMemory(a));
  const item = (symbol) => el("li", {}, el("p", {}, entityLink(symbol, symbol.label), countsOf(symbol)));
  const isPartial = entity.form === "file" && entity.exists && !entity.symbols;
  return [
    symbols.length > 0 && section("Defined in it", growingList({ class: "areas tight" }, symbols, item, 15)),
    isPartial &&
      el(
        "p",
        { class: "quiet" },
        "Of this file, the page lists only the symbols that have memory. The rest applies to them all.",
      ),
  ];
}

export const hasOverview = (entity) => entity === root || entity.form === "folder";

export function entityView(entity) {
  const holders = ancestry(entity).slice(1).reverse();
  const isOwn = (end) => entity === root || (entities.has(end) && holds(entity, entities.get(end)));
  return [
    el(
      "header",
      {},
      el("span", { class: "kind" }, entity === root ? "Overview" : capital(entity.form)),
      isGone(entity) && el("span", { class: "flag warning" }, "not in the work tree"),
      el(
        "span",
        { class: "trail" },
        holders.map((holder, at) => [at > 0 && " / ", entityLink(holder, holder.label)]),
      ),
      widenButton(),
    ),
    el("h2", { class: "statement" }, entity.label),
    entity === root && el("p", { class: "quiet" }, INTRODUCTION),
    tiles(entity),
    properties(entity),
    hasOverview(entity) ? overviewSections(entity) : [knownSections(), symbolsSection(entity)],
    coverage(entity),
    relationsSection(entity.name, isOwn),
  ];
}
