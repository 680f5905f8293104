// The page's data, as data.py wrote it, and the tree of entities that is derived from it.
import { byId } from "./dom.js";

export const data = JSON.parse(byId("data").textContent);
export const PROJECT = ".";
export const STATES = ["fresh", "stale", "elsewhere", "retired"];

/** The project and its folders, files and symbols, by the names that the command line takes. */
export const entities = new Map();

function newEntity(name, label, form, parent) {
  const entity = { name, label, form, parent, children: [], depth: parent ? parent.depth + 1 : 0, exists: false };
  entity.memories = { fresh: 0, stale: 0 }; // Those on it or on something inside it.
  entity.files = { fresh: 0, stale: 0, missing: 0 };
  entity.properties = [];
  parent?.children.push(entity);
  entities.set(name, entity);
  return entity;
}

export const root = newEntity(PROJECT, data.name, "project", null);

function entityAt(path, form) {
  if (entities.has(path)) return entities.get(path);
  const cut = path.lastIndexOf("/");
  return newEntity(path, path.slice(cut + 1), form, cut > 0 ? entityAt(path.slice(0, cut), "folder") : root);
}

/** An entity, then each one that holds it. */
export function ancestry(entity) {
  const chain = [];
  for (let at = entity; at; at = at.parent) chain.push(at);
  return chain;
}

export function holds(outer, inner) {
  while (inner && inner.depth > outer.depth) inner = inner.parent;
  return inner === outer;
}

export const applies = (memory) => memory.state === "fresh" || memory.state === "stale";

export const health = ({ memories }) => (memories.stale ? "stale" : memories.fresh ? "fresh" : "missing");

/** Whether it is a path that memories name and the work tree lacks. */
export const isGone = (entity) => !entity.exists && (entity.form === "file" || entity.form === "folder");

function symbolAt(path, symbol) {
  const name = `${path}::${symbol}`;
  if (entities.has(name)) return entities.get(name);
  const cut = symbol.lastIndexOf(".");
  const parent = cut > 0 ? symbolAt(path, symbol.slice(0, cut)) : entityAt(path, "file");
  return newEntity(name, cut > 0 ? symbol.slice(cut + 1) : symbol, "symbol", parent);
}

function readPlace([path, symbol, form], globs) {
  if (form !== "glob") {
    const entity = symbol ? symbolAt(path, symbol) : entityAt(path, form);
    return { name: entity.name, entity };
  }
  // A glob is counted on the folder that it starts from.
  const folder = path.replace(/\/?[^/]*[*?[{].*/s, "");
  return { name: path, entity: entities.get(folder) ?? root, matches: globs.get(path) };
}

function readMemories(places) {
  const defaults = { tags: [], places: [], on: [], conflicts: [], duplicates: [], history: [], unsigned: [] };
  return data.memories.map((row) => {
    const memory = Object.assign({}, defaults, row);
    memory.author = data.authors[row.author];
    memory.places = memory.places.map((number) => places[number]);
    memory.summary ??= memory.text;
    return memory;
  });
}

function tally(memory) {
  const own = memory.places.length ? memory.places.map((place) => place.entity) : [root];
  for (const entity of new Set(own.flatMap(ancestry))) entity.memories[memory.state] += 1;
  if (memory.key && memory.state === "fresh") own[0].properties.push(memory);
}

const files = data.files.map((path) => entityAt(path, "file"));
const globMatches = new Map(data.globs.map(([glob, numbers]) => [glob, numbers.map((number) => files[number])]));

/** Newest first. */
export const memories = readMemories(data.places.map((place) => readPlace(place, globMatches)));
export const memoryById = new Map(memories.map((memory) => [memory.id, memory]));
export const relations = memories.filter((memory) => memory.link && applies(memory));

export const findMemory = (prefix) => memoryById.get(prefix) ?? memories.find(({ id }) => id.startsWith(prefix));

memories.filter(applies).forEach(tally);
for (const file of files) {
  for (const entity of ancestry(file)) {
    entity.exists = true;
    entity.files[health(file)] += 1;
  }
}
