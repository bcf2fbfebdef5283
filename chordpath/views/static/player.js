// What is seen, and the controls. The data is written by page.py, and sound.js comes before this.

const UNSURE_BELOW = 0.6;
const CHORD_LOUDNESS = 0.7;
const AUDITION_SECONDS = 1.2;
const TICK_MILLISECONDS = 25;
const TYPICAL_CHORD_PIXELS = 90;
// A seek can land a little short of its aim, which must not show the chord before.
const SLACK_SECONDS = 0.002;

const byId = (id) => document.getElementById(id);
const { duration, mediaType, segments, chords, comparison } = JSON.parse(byId("data").textContent);
const starts = segments.map((segment) => segment.start);
const endOf = (index) => starts[index + 1] ?? duration;
const symbols = [...document.querySelectorAll("#chart .chord")];
const symbolStarts = symbols.map((symbol) => Number(symbol.dataset.start));
const lineStarts = [...document.querySelectorAll("#chart .line")].map((line) =>
  Number(line.querySelector(".chord").dataset.start),
);
const lengths = starts.map((start, index) => endOf(index) - start).sort((a, b) => a - b);
const pixelsPerSecond = Math.min(TYPICAL_CHORD_PIXELS / lengths[lengths.length >> 1], 150);

const sound = decodeBase64(byId("sound").textContent);
const synthesizer = new Synthesizer();
const parts = {
  music: new Part(synthesizer, new Float32Array(mediaType === "notes" ? sound.buffer : 0)),
  chords: new Part(synthesizer, Float32Array.from(segments.flatMap(chordNotes))),
};
let clock; // the audio element, or a Clock in its place
let shownSegment = -1;
let shownSymbol;
let looped = 0;
let ticking;
let tabbed = false; // whether the focus got where it is by keyboard

function chordNotes({ start, chord }, index) {
  return chords[chord].pitches.flatMap((pitch) => [start, endOf(index), pitch, CHORD_LOUDNESS]);
}

/** The index of the last of the sorted times that has been reached, or -1. */
function reached(times, seconds = clock.currentTime) {
  let [low, high] = [0, times.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (times[middle] <= seconds + SLACK_SECONDS) low = middle + 1;
    else high = middle;
  }
  return low - 1;
}

function element(tag, text = "") {
  return Object.assign(document.createElement(tag), { textContent: text });
}

function clockText(seconds) {
  return new Date(1000 * seconds).toISOString().slice(11, 19).replace(/^00:0?|^0/, "");
}

const percent = (share) => `${Math.round(100 * share)}%`;
const isUnsure = ({ confidence }) => confidence !== null && confidence < UNSURE_BELOW;

// Playing

function useClock(chosen) {
  clock = chosen;
  clock.playbackRate = Number(byId("speed").value);
  for (const event of ["play", "pause"]) clock.addEventListener(event, playingChanged);
  // A recording takes a moment to get going, and the synthesizer must start with it.
  for (const event of ["playing", "seeked"]) clock.addEventListener(event, restartSound);
}

function useRecording() {
  const audio = new Audio(URL.createObjectURL(new Blob([sound], { type: mediaType })));
  audio.addEventListener("error", () => {
    byId("problem").textContent = "This browser cannot play the recording, so it plays the chords.";
    byId("problem").hidden = false;
    useChordsAlone();
    playingChanged();
  });
  byId("player").append(audio);
  useClock(audio);
}

function useChordsAlone() {
  byId("music").parentElement.hidden = true;
  byId("chords").checked = true;
  useClock(new Clock());
}

function togglePlaying() {
  if (!clock.paused) return clock.pause();
  if (clock.ended || clock.currentTime >= duration - SLACK_SECONDS) seek(0);
  synthesizer.wake();
  clock.play().catch(() => {}); // a pause may overtake it, and a real failure fires "error"
}

function playingChanged() {
  byId("play").textContent = clock.paused ? "Play" : "Pause";
  clearInterval(ticking);
  // A timer rather than animation frames, which stop while the tab is hidden.
  if (!clock.paused) ticking = setInterval(tick, TICK_MILLISECONDS);
  restartSound();
  if (clock.ended && byId("loop").checked) {
    clock.currentTime = starts[looped];
    togglePlaying();
  }
}

function restartSound() {
  synthesizer.hush();
  Object.values(parts).forEach((part) => part.rewind());
  clock.muted = !byId("music").checked;
  tick();
}

