// What the browser keeps across a reload. It may refuse to keep anything, and the page then works without.

const SAVED_PREFIX = "gitmem:";

/** The value of a key, or null. */
export function saved(key) {
  try {
    return JSON.parse(localStorage.getItem(SAVED_PREFIX + key));
  } catch {
    return null;
  }
}

/** Keeps a value, or removes it if that is null. Returns whether the browser did so. */
export function save(key, value) {
  try {
    if (value === null) localStorage.removeItem(SAVED_PREFIX + key);
    else localStorage.setItem(SAVED_PREFIX + key, JSON.stringify(value));
    return true;
  } catch {
    return false;
  }
}

/** The rest of each key that begins with `start`. */
export function savedUnder(start) {
  const whole = SAVED_PREFIX + start;
  try {
    return Object.keys(localStorage).flatMap((key) => (key.startsWith(whole) ? [key.slice(whole.length)] : []));
  } catch {
    return [];
  }
}
