// The segments as the user has corrected them, with a history that outlives a reload.

const UNSURE_BELOW = 0.6;

// `readings` are the decoder's chord and its runners-up, each with its probability and numeral.
// A `given` chord came from the user's own labels or pins.
const found = data.segments.map(([start, key, readings, given], index) => ({
  start,
  end: data.segments[index + 1]?.[0] ?? duration,
  key,
  chord: readings[0][0],
  numeral: readings[0][2],
  readings: given ? [] : readings,
  given,
  corrected: false,
}));
// A segment is replaced and never changed, so an edit is what it removes and what it adds.
let segments = [];
let edits = { done: [], undone: [] };
let unsaved = false; // only where the browser will not keep the edits

const confidenceOf = ({ readings, corrected }) => (corrected ? undefined : readings[0]?.[1]);
const isUnsure = (segment) => confidenceOf(segment) < UNSURE_BELOW;

function restoreEdits() {
  edits = recall("localStorage", "edits") ?? { done: [], undone: [] };
  segments = [...found];
  for (const { at, removed, added } of edits.done) segments.splice(at, removed.length, ...added);
}

function replaceSegments(at, removed, added) {
  segments.splice(at, removed.length, ...added);
  unsaved = !remember("localStorage", "edits", edits);
  if (unsaved) warn("This browser will not keep your corrections. Save them before you leave.");
  emit("edited", added[0].start, added.at(-1).end);
}

function edit(at, count, ...replacements) {
  const removed = segments.slice(at, at + count);
  const added = replacements.map((segment) => ({ ...segment, corrected: true }));
  edits = { done: [...edits.done, { at, removed, added }], undone: [] };
  replaceSegments(at, removed, added);
}

/** Each of these returns the time at which its result can be seen, or else nothing. */
function undo() {
  const last = edits.done.pop();
  if (!last) return;
  edits.undone.push(last);
  replaceSegments(last.at, last.added, last.removed);
  return last.removed.at(-1).start;
}

function redo() {
  const last = edits.undone.pop();
  if (!last) return;
  edits.done.push(last);
  replaceSegments(last.at, last.removed, last.added);
  return last.added.at(-1).start;
}

function choose(index, chord) {
  const segment = segments[index];
  const kept = sameChord(chord, segment.chord);
  if (kept && segment.corrected) return;
  const listed = segment.readings.find(([reading]) => sameChord(reading, chord));
  const numeral = kept ? segment.numeral : (listed?.[2] ?? numeralOf(chord, segment.key));
  edit(index, 1, { ...segment, chord, numeral });
}

/** The beats at which a change would leave some of the time on either side. */
function beatsInside(start, end) {
  const inside = (beat) => beat > start + data.shortestSeconds && beat < end - data.shortestSeconds;
  return within(beats, start, end).filter(inside);
}

/** At the beat nearest to the time, or in the middle if that is still the chord's start. */
function split(index, seconds) {
  const segment = segments[index];
  const { start, end } = segment;
  const aim = seconds < start + data.shortestSeconds ? (start + end) / 2 : seconds;
  const [cut] = beatsInside(start, end).sort((a, b) => Math.abs(a - aim) - Math.abs(b - aim));
  if (cut !== undefined) edit(index, 1, { ...segment, end: cut }, { ...segment, start: cut });
  return cut;
}

/** The chord before carries on. */
function join(index) {
  if (!index) return;
  const { start, end } = segments[index];
  edit(index - 1, 2, { ...segments[index - 1], end });
  return start;
}

/** Where a chord's start would be a beat earlier (-1) or later (1), if it can go there. */
function movedStart(index, direction) {
  if (!index) return;
  const { start, end } = segments[index];
  if (direction > 0) return beatsInside(start, end)[0];
  return beatsInside(segments[index - 1].start, start).at(-1);
}

function moveStart(index, direction) {
  const start = movedStart(index, direction);
  if (start === undefined) return;
  edit(index - 1, 2, { ...segments[index - 1], end: start }, { ...segments[index], start });
  return start;
}

restoreEdits();
// The same page in another tab. Without this, the last to be edited would undo the other's work.
addEventListener("storage", ({ key }) => {
  if (!key?.includes(data.id)) return;
  restoreEdits();
  emit("edited", 0, duration);
});
addEventListener("beforeunload", (event) => unsaved && event.preventDefault());
