// What is known of the project, or of a folder, a file or a symbol.
import { el } from "./dom.js";
import {
  badge, capital, counted, coverageBar, entityLink, filterAddress, growingList, memoryAddress, number, section,
} from "./parts.js";
import { relationsSection } from "./relations.js";
import { ancestry, entities, health, holds, isGone, root } from "./store.js";

function tiles(entity) {
  const tile = (state) =>
    el(
      "a",
      { class: "tile", href: filterAddress({ path: entity.name, state }) },
      el("strong", {}, number(entity.memories[state])),
      badge(state),
    );
  const title = entity === root ? "Memories" : "Memories of its own";
  return section(title, el("div", { class: "tiles" }, tile("fresh"), tile("stale")));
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

/** The largest folders that no memory is on or in. */
function blanks(entity) {
  const within = (folder) => {
    const folders = folder.children.filter((child) => child.form === "folder" && child.exists);
    return folders.flatMap((child) => (health(child) === "missing" ? child : within(child)));
  };
  const folders = within(entity).sort((a, b) => b.files.missing - a.files.missing);
  const item = (folder) =>
    el("li", {}, entityLink(folder), el("span", { class: "quiet" }, ` ${counted(folder.files.missing, "file")}`));
  return folders.length > 0 && section("Folders without memory", growingList({ class: "relations" }, folders, item, 8));
}

export function entityView(entity) {
  const holders = ancestry(entity).slice(1).reverse();
  const isOwn = (end) => entity === root || (entities.has(end) && holds(entity, entities.get(end)));
  return [
    el(
      "header",
      {},
      el("span", { class: "kind" }, capital(entity.form)),
      isGone(entity) && el("span", { class: "flag warning" }, "not in the work tree"),
      el("span", { class: "trail" }, holders.map((holder, at) => [at > 0 && " / ", entityLink(holder, holder.label)])),
    ),
    el("h2", { class: "statement" }, entity.label),
    tiles(entity),
    coverage(entity),
    properties(entity),
    relationsSection(entity.name, isOwn),
    blanks(entity),
  ];
}
