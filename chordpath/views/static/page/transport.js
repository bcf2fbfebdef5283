// Playing, seeking and looping.

const CHORD_LOUDNESS = 0.7;
const AUDITION_SECONDS = 1.2;
const TICK_MILLISECONDS = 25;

const sound = decodeBase64(byId("sound").textContent);
const synthesizer = new Synthesizer();
const parts = {
  music: new Part(synthesizer, new Float32Array(data.mediaType === "notes" ? sound.buffer : 0)),
  chords: new Part(synthesizer, new Float32Array()),
};
let clock; // the audio element, or a Clock in its place
let ticking;
let loopedBars = null; // the first and the last index; without them, Loop repeats one chord
let loopedSeconds = 0; // a time inside that chord

const now = () => Math.min(clock.currentTime, duration);
const currentIndex = () => indexAt(segments, now());

function useClock(chosen) {
  clock = chosen;
  for (const event of ["play", "pause"]) clock.addEventListener(event, playingChanged);
  // A recording takes a moment to get going, and the synthesizer must start with it.
  for (const event of ["playing", "seeked"]) clock.addEventListener(event, restartSound);
}

function useRecording() {
  const audio = new Audio(URL.createObjectURL(new Blob([sound], { type: data.mediaType })));
  audio.addEventListener("error", () => {
    warn("This browser cannot play the recording, so it plays the chords.");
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
  if (clock.ended || now() >= duration - SLACK_SECONDS) seek(loopSpan()?.start ?? 0);
  synthesizer.wake();
  clock.play().catch(() => {}); // a pause may overtake it, and a real failure fires "error"
  emit("moved", true);
}

function playingChanged() {
  byId("play").textContent = clock.paused ? "Play" : "Pause";
  clearInterval(ticking);
  // A timer rather than animation frames, which stop while the tab is hidden.
  if (!clock.paused) ticking = setInterval(tick, TICK_MILLISECONDS);
  restartSound();
  if (clock.ended && loopSpan()) togglePlaying();
}

function restartSound() {
  synthesizer.hush();
  Object.values(parts).forEach((part) => part.rewind());
  clock.muted = !byId("music").checked;
  clock.playbackRate = Number(byId("speed").value);
  tick();
}

function tick() {
  const loop = loopSpan();
  const limit = loop?.end ?? duration;
  if (!clock.paused && clock.currentTime >= limit) {
    clock.currentTime = loop?.start ?? duration;
    return loop ? restartSound() : clock.pause();
  }
  for (const [name, part] of Object.entries(parts)) {
    const heard = !clock.paused && !clock.seeking && byId(name).checked;
    if (heard) part.sound(clock.currentTime, clock.playbackRate, limit);
  }
  emit("moved", false);
}

/** A move that the user asked for, which the timeline and the chart must follow. */
function seek(seconds) {
  const bar = indexAt(bars, seconds);
  if (loopedBars && (bar < loopedBars[0] || bar > loopedBars[1])) setLoop(false);
  clock.currentTime = loopedSeconds = Math.min(Math.max(seconds, 0), duration);
  restartSound();
  emit("moved", true);
}

function loopSpan() {
  if (!byId("loop").checked) return null;
  if (!loopedBars) return segments[indexAt(segments, loopedSeconds)];
  return { start: bars[loopedBars[0]].start, end: bars[loopedBars[1]].end };
}

function setLoop(looping, range = null) {
  byId("loop").checked = looping;
  loopedBars = range;
  loopedSeconds = now();
  emit("looped");
}

function loopBars(one, other) {
  setLoop(true, [Math.min(one, other), Math.max(one, other)]);
  const { start, end } = loopSpan();
  if (now() < start || now() >= end) seek(start);
  announce(`Looping from ${clockText(start)} to ${clockText(end)}`);
}

function audition(chord) {
  synthesizer.wake();
  if (clock.paused) synthesizer.hush();
  for (const pitch of pitchesOf(chord)) synthesizer.strike(pitch, 1, 0, AUDITION_SECONDS);
}

on("edited", () => {
  const notesOf = ({ start, end, chord }) =>
    pitchesOf(chord).flatMap((pitch) => [start, end, pitch, CHORD_LOUDNESS]);
  parts.chords.notes = Float32Array.from(segments.flatMap(notesOf));
  parts.chords.rewind();
  if (!clock.paused) queueMicrotask(restartSound); // once the rest has been redrawn
});

if (data.mediaType.startsWith("audio/")) useRecording();
else if (data.mediaType) useClock(new Clock());
else useChordsAlone();
