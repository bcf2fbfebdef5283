// Look-ups in the tables that chord_tables.py makes. No musical decision is taken here.
//
// A chord is [root, quality, bass], or null for no chord. The root is a place on the line of
// fifths, and the bass is so many places from it. Chords are held at the pitch of the music.

const { notes, degrees, slashes, qualities, keys, scales } = data.tables;

const pitchClass = (place) => notes[place].pitchClass;
const sameChord = (one, other) => String(one) === String(other);

const transposition = () => Number(byId("transpose").value);

function capo() {
  const { value } = byId("capo");
  return value === "auto" ? data.easiestCapos[inOctave(transposition())] : Number(value);
}

/** The name of a key after a move, by default to the shapes above the capo. */
const movedKey = (key, shift = transposition() - capo()) => keys[key].moved[inOctave(shift)];

/** The chord on a root in semitones above C, with a bass in semitones above that. */
function chordIn(key, root, quality, bass) {
  const place = keys[key].roots[qualities[quality].spelling][root];
  const own = qualities[quality].notes.find((interval) => pitchClass(interval) === bass);
  return [place, quality, own ?? keys[key].foreignBasses[place][bass]];
}

/** What to write for a chord that sounds in `key`. One that was `given` stays as it was typed. */
function written({ chord, key, given }, shift = transposition() - capo()) {
  if (!chord || (given && !inOctave(shift))) return chord;
  const moved = movedKey(key, shift);
  const pitch = inOctave(pitchClass(chord[0]) + shift);
  const [root, quality, bass] = chordIn(moved, pitch, chord[1], pitchClass(chord[2]));
  const respelled = keys[moved].ownBasses[qualities[quality].spelling][root]?.[bass];
  return [root, quality, respelled ?? bass];
}

function bassName([root, quality, bass]) {
  if (!qualities[quality].notes.includes(bass)) return notes[root + bass].asForeignBass;
  return slashes[bass][root] ?? notes[root + bass].name;
}

function nameOf(chord) {
  if (!chord) return "N.C.";
  const [root, quality, bass] = chord;
  return notes[root].name + qualities[quality].suffix + (bass ? `/${bassName(chord)}` : "");
}

function harteLabel(chord) {
  if (!chord) return "N";
  const [root, quality, bass] = chord;
  return `${notes[root].ascii}:${quality}${bass ? `/${degrees[bass]}` : ""}`;
}

const placesOf = (chord) => (chord ? qualities[chord[1]].notes.map((note) => chord[0] + note) : []);

function colourOf(chord) {
  return chord ? qualities[chord[1]].colours[pitchClass(chord[0])] : data.tables.noChordColour;
}

/** MIDI pitches, the bass first. */
function pitchesOf(chord) {
  if (!chord) return [];
  const voiced = (place) => data.tables.voicing[pitchClass(place)]; // as a bass, and above one
  return [voiced(chord[0] + chord[2])[0], ...placesOf(chord).map((place) => voiced(place)[1])];
}

/** The numeral of a chord by itself. The analysis also weighs the chord that follows. */
function numeralOf(chord, key) {
  if (!chord || !key) return "";
  const [root, quality, bass] = chord;
  const { tonic, scale } = keys[key];
  const step = (place) => inOctave(pitchClass(place) - tonic);
  const numeral = (over) => scales[scale].numerals[quality][over]?.split(" ")[step(root)];
  return numeral(pitchClass(bass)) ?? `${numeral(0)}/${scales[scale].degrees[step(root + bass)]}`;
}

const shownName = (segment) => nameOf(written(segment));