function tick() {
  const limit = byId("loop").checked ? endOf(looped) : duration;
  if (!clock.paused && clock.currentTime >= limit) {
    if (byId("loop").checked) return seek(starts[looped]);
    clock.currentTime = duration;
    return clock.pause();
  }
  for (const [name, part] of Object.entries(parts)) {
    const heard = !clock.paused && !clock.seeking && byId(name).checked;
    if (heard) part.sound(clock.currentTime, clock.playbackRate, limit);
  }
  show();
}

function seek(seconds) {
  const within = Math.min(Math.max(seconds, 0), duration);
  looped = reached(starts, within);
  clock.currentTime = within;
  restartSound();
}

/** A seek that the user asked for, whose result a screen reader should say. */
function jump(seconds) {
  if (seconds === undefined) return;
  seek(seconds);
  const { chord, confidence } = segments[shownSegment];
  const sureness = confidence === null ? "" : `, confidence ${percent(confidence)}`;
  byId("announcement").textContent = `${chords[chord].name} at ${clockText(seconds)}${sureness}`;
}

function step(times, by) {
  jump(times[reached(times) + by] ?? (by < 0 ? 0 : undefined));
}

function nextUnsure() {
  const later = segments.find((segment, index) => index > shownSegment && isUnsure(segment));
  jump((later ?? segments.find(isUnsure))?.start);
}

function audition(chord) {
  synthesizer.wake();
  if (clock.paused) synthesizer.hush();
  for (const pitch of chord.pitches) synthesizer.strike(pitch, 1, 0, AUDITION_SECONDS);
}

// Showing

function block(track, start, end, colour, text) {
  const span = element("span", text);
  span.style.left = `${(100 * start) / duration}%`;
  span.style.width = `${(100 * (end - start)) / duration}%`;
  span.style.background = colour;
  byId(track).append(span);
  return span;
}

function drawTimeline() {
  byId("tracks").style.minWidth = `${duration * pixelsPerSecond}px`;
  segments.forEach(({ start, chord, confidence }, index) => {
    const span = block("found", start, endOf(index), chords[chord].colour, chords[chord].name);
    span.title = chords[chord].name + (confidence === null ? "" : ` ${percent(confidence)}`);
    span.style.setProperty("--confidence", percent(confidence ?? 0));
  });
  if (!comparison) return;
  for (const [start, end, chord] of comparison.reference) {
    block("reference", start, end, chords[chord].colour, chords[chord].name).title = "reference";
  }
  for (const [start, end, verdict] of comparison.verdicts) {
    block("verdicts", start, end, comparison.colours[verdict]).title = verdict;
  }
  byId("legend").append(`Against the reference: ${comparison.summary}`);
  for (const [verdict, colour] of Object.entries(comparison.colours)) {
    byId("legend").appendChild(element("span", verdict)).style.borderColor = colour;
  }
  for (const id of ["verdicts", "reference", "legend"]) byId(id).hidden = false;
}

function show() {
  const now = Math.min(clock.currentTime, duration);
  byId("position").value = now;
  byId("position").ariaValueText = clockText(now);
  byId("time").textContent = `${clockText(now)} / ${clockText(duration)}`;
  const timeline = byId("timeline");
  const left = (now / duration) * (byId("tracks").clientWidth - byId("playhead").clientWidth);
  byId("playhead").style.transform = `translateX(${left}px)`;
  // Turning a page at a time leaves the chords still enough to read and to click.
  const seen = (left - timeline.scrollLeft) / timeline.clientWidth;
  if (seen < 0 || seen > (clock.paused ? 1 : 0.8)) {
    timeline.scrollLeft = left - timeline.clientWidth / 10;
  }
  showSegment(Math.max(reached(starts), 0));
  showSymbol(symbols[reached(symbolStarts)]);
}

function showSegment(index) {
  if (index === shownSegment) return;
  shownSegment = index;
  const { chord, key, numeral, confidence, others } = segments[index];
  byId("name").textContent = chords[chord].name;
  byId("name").style.setProperty("--letters", chords[chord].name.length);
  byId("function").textContent = numeral && key ? `${numeral} in ${key}` : key;
  byId("notes").textContent = chords[chord].notes;
  byId("readings-title").textContent =
    confidence === null ? "From your labels" : `Confidence${others.length ? " and runners-up" : ""}`;
  const readings = byId("readings");
  const hadFocus = readings.contains(document.activeElement);
  readings.replaceChildren(...[[chord, confidence], ...others].map(readingButton));
  if (hadFocus) readings.firstChild.focus({ preventScroll: true });
}

