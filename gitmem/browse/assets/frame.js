// What the reader can set: the theme, and the widths of the panes.
import { byId, el } from "./dom.js";
import { go } from "./route.js";
import { save, saved } from "./saved.js";

const THEMES = ["auto", "light", "dark"];
const NARROWEST_PANE = 280; // In pixels, as is the next.
const SPLIT_STEP = 40;

function setTheme(theme) {
  document.documentElement.dataset.theme = theme;
  byId("theme").textContent = `Theme: ${theme}`;
}

function nextTheme() {
  const theme = THEMES[(THEMES.indexOf(document.documentElement.dataset.theme) + 1) % THEMES.length];
  setTheme(theme);
  save("theme", theme);
}

const isWide = () => document.body.classList.contains("wide") && document.body.dataset.pane === "detail";

/** Gives the details the whole window, or brings the other panes back. */
export function toggleWide() {
  document.body.classList.toggle("wide", !isWide());
  go({ pane: "detail" }, "list");
  byId("detail").focus();
}

export const widenButton = () =>
  el(
    "button",
    { type: "button", class: "plain widen", click: toggleWide },
    el("span", { class: "when-narrow" }, "Widen"),
    el("span", { class: "when-wide" }, "Narrow"),
  );

/** The list's share of the room that it has with the details. */
function setSplit(share) {
  document.body.style.setProperty("--list", `${share * 100}fr`);
  document.body.style.setProperty("--detail", `${(1 - share) * 100}fr`);
  byId("split").setAttribute("aria-valuenow", Math.round(share * 100));
}

function moveSplit(x) {
  const [left, right] = [byId("list-pane").getBoundingClientRect().left, byId("detail").getBoundingClientRect().right];
  const share = (Math.max(left + NARROWEST_PANE, Math.min(right - NARROWEST_PANE, x)) - left) / (right - left);
  setSplit(share);
  save("split", share);
}

byId("split").addEventListener("pointerdown", (event) => {
  event.preventDefault();
  event.target.setPointerCapture(event.pointerId);
});
byId("split").addEventListener("pointermove", ({ target, pointerId, clientX }) => {
  if (target.hasPointerCapture(pointerId)) moveSplit(clientX);
});
byId("split").addEventListener("keydown", ({ key }) => {
  const step = { ArrowLeft: -SPLIT_STEP, ArrowRight: SPLIT_STEP }[key];
  if (step) moveSplit(byId("detail").getBoundingClientRect().left + step);
});
byId("theme").addEventListener("click", nextTheme);
setTheme(THEMES.includes(saved("theme")) ? saved("theme") : "auto");
setSplit(saved("split") > 0 && saved("split") < 1 ? saved("split") : 0.43);
