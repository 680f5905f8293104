// The code behind a memory: its deciding lines while they hold, and what changed once they do not.
import { el } from "./dom.js";
import { command, counted, entityLink, section, short } from "./parts.js";
import { brokenEnds } from "./relations.js";
import { data, entityNamed, isGone } from "./store.js";

const CAUSES_SHOWN = 6;

const indentationOf = (code) => code.match(/^[ \t]*/)[0];

/** What wraps stays to the right of the line's indentation, so that the code keeps its shape. */
function codeCell(code) {
  const cell = el("td", { class: "code" }, code);
  const width = indentationOf(code).replaceAll("\t", "    ").length;
  // In whole tab stops, since those are counted from where the wrapped lines begin.
  cell.style.setProperty("--hang", `${4 * Math.min(Math.floor(width / 4) + 1, 4)}ch`);
  return cell;
}

/** A table of rows that each have a `number`, a `sign` and `code`, or else are a gap. Their common indentation goes. */
function codeTable(rows) {
  const margin = Math.min(...rows.filter(({ code }) => code?.trim()).map(({ code }) => indentationOf(code).length));
  const drawn = rows.map(({ number, sign, code }) =>
    code === undefined
      ? el("tr", { class: "gap" }, el("td", { colspan: 3 }, "⋯"))
      : el(
          "tr",
          { class: { "+": "added", "-": "removed" }[sign] },
          el("td", { class: "line" }, number),
          el("td", { class: "sign" }, sign),
          codeCell(code.slice(margin)),
        ),
  );
  return el("div", { class: "sideways" }, el("table", { class: "diff" }, el("tbody", {}, drawn)));
}

/** Lines have the numbers that they have now, so a removed one has none. */
function diffRows(lines) {
  let next = 0;
  const rows = lines.map((line) => {
    const hunk = line.match(/^@@ -\d+,\d+ \+(\d+)/);
    if (!hunk) return { number: line[0] !== "-" && next++, sign: line[0], code: line.slice(1) };
    next = Number(hunk[1]);
    return {};
  });
  return rows.slice(rows[0]?.code === undefined ? 1 : 0);
}

function quotationTable({ lines, omitted }) {
  const rows = lines.flatMap(([number, code], at) => [at > 0 && number > lines[at - 1][0] + 1 && {}, { number, code }]);
  return [codeTable(rows.filter(Boolean)), omitted > 0 && el("p", { class: "quiet" }, counted(omitted, "more line"))];
}

function diffOf(memory, number) {
  const { lines, omitted } = data.diffs[number];
  const rest = [`${counted(omitted, "more line")}: `, command(`git mem show --full ${short(memory.id)}`)];
  return [codeTable(diffRows(lines)), omitted > 0 && el("p", {}, rest)];
}

function codeChange(memory, { change, diff, shortDiff, present = [], wentTo = [] }) {
  const place = (name) => (entityNamed(name) ? entityLink(entityNamed(name)) : el("span", { class: "path" }, name));
  const inDiff = new Set(
    data.diffs[shortDiff ?? diff]?.lines.filter((line) => line[0] !== "-").map((line) => line.slice(1)),
  );
  const saysMore = ({ lines }) => lines.some(([, code]) => !inDiff.has(code));
  return el(
    "figure",
    { class: "changed" },
    el("figcaption", {}, change),
    diff === undefined
      ? el("p", {}, "There is no diff: the old code is not in this clone, or is not text.")
      : diffOf(memory, shortDiff ?? diff),
    shortDiff !== undefined && el("details", {}, el("summary", {}, "The whole diff"), diffOf(memory, diff)),
    wentTo.length > 0 &&
      el(
        "p",
        {},
        "Removed code seems to have gone to ",
        wentTo.map((name, at) => [at > 0 && ", ", place(name)]),
      ),
    present
      .filter(saysMore)
      .map((quotation) => [
        el("p", { class: "quiet" }, "Now, in ", el("span", { class: "path" }, quotation.path)),
        quotationTable(quotation),
      ]),
  );
}

const commitItem = ({ commit, subject }) => el("li", {}, el("code", {}, commit), " ", el("bdi", {}, subject));

/** The commits that changed some evidence, newest first. */
function causesOf(memory, changed) {
  const byCommit = new Map(changed.flatMap(({ causes = [] }) => causes).map((cause) => [cause.commit, cause]));
  const items = [...byCommit.values()].reverse().map(commitItem);
  if (changed.some((evidence) => evidence.uncommitted))
    items.unshift(el("li", {}, "A change that is not committed yet"));
  const earlier = items.splice(CAUSES_SHOWN);
  const list = (some) => el("ul", { class: "commits" }, some);
  const more =
    earlier.length > 0 &&
    el("details", {}, el("summary", {}, counted(earlier.length, "earlier commit")), list(earlier));
  const unknown = ["The commits are not on this page. Try: ", command(`git mem show ${short(memory.id)}`)];
  return (
    changed.length > 0 && section("Changed by", items.length ? list(items) : el("p", { class: "quiet" }, unknown), more)
  );
}

/** In a few words, why a memory is stale. */
export function doubtOf(memory) {
  const { state, link, missing, undone, revert, on, places } = memory;
  if (state !== "stale") return null;
  const said = (word, ...sentence) => el("p", { class: "doubt" }, el("strong", {}, `${word}: `), sentence);
  const listed = (names) => names.map((name, at) => [at > 0 && ", ", el("code", {}, name)]);
  if (undone) return said("Undone", undone, revert && [" ", el("bdi", {}, revert.subject)]);
  if (link) return brokenEnds(memory).map((sentence) => said("Broken", sentence));
  if (missing.length)
    return said("Contradicted", listed(missing), `, which it cites, ${missing.length > 1 ? "are" : "is"} gone.`);
  if (on.some(({ change }) => change))
    return said("Touched", "its code has changed, so it may or may not still be true.");
  return said("Gone", "nothing is left at ", listed(places.slice(on.length).map(({ name }) => name)));
}

export const hasLostCode = ({ places }) =>
  places.some(({ entity, matches }) => matches?.length === 0 || isGone(entity));

export function changeSections(memory) {
  const changed = memory.state === "stale" ? memory.on.filter((evidence) => evidence.change) : [];
  return [
    changed.length > 0 &&
      section(
        "What changed",
        changed.map((evidence) => codeChange(memory, evidence)),
      ),
    causesOf(memory, changed),
  ];
}

export function decidingSection(memory) {
  const quoted = memory.deciding.map((number) => data.quotations[number]);
  const paths = [...new Set(quoted.map(({ path }) => path))];
  const figure = (path) => {
    const runs = quoted.filter((one) => one.path === path);
    const lines = [...new Map(runs.flatMap((run) => run.lines))].sort(([a], [b]) => a - b);
    const omitted = runs.reduce((sum, run) => sum + run.omitted, 0);
    return el("figure", {}, el("figcaption", { class: "path" }, path), quotationTable({ lines, omitted }));
  };
  const title = memory.state === "stale" ? "Deciding lines that have not changed" : "Deciding lines";
  return paths.length > 0 && section(title, paths.map(figure));
}
