// What the buttons and the keys do, and the start.

const SETTINGS = ["transpose", "capo", "instrument", "roman", "speed"];
let tabbed = false; // whether the focus got where it is by keyboard

/** A seek whose result a screen reader should say. */
function jump(seconds) {
  if (seconds === undefined) return;
  seek(seconds);
  const segment = segments[currentIndex()];
  const confidence = confidenceOf(segment);
  const sureness = confidence === undefined ? "" : `, confidence ${percent(confidence)}`;
  announce(`${shownName(segment)} at ${clockText(seconds)}${sureness}`);
}

function step(spans, by) {
  const target = spans[Math.max(indexAt(spans, now()) + by, 0)];
  jump(target?.start ?? target);
}

/** After the last, it goes round to the first. */
function jumpToNext(spans, noun) {
  if (!spans.length) return announce(`No ${noun}`);
  jump((spans.find(({ start }) => start > now() + SLACK_SECONDS) ?? spans[0]).start);
}

function home() {
  jump(0);
  scrollTo(0, 0);
}

const lineStarts = data.lines.map(({ first }) => bars[first].start);
const barNow = () => indexAt(bars, now());

const BUTTONS = {
  play: togglePlaying,
  previous: () => step(segments, -1),
  next: () => step(segments, 1),
  "next-unsure": () => jumpToNext(segments.filter(isUnsure), "unsure chords"),
  "next-miss": () => jumpToNext(segments.flatMap(missesOn), "misses"),
  other: openPicker,
  split: () => jump(split(currentIndex(), now())),
  join: () => jump(join(currentIndex())),
  earlier: () => jump(moveStart(currentIndex(), -1)),
  later: () => jump(moveStart(currentIndex(), 1)),
  undo: () => jump(undo()),
  redo: () => jump(redo()),
  save: openSaving,
  more: () => (byId("more").ariaExpanded = byId("player").classList.toggle("expanded")),
};

const KEYS = {
  " ": togglePlaying,
  arrowleft: (event) => step(event.shiftKey ? lineStarts : segments, -1),
  arrowright: (event) => step(event.shiftKey ? lineStarts : segments, 1),
  ",": () => step(beats, -1),
  ".": () => step(beats, 1),
  home,
  u: BUTTONS["next-unsure"],
  n: BUTTONS["next-miss"],
  m: () => byId("music").click(),
  c: () => byId("chords").click(),
  l: () => byId("loop").click(),
  "[": () => loopBars(barNow(), loopedBars?.[1] ?? bars.length - 1),
  "]": () => loopBars(loopedBars?.[0] ?? barNow(), barNow()),
  e: openPicker,
  s: BUTTONS.split,
  j: BUTTONS.join,
  "<": BUTTONS.earlier,
  ">": BUTTONS.later,
};
const CONTROL_KEYS = {
  z: (event) => BUTTONS[event.shiftKey ? "redo" : "undo"](),
  y: BUTTONS.redo,
  s: openSaving,
};

function actionFor({ key, code, ctrlKey, metaKey, altKey, shiftKey }) {
  // Many keyboards type brackets with AltGr, which arrives as Alt or as Ctrl and Alt.
  if (altKey) return "[]".includes(key) ? KEYS[key] : undefined;
  if (ctrlKey || metaKey) return CONTROL_KEYS[key.toLowerCase()];
  const digit = /^Digit(\d)$/.exec(code)?.[1] ?? key; // the same key with or without Shift
  const card = byId("readings").children[digit - 1];
  if (card) return () => card.querySelector(shiftKey ? ".use" : ".hear").click();
  return KEYS[key.toLowerCase()];
}

/** A control that was reached with Tab keeps its own keys. After a click, they should play. */
function belongsToControl({ target, key }) {
  if (document.querySelector("dialog[open]")) return true;
  if (target.matches("[type=number]")) return key !== " ";
  const pressable = target.matches("#player button, [type=checkbox], summary");
  return tabbed && (target.matches("select") || (pressable && key === " "));
}

