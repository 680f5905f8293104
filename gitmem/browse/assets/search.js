// Which memories the search and the filters leave, and in what order.
import { STATES, entities, holds, memories, root } from "./store.js";

export const FLAGS = new Map([
  ["conflict", (memory) => memory.conflicts.length > 0],
  ["duplicate", (memory) => memory.duplicates.length > 0],
  ["orphan", (memory) => memory.orphan],
  ["unsigned", (memory) => memory.unsigned.length > 0],
  ["pinned", (memory) => memory.pinned],
  ["private", (memory) => memory.private],
]);

const plain = (text) => text.normalize("NFD").replace(/[\u0300-\u036f]/g, "").toLowerCase();

export function parseQuery(query) {
  const terms = { wanted: [], unwanted: [] };
  for (const [, minus, phrase, word] of query.matchAll(/(-(?=[^\s-]))?(?:"([^"]*)"?|(\S+))/g)) {
    if (phrase || word) terms[minus ? "unwanted" : "wanted"].push(plain(phrase || word));
  }
  return terms;
}

/** The memory's text, and all else that can be searched. Kept, since folding costs more than searching. */
export function wordsOf(memory) {
  const { text, why, kind, author, tags, places } = memory;
  return (memory.words ??= {
    text: plain(text).replace(/\s{2,}|\n/g, " "),
    rest: plain([why, kind, author, ...tags, ...places.map((place) => place.name)].join("\n")),
  });
}

/** Zero when it does not match. Otherwise higher for more terms in the text itself, and at the start of a word. */
function score(memory, { wanted, unwanted }) {
  if (!wanted.length && !unwanted.length) return 1;
  const { text, rest } = wordsOf(memory);
  if (unwanted.some((term) => text.includes(term) || rest.includes(term))) return 0;
  let total = 1;
  for (const term of wanted) {
    if (text.includes(term)) total += text.startsWith(term) || text.includes(` ${term}`) ? 2 : 1;
    else if (!rest.includes(term) && !(term.length >= 4 && memory.id.startsWith(term))) return 0;
  }
  return total;
}

/** Tells whether a memory is "inside" the entity, or reaches it from "above". */
function locator(entity) {
  if (entity === root) return () => "inside";
  if (!entity) return () => null;
  const globs = new Map();
  const reaches = (place) => {
    if (!place.matches) return holds(place.entity, entity);
    if (!globs.has(place)) globs.set(place, place.matches.some((file) => holds(entity, file) || holds(file, entity)));
    return globs.get(place);
  };
  return ({ places }) => {
    if (places.some((place) => holds(entity, place.entity))) return "inside";
    return places.some(reaches) ? "above" : null;
  };
}

export const ORDERS = new Map([
  ["", { label: "Best first", compare: (a, b) => a.inherited - b.inherited || b.score - a.score }],
  ["newest", { label: "Newest first", compare: () => 0 }],
  ["oldest", { label: "Oldest first", compare: (a, b) => b.age - a.age }],
  ["stale", { label: "Stale first", compare: (a, b) => (b.memory.state === "stale") - (a.memory.state === "stale") }],
]);

/** The hits, and how many there would be in each state. */
export function search({ q, state, kind, author, tag, flag, path, sort }) {
  const terms = parseQuery(q);
  const locate = locator(entities.get(path));
  const states = state.split(",");
  const counts = Object.fromEntries(STATES.map((name) => [name, 0]));
  const hits = [];
  memories.forEach((memory, age) => {
    if ((kind && memory.kind !== kind) || (author && memory.author !== author)) return;
    if ((tag && !memory.tags.includes(tag)) || (flag && !FLAGS.get(flag)?.(memory))) return;
    const where = locate(memory);
    const points = where && score(memory, terms);
    if (!points) return;
    counts[memory.state] += 1;
    if (states.includes(memory.state)) hits.push({ memory, age, score: points, inherited: where === "above" });
  });
  return { hits: hits.sort((ORDERS.get(sort) ?? ORDERS.get("")).compare), counts, terms: terms.wanted };
}
