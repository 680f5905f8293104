// Which memories the search and the filters leave, and in what order.
import { STATES, entities, entityNamed, holds, matters, root, setterOf } from "./store.js";
import { around, fold, parseQuery } from "./words.js";

export const QUEUE = "queue"; // Chosen like a state.

export const FLAGS = new Map([
  ["contradicted", (memory) => memory.doubt === "contradicted"],
  ["conflict", (memory) => memory.conflicts.length > 0],
  ["duplicate", (memory) => memory.duplicates.length > 0],
  ["unchecked", (memory) => memory.unchecked],
  ["inferred", (memory) => memory.basis === "inferred"],
  ["guard", (memory) => memory.guards.length > 0],
  ["orphan", (memory) => memory.orphan],
  ["unsigned", (memory) => memory.unsigned.length > 0],
  ["pinned", (memory) => memory.pinned],
  ["private", (memory) => memory.private],
]);

// How a memory reaches the chosen entity, nearest first.
const OWN = 0;
export const INHERITED = 1;
const EVERYWHERE = 2;

const INLINE_TAGS = new Set(["a", "code", "em", "s", "span", "strong"]);
const LETTERS_IN_SIGHT = 70; // Of a row in the list, even in a narrow window.

const plainText = (node) =>
  typeof node === "string" ? node : node.slice(2).map(plainText).join("") + (INLINE_TAGS.has(node[0]) ? "" : "\n");

const asItReads = ({ blocks, text }) => (blocks ? blocks.map(plainText).join("") : text);
const earlierTexts = ({ history }) => history.flatMap((version) => version.text ?? []).reverse();

/** All that can be searched of a memory. It is kept, since folding costs more than searching. */
export function wordsOf(memory) {
  const { text, blocks, why, kind, authors, tags, places, guards } = memory;
  const names = [...places.map((place) => place.name), ...guards.map((guard) => guard.text)];
  return (memory.words ??= {
    text: fold(asItReads(memory)),
    rest: fold([why, kind, ...authors, ...tags, ...names, blocks && text].join("\0")),
    earlier: memory.history.length > 1 ? fold(earlierTexts(memory).join("\0")) : "",
  });
}

/** Zero when it does not match. Otherwise higher for more terms in the text itself, and at the start of a word. */
function score(memory, { wanted, unwanted }) {
  if (!wanted.length && !unwanted.length) return 1;
  const { text, rest, earlier } = wordsOf(memory);
  if (unwanted.some((term) => text.includes(term) || rest.includes(term))) return 0;
  let total = 1;
  for (const term of wanted) {
    if (text.includes(term)) total += text.startsWith(term) || text.includes(` ${term}`) ? 3 : 2;
    else if (rest.includes(term) || (term.length >= 4 && memory.id.startsWith(term))) total += 1;
    else if (!earlier.includes(term)) return 0;
  }
  return total;
}

/** A label and a passage, for the first term that the start of a memory's row does not show. Null if there is none. */
export function excerptOf(memory, terms) {
  const inSight = fold(`${memory.summary.slice(0, LETTERS_IN_SIGHT)}\0${memory.places[0]?.name ?? ""}`);
  const sources = [
    ["", asItReads(memory)],
    ["Why", memory.why ?? ""],
    ["Tags", memory.tags.join(", ")],
    ["Forbids", memory.guards.map((guard) => guard.text).join(", ")],
    ["Code", memory.places.map((place) => place.name).join(", ")],
    ["", memory.text],
    ...earlierTexts(memory).map((text) => ["Earlier", text]),
  ];
  for (const term of terms.filter((one) => !inSight.includes(one))) {
    const [label, text] = sources.find(([, source]) => fold(source).includes(term)) ?? [];
    if (text) return { label, passage: around(text, term) };
  }
  return null;
}

/** Tells how a memory reaches an entity, or gives null. It must agree with `git mem show`. */
function locator(entity) {
  if (entity === root) return () => OWN;
  if (!entity) return () => null;
  const globs = new Map();
  const reaches = (place) => {
    if (!place.matches) return holds(place.entity, entity);
    if (!globs.has(place))
      globs.set(
        place,
        place.matches.some((file) => holds(entity, file) || holds(file, entity)),
      );
    return globs.get(place);
  };
  return ({ places, key, state, everywhere }) => {
    if (places.some((place) => holds(entity, place.entity))) return OWN;
    const isOverridden = key && state === "fresh" && setterOf(entity, key) !== (places[0]?.entity ?? root);
    if (isOverridden) return null;
    return everywhere ? EVERYWHERE : places.some(reaches) ? INHERITED : null;
  };
}

export const ORDERS = new Map([
  ["", { label: "Best first", compare: (a, b) => a.reach - b.reach || b.score - a.score }],
  ["newest", { label: "Newest first", compare: () => 0 }],
  ["oldest", { label: "Oldest first", compare: (a, b) => b.age - a.age }],
  ["stale", { label: "Worst first", compare: (a, b) => (a.memory.turn ?? 1e9) - (b.memory.turn ?? 1e9) }],
]);

/** The order that an address asks for. The queue comes worst first unless it says otherwise. */
export const orderOf = ({ sort, state }) => (sort && ORDERS.has(sort) ? sort : state === QUEUE ? "stale" : "");

/** The hits, and how many there would be in each state. */
export function search({ q, state, kind, author, tag, flag, path, sort }) {
  const terms = parseQuery(q);
  const locate = locator(entityNamed(path));
  const states = state.split(",");
  const counts = Object.fromEntries([...STATES, QUEUE, "proposed"].map((name) => [name, 0]));
  const hits = [];
  matters.forEach((memory, age) => {
    if ((kind && memory.kind !== kind) || (author && !memory.authors.includes(author))) return;
    if ((tag && !memory.tags.includes(tag)) || (flag && !FLAGS.get(flag)?.(memory))) return;
    const reach = locate(memory);
    const points = reach !== null && score(memory, terms);
    if (!points) return;
    counts[memory.state] += 1;
    if (memory.turn) counts[QUEUE] += 1;
    if (state === QUEUE ? memory.turn : states.includes(memory.state)) hits.push({ memory, age, score: points, reach });
  });
  return { hits: hits.sort(ORDERS.get(orderOf({ sort, state })).compare), counts, terms: terms.wanted };
}

let codeNames = null;

/** The name of every folder, file and symbol, each with its lower-case form. */
export function allCodeNames() {
  if (codeNames) return codeNames;
  const names = new Set(entities.keys());
  for (const { name, symbols = [] } of entities.values()) for (const symbol of symbols) names.add(`${name}::${symbol}`);
  names.delete(root.name);
  return (codeNames = [...names].map((name) => [name, name.toLowerCase()]));
}

/** The entities whose names hold every word, with the last word in their own part. Exact names come first. */
export function findCode(text, most) {
  const words = text
    .toLowerCase()
    .replace(/`|\(\)?/g, "")
    .trim()
    .split(/\s+/);
  const last = words.at(-1);
  const [exact, beginning, others] = [[], [], []];
  for (const [name, lower] of allCodeNames()) {
    const at = lower.lastIndexOf(last);
    if (at < 0 || !words.every((word) => lower.includes(word))) continue;
    const after = lower.slice(at + last.length);
    if (lower.includes("::") ? /[.:]/.test(after) : after.includes("/")) continue; // It names what holds this one.
    const startsAPart = at === 0 || "/:.".includes(lower[at - 1]);
    (startsAPart ? (/^(\.\w+)?$/.test(after) ? exact : beginning) : others).push(name);
  }
  return [...exact, ...beginning, ...others].slice(0, most).map(entityNamed);
}