function onKey(event) {
  if (event.key === "Tab") tabbed = true;
  const action = actionFor(event);
  if (!action || belongsToControl(event)) return;
  event.preventDefault();
  if (event.target.matches("select, [type=number], button:not(.chord)") && !tabbed)
    event.target.blur();
  action(event);
}

/** A score's numbers may start again, so of equal ones this is the nearest. */
function barNumbered(label) {
  const indices = [...bars.keys()].filter((index) => bars[index].label === label);
  return indices.sort((a, b) => Math.abs(a - barNow()) - Math.abs(b - barNow()))[0];
}

function loopTypedBars() {
  const typed = ["loop-from", "loop-to"].map((id) => byId(id).value).filter(Boolean);
  if (!typed.length) return setLoop(false);
  const pastTheEnd = (label) => (Number(label) > 0 ? bars.length - 1 : 0);
  const [first, last = first] = typed.map((label) => barNumbered(label) ?? pastTheEnd(label));
  if (byId("loop-from").value) loopBars(first, Math.max(first, last));
  else loopBars(barNow(), last);
}

function renamed() {
  byId("chart").classList.toggle("roman", byId("roman").checked);
  emit("renamed");
}

const valueOf = (control) => (control.type === "checkbox" ? "checked" : "value");
// A page made again with other options must not take up this one's settings.
const SESSION = JSON.stringify(data.settings);

function restoreSession() {
  const { position = 0, ...settings } = recall("sessionStorage", SESSION) ?? data.settings;
  for (const [id, value] of Object.entries(settings)) byId(id)[valueOf(byId(id))] = value;
  clock.currentTime = position;
}

function rememberSession() {
  const settings = SETTINGS.map((id) => [id, byId(id)[valueOf(byId(id))]]);
  remember("sessionStorage", SESSION, { ...Object.fromEntries(settings), position: now() });
}

const shifts = new Set([...Array(23).keys()].map((index) => 11 - index)).add(
  data.settings.transpose,
);
for (const shift of shifts)
  byId("transpose").add(new Option(shift > 0 ? `+${shift}` : shift, shift));
for (let fret = 1; fret <= data.highestCapo; fret++) byId("capo").add(new Option(fret));

for (const [id, action] of Object.entries(BUTTONS)) byId(id).addEventListener("click", action);
for (const id of ["transpose", "capo", "instrument", "roman"]) byId(id).onchange = renamed;
for (const id of ["loop-from", "loop-to"]) byId(id).onchange = loopTypedBars;
for (const id of ["music", "chords", "speed"]) byId(id).onchange = restartSound;
byId("loop").onchange = ({ target }) => setLoop(target.checked);
byId("position").oninput = ({ target }) => seek(Number(target.value));
byId("tracks").addEventListener("click", ({ clientX }) => {
  const { left, width } = byId("tracks").getBoundingClientRect();
  jump(((clientX - left) / width) * duration);
});
byId("chart").addEventListener("click", ({ target, shiftKey }) => {
  const bar = target.closest(".bar");
  if (!bar) return;
  if (shiftKey) loopBars(loopedBars?.[0] ?? barNow(), Number(bar.dataset.index));
  else jump((target.closest(".chord") ?? bar.querySelector(".chord")).piece.start);
});
addEventListener("keydown", onKey);
addEventListener("pointerdown", () => (tabbed = false));
addEventListener("pagehide", () => {
  clock.pause();
  rememberSession();
});
addEventListener("pageshow", restartSound); // after Back, controls and sound must agree again
on("looped", () => {
  byId("loop-from").value = bars[loopedBars?.[0]]?.label ?? "";
  byId("loop-to").value = bars[loopedBars?.[1]]?.label ?? "";
});

restoreSession();
byId("loop-bars").hidden = !data.barred;
byId("player").hidden = false;
byId("chart").classList.toggle("roman", byId("roman").checked);
emit("edited", 0, duration);
restartSound();
