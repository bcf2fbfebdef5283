// A small synthesizer, the notes that it plays, and a clock for a page with no recording.

const AHEAD_SECONDS = 0.25; // how far ahead of the clock notes are handed to the browser
const MOST_VOICES = 64;
const HARMONICS = [0, 1, 0.45, 0.22, 0.12, 0.06, 0.03];
const VOICE_GAIN = 0.16;

/** As much of an audio element as the player uses, for a page with no recording. */
class Clock extends EventTarget {
  paused = true;
  #rate = 1;
  #position = 0;
  #since = 0;

  get currentTime() {
    const elapsed = this.paused ? 0 : (performance.now() - this.#since) / 1000;
    return this.#position + elapsed * this.#rate;
  }

  set currentTime(seconds) {
    this.#position = seconds;
    this.#since = performance.now();
  }

  get playbackRate() {
    return this.#rate;
  }

  set playbackRate(rate) {
    this.currentTime = this.currentTime;
    this.#rate = rate;
  }

  async play() {
    this.#setPaused(false);
  }

  pause() {
    this.#setPaused(true);
  }

  #setPaused(paused) {
    this.currentTime = this.currentTime;
    this.paused = paused;
    this.dispatchEvent(new Event(paused ? "pause" : "play"));
  }
}

class Synthesizer {
  #context;
  #output;
  #wave;
  #voices = new Set();

  /** Browsers allow sound only after a click or a key, so this waits for one. */
  wake() {
    if (!this.#context) {
      const context = (this.#context = new AudioContext());
      this.#output = new DynamicsCompressorNode(context, { threshold: -12, ratio: 8 });
      this.#output.connect(context.destination);
      this.#wave = new PeriodicWave(context, { imag: HARMONICS });
    }
    this.#context.resume();
  }

  strike(pitch, loudness, delay, seconds) {
    if (!this.#context || this.#voices.size >= MOST_VOICES) return;
    const start = this.#context.currentTime + delay;
    const frequency = 440 * 2 ** ((pitch - 69) / 12);
    const tone = new OscillatorNode(this.#context, { periodicWave: this.#wave, frequency });
    const envelope = new GainNode(this.#context, { gain: 0 });
    const peak = VOICE_GAIN * loudness;
    const end = start + Math.max(seconds, 0.05);
    envelope.gain.setTargetAtTime(peak, start, 0.004);
    envelope.gain.setTargetAtTime(peak / 4, start + 0.02, 0.5);
    envelope.gain.setTargetAtTime(0, end, 0.03);
    tone.connect(envelope).connect(this.#output);
    tone.start(start);
    tone.stop(end + 0.2);
    tone.onended = () => this.#voices.delete(envelope);
    this.#voices.add(envelope);
  }

  hush() {
    for (const envelope of this.#voices) {
      envelope.gain.cancelScheduledValues(this.#context.currentTime);
      envelope.gain.setTargetAtTime(0, this.#context.currentTime, 0.01);
      setTimeout(() => envelope.disconnect(), 100);
    }
    this.#voices.clear();
  }
}

/** Notes in order of start, four numbers each: start, end, MIDI pitch and loudness. */
class Part {
  #next = 0;

  constructor(synthesizer, notes) {
    this.synthesizer = synthesizer;
    this.notes = notes;
  }

  /** After a jump, the next `sound` takes up whatever notes are held at the new time. */
  rewind() {
    this.#next = 0;
  }

  sound(now, rate, limit) {
    const until = Math.min(now + AHEAD_SECONDS * rate, limit);
    for (; this.notes[this.#next] < until; this.#next += 4) {
      if (this.notes[this.#next + 1] <= now + 0.01) continue;
      const [start, end, pitch, loudness] = this.notes.subarray(this.#next, this.#next + 4);
      const from = Math.max(start, now);
      this.synthesizer.strike(pitch, loudness, (from - now) / rate, (end - from) / rate);
    }
  }
}
