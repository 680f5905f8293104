// A scrolling list of equally tall rows, of which only those in sight exist. It keeps the focus itself.
import { el, fill } from "./dom.js";

const SPARE_ROWS = 6;

export class Rows {
  items = [];
  active = -1;
  #box;
  #sheet = el("div", { class: "sheet", role: "presentation" });
  #draw;
  #drawn = new Map();
  #wanted = false; // The active row is to be brought into sight, once the box is shown.

  /** `choose` gets an item, and the click if it was not chosen by key. */
  constructor(box, draw, choose) {
    this.#box = box;
    this.#draw = draw;
    this.choose = choose;
    box.append(this.#sheet);
    box.addEventListener("scroll", () => this.#paint());
    box.addEventListener("keydown", (event) => this.#press(event));
    new ResizeObserver(() => this.#paint()).observe(box);
  }

  show(items, active, { reveal = true, rewind = false } = {}) {
    Object.assign(this, { items, active });
    this.#wanted = reveal && active >= 0;
    this.#drawn.clear();
    this.#sheet.style.height = `calc(var(--row) * ${items.length})`;
    if (rewind) this.#box.scrollTop = 0;
    this.#paint();
  }

  /** Draws the same rows again. */
  redraw() {
    this.#drawn.clear();
    this.#paint();
  }

  /** Brings the active row into sight, as when its pane is shown again. */
  reveal() {
    this.#wanted = this.active >= 0;
    this.#paint();
  }

  step(distance) {
    const item = this.items[Math.max(0, Math.min(this.items.length - 1, this.active + distance))];
    if (item) this.choose(item, null);
  }

  get #height() {
    return this.#sheet.getBoundingClientRect().height / this.items.length;
  }

  #press(event) {
    const page = Math.max(1, Math.floor(this.#box.clientHeight / this.#height) - 1);
    const distances = { ArrowDown: 1, ArrowUp: -1, PageDown: page, PageUp: -page, End: Infinity, Home: -Infinity };
    if (!distances[event.key] || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    this.step(distances[event.key]);
  }

  #paint() {
    const box = this.#box;
    const height = this.#height;
    const numbers = new Set();
    if (height > 0) {
      if (this.#wanted) {
        const top = this.active * height;
        box.scrollTop = Math.min(top, Math.max(box.scrollTop, top + height - box.clientHeight));
        this.#wanted = false;
      }
      const last = Math.min(this.items.length, (box.scrollTop + box.clientHeight) / height + SPARE_ROWS);
      for (let at = Math.max(0, Math.floor(box.scrollTop / height) - SPARE_ROWS); at < last; at++) numbers.add(at);
    }
    // A screen reader needs the active row to exist, wherever the list is scrolled to.
    if (this.active >= 0) numbers.add(this.active);
    const ordered = [...numbers].sort((a, b) => a - b);
    this.#drawn = new Map(ordered.map((at) => [at, this.#drawn.get(at) ?? this.#row(at)]));
    fill(this.#sheet, [...this.#drawn.values()]);
    if (this.active >= 0) box.setAttribute("aria-activedescendant", `${box.id}-${this.active}`);
    else box.removeAttribute("aria-activedescendant");
  }

  #row(at) {
    const item = this.items[at];
    const row = this.#draw(item, at);
    row.id = `${this.#box.id}-${at}`;
    row.style.top = `calc(var(--row) * ${at})`;
    row.setAttribute("aria-selected", at === this.active);
    row.addEventListener("click", (event) => this.choose(item, event));
    return row;
  }
}
