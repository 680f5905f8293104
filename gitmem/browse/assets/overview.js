// For a newcomer: what is known of the project or of a folder, by area, and which central code has nothing.
import { el } from "./dom.js";
import { counted, countsOf, entityLink, growingList, memoryLink, section } from "./parts.js";
import { childrenOf, data, entityNamed, health, holds, memories, root, sizeOf } from "./store.js";

const MOST_AREAS = 200;
const LARGEST_SHARE = 0.3; // A folder with more of the memories than this is shown by its parts.
const EXAMPLES = 2;
const TELLING_KINDS = ["gotcha", "decision", "convention", "fix", "note", "fact", "attempt"]; // Most telling first.

const knownParts = (entity) => entity.children.filter(sizeOf);

/** The folders and files that hold an entity's memories, largest first. None holds another. */
function areasOf(entity) {
  const areas = knownParts(entity);
  for (;;) {
    areas.sort((a, b) => sizeOf(b) - sizeOf(a));
    const isTooLarge = (area) => area.form === "folder" && sizeOf(area) > LARGEST_SHARE * sizeOf(entity);
    const isMostlyParts = (area) => 2 * area.direct.length < sizeOf(area);
    const at = areas.findIndex(
      (area) => isTooLarge(area) && isMostlyParts(area) && areas.length + knownParts(area).length <= MOST_AREAS,
    );
    if (at < 0) return areas;
    areas.splice(at, 1, ...knownParts(areas[at]));
  }
}

/** The fresh statements among some memories, with pins and hazards first. */
function mostTelling(some) {
  const rank = (memory) => (memory.pinned ? -1 : TELLING_KINDS.indexOf(memory.kind));
  const statements = some.filter(({ state, kind }) => state === "fresh" && TELLING_KINDS.includes(kind));
  return [...new Set(statements)].sort((a, b) => rank(a) - rank(b));
}

const memoriesIn = (entity) => [entity.direct, ...knownParts(entity).map(memoriesIn)].flat();
const exampleItem = ({ id }) => el("li", {}, memoryLink(id));

function areaItem(area) {
  area.examples ??= mostTelling(memoriesIn(area)).slice(0, EXAMPLES);
  return el(
    "li",
    {},
    el("p", {}, entityLink(area), countsOf(area)),
    el("ul", { class: "examples" }, area.examples.map(exampleItem)),
  );
}

/** The largest folders that no memory is on or in. */
function blankFolders(entity) {
  const folders = childrenOf(entity).filter((child) => child.form === "folder" && child.exists);
  return folders.flatMap((child) => (health(child) === "missing" ? child : blankFolders(child)));
}

function centralWithoutMemory(entity) {
  const blank = (names) =>
    names.map(entityNamed).filter((one) => one && holds(entity, one) && health(one) === "missing");
  const files = blank(data.centralFiles);
  const symbols = blank(data.centralSymbols).filter((symbol) => !files.some((file) => holds(file, symbol)));
  const list = (some) =>
    some.length > 0 && growingList({ class: "relations" }, some, (one) => el("li", {}, entityLink(one)), 5);
  const remark = el("p", { class: "quiet" }, "The files, and then the symbols, that the rest of the code uses most.");
  return (
    files.length + symbols.length > 0 && section("Central code with no memory", remark, list(files), list(symbols))
  );
}

export function overviewSections(entity) {
  entity.rules ??= mostTelling(entity === root ? memories.filter((memory) => memory.everywhere) : entity.direct);
  const areas = areasOf(entity);
  const blanks = blankFolders(entity).sort((a, b) => b.files.missing - a.files.missing);
  const blankItem = (folder) =>
    el("li", {}, entityLink(folder), el("span", { class: "quiet" }, ` ${counted(folder.files.missing, "file")}`));
  const title = entity === root ? "Rules for the whole project" : "About the whole folder";
  return [
    entity.rules.length > 0 && section(title, growingList({ class: "examples" }, entity.rules, exampleItem, 3)),
    areas.length > 0 && section("What is known, by area", growingList({ class: "areas" }, areas, areaItem, 4)),
    centralWithoutMemory(entity),
    blanks.length > 0 && section("Folders without memory", growingList({ class: "relations" }, blanks, blankItem, 5)),
  ];
}
