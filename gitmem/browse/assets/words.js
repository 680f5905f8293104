// Comparing a search with a text, and showing where they match. Both leave out the same things:
// case, accents, backticks, asterisks, double quotes, the shape of apostrophes and dashes, and the amount of space.
import { el } from "./dom.js";

const IGNORED = '\\u0300-\\u036f`*"“”„«»';
const APOSTROPHES = "'‘’";
const DASHES = "\\-\\u2010-\\u2015\\u2212";
const [ANY_IGNORED, ANY_APOSTROPHE, ANY_DASH] = [IGNORED, APOSTROPHES, DASHES].map(
  (set) => new RegExp(`[${set}]`, "g"),
);
const MOST_HIGHLIGHTS = 500;
const NEEDS_FOLDING = /[^\0 -~]|[`*"]| {2}/; // Most texts have none of this, and are done several times sooner.

export function fold(text) {
  if (!NEEDS_FOLDING.test(text)) return text.toLowerCase();
  return text
    .normalize("NFD")
    .toLowerCase()
    .replace(ANY_IGNORED, "")
    .replace(ANY_APOSTROPHE, "'")
    .replace(ANY_DASH, "-")
    .replace(/\s{2,}|[^\S ]/g, " ");
}

// An optional minus, and then a phrase in any sort of quotes, or else a word.
const TERM = /(-(?=[^\s-]))?(?:"([^"]*)"?|[“”„«»]([^“”„«»"]*)[“”„«»"]?|‘(.*?)’(?!\p{L})|(\S+))/gu;

/** The folded terms that must occur, and those that must not. */
export function parseQuery(query) {
  const terms = { wanted: [], unwanted: [] };
  for (const [, minus, ...spellings] of query.matchAll(TERM)) {
    const term = fold(spellings.join("")).trim();
    if (term) terms[minus ? "unwanted" : "wanted"].push(term);
  }
  return terms;
}

function letterPattern(letter) {
  if (letter === " ") return `\\s[\\s${IGNORED}]*`;
  const spelling =
    { "'": `[${APOSTROPHES}]`, "-": `[${DASHES}]` }[letter] ?? letter.replace(/[\\^$.+?()[\]{}|]/, "\\$&");
  return `${spelling}[${IGNORED}]*`;
}

/** Matches any of some folded terms in a text that is in Unicode's decomposed form. */
export const patternFor = (terms) =>
  new RegExp(terms.map((term) => [...term].map(letterPattern).join("")).join("|"), "giu");

/** A part of a text that begins shortly before a term. */
export function around(text, term) {
  const whole = text.normalize("NFD");
  const at = Math.max(0, whole.search(patternFor([term])));
  const earliest = Math.max(0, at - 24);
  const start = earliest && earliest + whole.slice(earliest, at).search(/(?<=\s)|$/);
  return `${start ? "…" : ""}${whole.slice(start, start + 300).replaceAll("`", "")}`.normalize();
}

function textNodesOf(element) {
  const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  const nodes = [];
  while (walker.nextNode()) {
    if (!walker.currentNode.parentElement.closest("textarea, svg, button")) nodes.push(walker.currentNode);
  }
  return nodes;
}

/** Marks the terms in an element, also where one runs through several of its children. Returns the element. */
export function highlight(element, terms) {
  if (!terms.length) return element;
  const nodes = textNodesOf(element);
  const texts = nodes.map((node) => node.data.normalize("NFD"));
  const matches = [];
  for (const { 0: text, index } of texts.join("").matchAll(patternFor(terms))) {
    if (matches.push([index, index + text.length]) === MOST_HIGHLIGHTS) break;
  }
  let start = 0;
  nodes.forEach((node, at) => {
    const [offset, end] = [start, (start += texts[at].length)];
    const inside = matches.filter(([from, to]) => from < end && to > offset);
    if (!inside.length) return;
    const cuts = [0, ...inside.flat().map((cut) => Math.max(0, cut - offset)), Infinity];
    const pieces = cuts.slice(1).map((cut, before) => texts[at].slice(cuts[before], cut).normalize());
    node.replaceWith(...pieces.map((piece, position) => (position % 2 ? el("mark", {}, piece) : piece)));
  });
  return element;
}
