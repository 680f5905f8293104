// The tree of folders, files and symbols, and the box that finds one by its name.
import { byId, el, fill, svg } from "./dom.js";
import { badge, counted, coverageBar, glyph, number } from "./parts.js";
import { UNFILTERED, go, route } from "./route.js";
import { Rows } from "./rows.js";
import { findCode } from "./search.js";
import { ancestry, childrenOf, entityNamed, health, isGone, root, sizeOf } from "./store.js";

const MOST_FOUND = 200;
const ROOMY = 32; // Rows that the tree may fill before the reader has opened anything.

const opened = new Set([root]);
export const treeRows = new Rows(byId("tree"), treeRow, chooseEntity);
const byName = new Intl.Collator("en", { numeric: true });
let revealed = null;
let namesFound = null; // While the box has text, these rows stand in for the tree.

const inTreeOrder = (a, b) =>
  (b.form === "folder") - (a.form === "folder") ||
  (a.position ?? 1e9) - (b.position ?? 1e9) ||
  byName.compare(a.label, b.label);

/** Folders first, and symbols as they stand in their file. What is gone is left out, unless a memory is still on it. */
export function branches(entity) {
  return (entity.branches ??= childrenOf(entity)
    .filter((child) => child.exists || health(child) !== "missing")
    .sort(inTreeOrder));
}

function inSight(entity = root, position = 1, found = []) {
  found.push({ entity, position });
  if (opened.has(entity)) branches(entity).forEach((child, at) => inSight(child, at + 1, found));
  return found;
}

/** Opens the folders with the most memories first. */
function openWhatFits() {
  let rows = 1 + branches(root).length;
  const waiting = [...branches(root)];
  while (waiting.length) {
    const entity = waiting.sort((a, b) => sizeOf(a) - sizeOf(b)).pop();
    if (entity.form !== "folder" || health(entity) === "missing" || rows + branches(entity).length > ROOMY) continue;
    opened.add(entity);
    rows += branches(entity).length;
    waiting.push(...branches(entity));
  }
}

function describe(entity) {
  const { memories, files } = entity;
  const counts = `${memories.fresh} fresh, ${memories.stale} stale`;
  const parts = [health(entity) === "missing" ? "no memory of its own" : counts];
  if (entity.form !== "file" && files.missing) parts.push(`${counted(files.missing, "file")} without memory`);
  return `${entity.label}: ${parts.join(", ")}${isGone(entity) ? ", not in the work tree" : ""}`;
}

const holderName = ({ parent }) => (parent === root ? "" : parent.name.split("/").at(-1));

function treeRow({ entity, position }) {
  const opens = !namesFound && entity !== root && branches(entity).length > 0;
  const chevron = svg("svg", { viewBox: "0 0 12 12" }, svg("path", { d: "M4.5 2.5 8 6 4.5 9.5" }));
  const { fresh, stale } = entity.memories;
  const row = el(
    "div",
    {
      role: "treeitem",
      class: `row ${entity.form} ${isGone(entity) ? "gone" : ""}`,
      title: `${entity.name}\n${describe(entity)}`,
      "data-health": health(entity),
      "aria-label": describe(entity),
      "aria-level": namesFound ? 1 : entity.depth + 1,
      "aria-posinset": position,
      "aria-setsize": namesFound?.length ?? (entity.parent ? branches(entity.parent).length : 1),
      "aria-expanded": opens || entity === root ? opened.has(entity) : null,
    },
    entity !== root && !namesFound && el("span", { class: "twist", "aria-hidden": true }, opens && chevron),
    glyph(health(entity)),
    el("span", { class: "name" }, entity.label, namesFound && el("span", { class: "quiet" }, ` ${holderName(entity)}`)),
    stale > 0 && el("span", { class: "count stale" }, `${number(stale)} stale`),
    stale === 0 && fresh > 0 && el("span", { class: "count" }, number(fresh)),
    (entity.form === "folder" || entity === root) && coverageBar(entity),
  );
  row.style.setProperty("--depth", namesFound ? 0.7 : Math.min(Math.max(entity.depth - 1, 0), 8));
  return row;
}

function paintTree(reveal) {
  const rows = namesFound ?? inSight();
  // When the chosen entity is inside a closed folder, that folder stands for it.
  const numbers = ancestry(entityNamed(route.path)).map((entity) => rows.findIndex((row) => row.entity === entity));
  treeRows.show(rows, numbers.find((at) => at >= 0) ?? -1, { reveal });
}

function toggle(entity) {
  if (!opened.delete(entity)) opened.add(entity);
  paintTree(false);
}

function chooseEntity({ entity }, click) {
  if (click?.target.closest(".twist")) return toggle(entity);
  if (click?.target.closest(".count.stale"))
    return go({ ...UNFILTERED, path: entity.name, state: "stale", id: "", pane: "list" });
  if (click && !namesFound && !opened.has(entity)) toggle(entity);
  go({ path: entity.name, id: "", pane: click && entity.form !== "folder" ? "list" : "tree" }, click ? null : "tree");
}

function pressInTree(event) {
  const entity = treeRows.items[treeRows.active]?.entity;
  if (!entity || namesFound || event.altKey || event.metaKey || !["ArrowLeft", "ArrowRight"].includes(event.key))
    return;
  event.preventDefault();
  if (event.key === "ArrowLeft") {
    if (entity !== root && opened.has(entity)) toggle(entity);
    else if (entity.parent) chooseEntity({ entity: entity.parent }, null);
  } else if (branches(entity).length) {
    if (opened.has(entity)) treeRows.step(1);
    else toggle(entity);
  }
}

export function showTree() {
  if (revealed === route.path) return;
  revealed = route.path;
  for (const holder of ancestry(entityNamed(route.path)).slice(1)) opened.add(holder);
  paintTree(true);
}

/** Shows the code whose name has this text, or the tree again if there is no text. */
export function findInTree(text) {
  byId("find").value = text;
  namesFound = text.trim() ? findCode(text, MOST_FOUND).map((entity, at) => ({ entity, position: at + 1 })) : null;
  byId("no-code").hidden = namesFound?.length !== 0;
  byId("tree").scrollTop = 0;
  paintTree(true);
}

/** Goes to the first name that was found, unless one of them is chosen already. */
export function enterFound() {
  if (namesFound && namesFound[treeRows.active]?.entity.name !== route.path) treeRows.step(-Infinity);
}

openWhatFits();
byId("find").addEventListener("input", ({ target }) => findInTree(target.value));
byId("tree").addEventListener("keydown", pressInTree);
fill(byId("legend"), badge("fresh"), badge("stale"), badge("missing", "None of its own"));
