// Building elements. A string only ever becomes a text node or an attribute's value, never markup.

export const byId = (id) => document.getElementById(id);

const nodesOf = (children) => children.flat(Infinity).filter((child) => child || child === 0);

function furnish(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (value != null) element.setAttribute(name, value);
  }
  for (const child of nodesOf(children)) element.append(child);
  return element;
}

/** An attribute that is a function listens for the event of its name. Children that are absent are skipped. */
export const el = (tag, attributes = {}, ...children) => furnish(document.createElement(tag), attributes, children);

export const svg = (tag, attributes = {}, ...children) =>
  furnish(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

export const fill = (element, ...children) => element.replaceChildren(...nodesOf(children));

export const isShown = (element) => element.getClientRects().length > 0;