function readingButton([number, share]) {
  const button = element("button");
  button.title = `Hear ${chords[number].name}`;
  button.append(element("b", chords[number].name));
  if (share !== null) {
    const meter = Object.assign(element("meter"), { value: share, ariaHidden: "true" });
    button.append(element("small", percent(share)), meter);
  }
  button.addEventListener("click", () => audition(chords[number]));
  return button;
}

function showSymbol(symbol) {
  if (symbol === shownSymbol) return;
  const following = !shownSymbol || clock.paused || isOnScreen(shownSymbol);
  const hadFocus = byId("chart").contains(document.activeElement);
  // Only the current chord is a tab stop, so that Tab gets past a long chart.
  if (shownSymbol) Object.assign(shownSymbol, { ariaCurrent: null, tabIndex: -1 });
  shownSymbol = symbol;
  if (!symbol) return;
  Object.assign(symbol, { ariaCurrent: "true", tabIndex: 0 });
  if (hadFocus) symbol.focus({ preventScroll: true });
  if (following && (clock.currentTime || scrollY) && !isOnScreen(symbol, symbol.offsetHeight)) scrollChartTo(symbol);
}

function isOnScreen(symbol, marginBelow = 0) {
  const { top, bottom } = symbol.getBoundingClientRect();
  return top >= playerHeight() && bottom + marginBelow <= innerHeight;
}

function playerHeight() {
  const player = byId("player");
  return getComputedStyle(player).position === "sticky" ? player.offsetHeight : 0;
}

function scrollChartTo(symbol) {
  // Where the player scrolls with the page, someone looking at it must not be dragged away.
  if (!playerHeight() && byId("player").getBoundingClientRect().bottom > 0) return;
  scrollBy(0, symbol.closest(".bar").getBoundingClientRect().top - playerHeight() - 16);
}

// Controls

const KEYS = {
  " ": togglePlaying,
  arrowleft: (event) => step(event.shiftKey ? lineStarts : starts, -1),
  arrowright: (event) => step(event.shiftKey ? lineStarts : starts, 1),
  home: () => jump(0),
  u: nextUnsure,
  m: () => byId("music").click(),
  c: () => byId("chords").click(),
  l: () => byId("loop").click(),
};
for (const index of [0, 1, 2, 3]) {
  KEYS[index + 1] = () => byId("readings").children[index]?.click();
}

function onKey(event) {
  const { target } = event;
  const action = KEYS[event.key.toLowerCase()];
  if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
  // Space presses a control that was reached with Tab. After a click, it should still play.
  const pressable = target.matches("#player button, [type=checkbox], summary");
  if (target.matches("select") || (event.key === " " && pressable && tabbed)) return;
  event.preventDefault();
  action(event);
}

addEventListener("keydown", (event) => (event.key === "Tab" ? (tabbed = true) : onKey(event)));
addEventListener("pointerdown", () => (tabbed = false));
byId("play").addEventListener("click", togglePlaying);
byId("previous").addEventListener("click", () => step(starts, -1));
byId("next").addEventListener("click", () => step(starts, 1));
byId("position").addEventListener("input", (event) => seek(Number(event.target.value)));
byId("speed").addEventListener("change", (event) => {
  clock.playbackRate = Number(event.target.value);
  if (!tabbed) event.target.blur(); // or it would keep Space and the arrows
  restartSound();
});
for (const id of ["music", "chords", "loop"]) {
  byId(id).addEventListener("change", () => {
    looped = shownSegment;
    synthesizer.wake();
    restartSound();
  });
}
byId("tracks").addEventListener("click", (event) => {
  const { left, width } = byId("tracks").getBoundingClientRect();
  jump(((event.clientX - left) / width) * duration);
});
symbols.forEach((symbol, index) => {
  symbol.addEventListener("click", () => jump(symbolStarts[index]));
  symbol.classList.toggle("unsure", isUnsure(segments[reached(starts, symbolStarts[index])]));
});

byId("position").max = duration;
if (mediaType.startsWith("audio/")) useRecording();
else if (mediaType) useClock(new Clock());
else useChordsAlone();
drawTimeline();
byId("player").hidden = false;
show();
