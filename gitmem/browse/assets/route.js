// What is shown. All of it lives in the address, so that a link and the back button restore it.

export const UNFILTERED = { q: "", state: "fresh,stale", kind: "", author: "", tag: "", flag: "", path: "." };
export const START = { ...UNFILTERED, sort: "", id: "", pane: "list" };

export const route = { ...START };

let onRoute = () => {};
let lastGesture = null;

function readAddress() {
  const given = new URLSearchParams(location.hash.slice(1));
  for (const name of Object.keys(START)) route[name] = given.get(name) ?? START[name];
  if (!["tree", "list", "detail"].includes(given.get("pane"))) route.pane = usualPane(route);
  lastGesture = null;
  onRoute();
}

const usualPane = ({ id }) => (id ? "detail" : "list");

export function address(changes) {
  const next = { ...route, ...changes };
  const usual = { ...START, pane: usualPane(next) };
  const pairs = Object.entries(next).filter(([name, value]) => value !== usual[name]);
  return `#${new URLSearchParams(pairs)}`.replace(/%2F|%2C|%3A/g, decodeURIComponent);
}

/** Changes made in a row by the same `gesture`, such as typing, are one step for the back button. */
export function go(changes, gesture = null) {
  if (Object.entries(changes).every(([name, value]) => route[name] === value)) return;
  Object.assign(route, changes);
  try {
    history[gesture && gesture === lastGesture ? "replaceState" : "pushState"](null, "", address({}));
  } catch {
    // Safari refuses when a held key asks too often. The next change brings the address up to date.
  }
  lastGesture = gesture;
  onRoute();
}

export function followRoute(listener) {
  onRoute = listener;
  addEventListener("popstate", readAddress);
  readAddress();
}
