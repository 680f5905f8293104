// What changed: in the code behind a stale memory, and in the memory itself over time.
import { el } from "./dom.js";
import { command, counted, growingList, minute, person, prose, section, short } from "./parts.js";
import { data } from "./store.js";

const ACTIONS = { add: "Added", revise: "Revised", confirm: "Confirmed", forget: "Forgotten", purge: "Purged" };

/** What wraps stays to the right of the line's indentation, so that the code keeps its shape. */
function codeCell(code) {
  const cell = el("td", { class: "code" }, code);
  const indentation = code.match(/^[ \t]*/)[0].replaceAll("\t", "    ");
  // In whole tab stops, since those are counted from where the wrapped lines begin.
  cell.style.setProperty("--hang", `${4 * Math.min(Math.floor(indentation.length / 4) + 1, 4)}ch`);
  return cell;
}

function diffTable(lines) {
  let [before, after] = [0, 0];
  const cell = (line) => el("td", { class: "line" }, line);
  const rows = lines.map((line) => {
    const hunk = line.match(/^@@ -(\d+),\d+ \+(\d+)/);
    if (hunk) {
      [before, after] = [Number(hunk[1]), Number(hunk[2])];
      return el("tr", { class: "hunk" }, el("td", { colspan: 4 }, line));
    }
    const sign = line[0];
    return el(
      "tr",
      { class: { "+": "added", "-": "removed" }[sign] },
      cell(sign !== "+" && before++),
      cell(sign !== "-" && after++),
      el("td", { class: "sign" }, sign),
      codeCell(line.slice(1)),
    );
  });
  return el("table", { class: "diff" }, el("tbody", {}, rows));
}

function codeChange(memory, { change, diff }) {
  const { lines, omitted } = data.diffs[diff] ?? {};
  return el(
    "figure",
    {},
    el("figcaption", {}, change),
    lines ? diffTable(lines) : el("p", {}, "There is no diff: the old code is not in this clone, or is not text."),
    omitted > 0 && el("p", {}, `${counted(omitted, "more line")}: `, command(`git mem show ${short(memory.id)}`)),
  );
}

export function staleSection(memory) {
  if (memory.state !== "stale") return null;
  const changed = memory.on.filter((evidence) => evidence.change);
  const places = memory.places.slice(memory.on.length).map((place) => place.name);
  const lost = memory.link ? "One of its ends is gone" : `Nothing is left at ${places.join(", ")}`;
  const reasons = changed.map((one) => codeChange(memory, one));
  if (memory.missing) reasons.unshift(el("p", {}, `Contradicted: ${memory.missing}`));
  if (memory.undone) reasons.unshift(el("p", {}, `Undone: ${memory.undone}`));
  return section("What changed", reasons.length ? reasons : el("p", {}, lost));
}

/** The words between a common beginning and a common end, struck out and put in. */
function rewording(before, after) {
  const [old, now] = [before, after].map((text) => text.split(/(\s+)/));
  const most = Math.min(old.length, now.length);
  let [head, tail] = [0, 0];
  while (head < most && old[head] === now[head]) head++;
  while (tail < most - head && old.at(-1 - tail) === now.at(-1 - tail)) tail++;
  const [removed, added] = [old, now].map((words) => words.slice(head, words.length - tail).join(""));
  return [
    now.slice(0, head).join(""),
    removed && el("del", {}, removed),
    added && el("ins", {}, added),
    now.slice(now.length - tail).join(""),
  ];
}

function versionItem(memory, version) {
  const text = version.text ?? memory.text;
  const wording = version.before ? rewording(version.before, text) : version.text && prose(text);
  const restates = !version.before && (version.action === "confirm" || version.action === "forget");
  return el(
    "li",
    {},
    el(
      "p",
      {},
      [el("strong", {}, ACTIONS[version.action]), " by ", person(data.authors[version.author])],
      version.via && ` (${version.via})`,
      " ",
      version.current && memory.history.length > 1 && el("span", { class: "flag" }, "in force here"),
      memory.unsigned.includes(version) && el("span", { class: "flag warning" }, "held back: no allowed signature"),
    ),
    el(
      "p",
      { class: "quiet" },
      minute(version.created),
      version.branch && [" on ", el("bdi", { class: "path" }, version.branch)],
      version.commit && [" at ", el("span", { class: "path" }, version.commit)],
    ),
    wording && !restates && el("p", { class: "said" }, wording),
    version.changes?.map(([label, old, now]) => el("p", { class: "said" }, `${label}: `, rewording(old, now))),
    version.reason && el("p", { class: "said" }, "Why: ", version.reason),
  );
}

export function historySection(memory) {
  const versions = [...memory.history, ...memory.unsigned].reverse();
  return section("History", growingList({ class: "history" }, versions, (version) => versionItem(memory, version)));
}
