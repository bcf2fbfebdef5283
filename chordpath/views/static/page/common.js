// The embedded data, and small tools for the other files. All are joined into one module.

// A seek can land a little short of its aim, which must not show the chord before.
const SLACK_SECONDS = 0.002;

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const { duration, beats, bars } = data;

// "moved": the time. "edited": the chords between two times. "renamed": how chords are written.
// "looped": the loop's bars.
const listeners = { moved: [], edited: [], renamed: [], looped: [] };
const on = (names, listener) => names.split(" ").forEach((name) => listeners[name].push(listener));
const emit = (name, ...details) => listeners[name].forEach((listener) => listener(...details));

/** The index of the last of the sorted spans or times that has begun, and at least 0. */
function indexAt(spans, seconds) {
  let [low, high] = [1, spans.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((spans[middle].start ?? spans[middle]) <= seconds + SLACK_SECONDS) low = middle + 1;
    else high = middle;
  }
  return low - 1;
}

/** Those of the gap-free spans that reach into the time from `start` to `end`. */
function within(spans, start, end) {
  return spans.slice(indexAt(spans, start), indexAt(spans, end - 2 * SLACK_SECONDS) + 1);
}

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

function decodeBase64(text) {
  if (Uint8Array.fromBase64) return Uint8Array.fromBase64(text);
  const characters = atob(text);
  const bytes = new Uint8Array(characters.length);
  for (let index = 0; index < bytes.length; index++) bytes[index] = characters.charCodeAt(index);
  return bytes;
}

function clockText(seconds) {
  return new Date(1000 * seconds)
    .toISOString()
    .slice(11, 19)
    .replace(/^00:0?|^0/, "");
}

const percent = (share) => `${Math.round(100 * share)}%`;
const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;
const inOctave = (semitones) => ((semitones % 12) + 12) % 12;

/** For a screen reader. */
function announce(words) {
  byId("announcement").textContent = words;
}

function warn(words) {
  Object.assign(byId("problem"), { textContent: words, hidden: false });
}

/** `storage` is "localStorage" or "sessionStorage", either of which a browser may forbid. */
function recall(storage, name) {
  try {
    return JSON.parse(window[storage].getItem(`chordpath ${data.id} ${name}`));
  } catch {
    return null;
  }
}

function remember(storage, name, value) {
  try {
    window[storage].setItem(`chordpath ${data.id} ${name}`, JSON.stringify(value));
    return true;
  } catch {
    return false;
  }
}
