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
  entity.direct = []; // The memories on just this entity.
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

export const sizeOf = ({ memories: { fresh, stale } }) => fresh + stale;

export const health = ({ memories }) => (memories.stale ? "stale" : memories.fresh ? "fresh" : "missing");

function symbolAt(path, symbol) {
  const name = `${path}::${symbol}`;
  if (entities.has(name)) return entities.get(name);
  const cut = symbol.lastIndexOf(".");
  const parent = cut > 0 ? symbolAt(path, symbol.slice(0, cut)) : entityAt(path, "file");
  return newEntity(name, cut > 0 ? symbol.slice(cut + 1) : symbol, "symbol", parent);
}

/** What lies directly in an entity. A file's symbols become entities only now, since there may be very many. */
export function childrenOf(entity) {
  const file = ancestry(entity).find(({ form }) => form === "file");
  if (file?.symbols && !file.isRead) {
    file.isRead = true;
    file.symbols.forEach((symbol, position) => {
      for (let at = symbolAt(file.name, symbol); !at.exists; at = at.parent)
        Object.assign(at, { exists: true, position });
    });
  }
  return entity.children;
}

/** The entity of a name, if there is one. A file whose symbols are not on the page is taken to have any. */
export function entityNamed(name) {
  if (entities.has(name)) return entities.get(name);
  const [, path, symbol] = name.match(/^(.+?)::(.+)$/s) ?? [];
  const file = entities.get(path);
  if (file?.form !== "file") return undefined;
  childrenOf(file);
  return file.symbols ? entities.get(name) : symbolAt(path, symbol);
}

/** Whether memories name it and the work tree lacks it. */
export function isGone(entity) {
  if (entity.form !== "symbol") return !entity.exists && entity !== root;
  const file = ancestry(entity).find(({ form }) => form === "file");
  childrenOf(file);
  return file.symbols ? !entity.exists : !file.exists;
}

/** The nearest entity at or above this one that sets a key. */
export const setterOf = (entity, key) =>
  ancestry(entity).find(({ properties }) => properties.some((one) => one.key === key));

function readPlace([path, symbol, form], globs) {
  if (form !== "glob") {
    const entity = symbol ? symbolAt(path, symbol) : entityAt(path, form);
    return { name: entity.name, entity };
  }
  // A glob is counted on the folder that it starts from.
  const folder = path.replace(/\/?[^/]*[*?[{].*/s, "");
  return { name: path, entity: entities.get(folder) ?? root, matches: globs.get(path) };
}

const NONE = Object.freeze([]);
const LISTS = [
  "tags",
  "places",
  "on",
  "deciding",
  "missing",
  "guards",
  "conflicts",
  "duplicates",
  "history",
  "unsigned",
];

function readMemories(rows, places) {
  const defaults = Object.fromEntries(LISTS.map((name) => [name, NONE]));
  return rows.map((row) => {
    const memory = Object.assign({}, defaults, row);
    // Who added it, and then who wrote its present text, if that is someone else.
    const writers = new Set([memory.history[0]?.author ?? row.author, row.author]);
    memory.authors = row.author === undefined ? NONE : [...writers].map((number) => data.authors[number]);
    memory.places = memory.places.map((number) => places[number]);
    memory.summary ??= memory.text;
    return memory;
  });
}

function tally(memory) {
  const own = memory.places.length ? memory.places.map((place) => place.entity) : [root];
  for (const entity of new Set(own.flatMap(ancestry))) entity.memories[memory.state] += 1;
  for (const entity of new Set(own)) entity.direct.push(memory);
  if (memory.key && memory.state === "fresh") own[0].properties.push(memory);
}

const files = data.files.map((path) => entityAt(path, "file"));
const globMatches = new Map(data.globs.map(([glob, numbers]) => [glob, numbers.map((number) => files[number])]));
const allPlaces = data.places.map((place) => readPlace(place, globMatches));

/** Newest first. */
export const memories = readMemories(data.memories, allPlaces);
/** The memories, and then the proposals, which have the same shape and the state "proposed". */
export const matters = [...memories, ...readMemories(data.proposals, allPlaces)];
export const memoryById = new Map(matters.map((memory) => [memory.id, memory]));
/** What needs a look, worst first. Each has its `turn`, from 1. */
export const queue = data.queue.map((id, at) => Object.assign(memoryById.get(id), { turn: at + 1 }));
export const relations = memories.filter((memory) => memory.link && applies(memory));

export const findMemory = (prefix) => memoryById.get(prefix) ?? matters.find(({ id }) => id.startsWith(prefix));

memories.filter(applies).forEach(tally);
for (const [number, symbols] of data.symbols) files[number].symbols = symbols;
for (const proposal of queue) {
  if (proposal.target && !proposal.places.length) proposal.places = memoryById.get(proposal.target).places;
}
for (const file of files) {
  for (const entity of ancestry(file)) {
    entity.exists = true;
    entity.files[health(file)] += 1;
  }
}
