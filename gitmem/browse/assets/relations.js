// The relations around an entity or a memory: a diagram of those that lead in and out, and a list of them all.
import { el, svg } from "./dom.js";
import {
  badge,
  clip,
  entityAddress,
  entityLink,
  entityName,
  glyph,
  growingList,
  memoryAddress,
  memoryLink,
  section,
  short,
} from "./parts.js";
import { entities, health, isGone, memoryById, relations } from "./store.js";

// What leads to the centre stands above it on the left, and what it leads to below on the right.
const DIAGRAM = { width: 440, box: 270, height: 28, pitch: 36, gap: 14, inset: 30, letter: 7.3, most: 5 };

export const endLink = (end) => (entities.has(end) ? entityLink(entities.get(end)) : memoryLink(end));

/** What is wrong with one end of a relation, if anything is. */
export function faultOf(end) {
  if (entities.has(end)) return isGone(entities.get(end)) ? "is gone" : null;
  const faults = { retired: "was forgotten", elsewhere: "belongs to another branch" };
  return memoryById.has(end) ? faults[memoryById.get(end).state] : "was purged, or has not arrived";
}

/** A sentence for each end that makes a relation stale. */
export function brokenEnds({ link, missing }) {
  const broken = [link.source, link.target].filter((end) => missing.includes(entities.has(end) ? end : short(end)));
  return broken.map((end) => [endLink(end), ` ${faultOf(end) ?? "is gone"}`]);
}

function endOf(end) {
  const entity = entities.get(end);
  const memory = memoryById.get(end);
  if (entity) return { title: entityName(entity), href: entityAddress(entity), state: health(entity), isPath: true };
  if (memory) return { title: memory.summary, href: memoryAddress(end), state: memory.state };
  return { title: `memory ${short(end)}`, state: "missing" };
}

function diagramBox({ title, href, state, isPath }, x, y, width) {
  const { height } = DIAGRAM;
  const letters = Math.floor((width - 36) / DIAGRAM.letter);
  // The end of a path says more than its beginning.
  const label = isPath && title.length > letters ? `…${title.slice(1 - letters)}` : clip(title, letters);
  const framed = (frame, content) => svg("svg", { ...frame, role: "presentation" }, content);
  return svg(
    href ? "a" : "g",
    { class: width === DIAGRAM.width ? "node centre" : "node", href },
    svg("title", {}, clip(title, 300)),
    svg("rect", { x, y, width, height, rx: isPath ? 5 : height / 2 }),
    framed({ x: x + 10, y: y + 8, width: 12, height: 12 }, glyph(state)),
    framed({ x: x + 28, y, width: width - 34, height }, svg("text", { y: 18, class: isPath ? "path" : null }, label)),
  );
}

const edge = (relation, line, arrow, x, y) => [
  svg("path", { class: relation.state === "stale" ? "edge broken" : "edge", d: line }),
  svg("path", { class: "arrow", d: arrow }),
  svg("text", { class: "type", x, y: y - 5 }, clip(relation.link.type, 18)),
];

function diagram(centre, incoming, outgoing) {
  const { width, box, height, pitch, gap, inset } = DIAGRAM;
  const middle = incoming.length ? incoming.length * pitch + gap : 0;
  const above = incoming.map((relation, at) => {
    const [x, y] = [width - inset, at * pitch + height / 2];
    return [
      edge(relation, `M${box} ${y}H${x - 8}q8 0 8 8V${middle - 6}`, `M${x} ${middle}l-4-8h8z`, box + 12, y),
      diagramBox(endOf(relation.link.source), 0, at * pitch, box),
    ];
  });
  const below = outgoing.map((relation, at) => {
    const [x, y] = [width - box, middle + (at + 1) * pitch + gap + height / 2];
    return [
      edge(relation, `M${inset} ${middle + height}V${y - 8}q0 8 8 8H${x - 6}`, `M${x} ${y}l-8-4v8z`, inset + 12, y),
      diagramBox(endOf(relation.link.target), x, y - height / 2, box),
    ];
  });
  const bottom = middle + height + (outgoing.length ? outgoing.length * pitch + gap : 0);
  return svg(
    "svg",
    { class: "diagram", viewBox: `-2 -4 ${width + 4} ${bottom + 8}`, role: "group", "aria-label": "Diagram" },
    above,
    diagramBox({ ...endOf(centre), href: null }, 0, middle, width),
    below,
  );
}

function relationItem(relation) {
  const { source, type, target } = relation.link;
  return el(
    "li",
    {},
    [endLink(source), " ", el("a", { class: "type", href: memoryAddress(relation.id) }, type), " ", endLink(target)],
    relation.state === "stale" && [" ", badge("stale")],
    brokenEnds(relation).map((sentence) => el("p", { class: "quiet" }, sentence)),
    relation.why && el("p", { class: "quiet" }, relation.why),
  );
}

/** `isOwn` tells whether an end is the centre, or something inside it. */
export function relationsSection(centre, isOwn) {
  const around = relations.filter(({ link }) => isOwn(link.source) || isOwn(link.target));
  if (!around.length) return null;
  const crossing = (outer) => {
    const outward = around.filter(({ link }) => !isOwn(link[outer]));
    return [...new Map(outward.map((one) => [`${one.link.type} ${one.link[outer]}`, one])).values()];
  };
  const sides = [crossing("source"), crossing("target")];
  const drawn = sides.map((side) => side.slice(0, DIAGRAM.most));
  const undrawn = sides.flat().length - drawn.flat().length;
  return section(
    "Relations",
    drawn.flat().length > 0 && diagram(centre, ...drawn),
    undrawn > 0 && el("p", { class: "quiet" }, `The diagram leaves out ${undrawn} more.`),
    growingList({ class: "relations" }, around, relationItem),
  );
}
