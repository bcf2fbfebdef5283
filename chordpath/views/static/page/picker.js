// The dialog that makes any chord from a root, a quality and a bass, named as the chart is.

const picker = byId("picker");
let pickedAt = 0; // seconds, since the music may play on

const pickedSegment = () => segments[indexAt(segments, pickedAt)];

/** Menus hold semitones at the music's pitch, so the result needs no transposing. */
function pickedChord(root = byId("root").value, bass = byId("bass").value) {
  if (root === "") return null;
  return chordIn(pickedSegment().key, Number(root), byId("quality").value, Number(bass));
}

function openPicker() {
  pickedAt = now();
  const { chord, key } = pickedSegment();
  const [root, quality, bass] = chord ?? chordIn(key, keys[key].tonic, "maj", 0);
  byId("root").value = pitchClass(root);
  byId("quality").value = quality;
  byId("bass").value = pitchClass(bass);
  labelPicker();
  picker.showModal();
}

function labelPicker() {
  const { key } = pickedSegment();
  const chord = pickedChord();
  for (const option of byId("root").options) {
    if (!option.value) continue;
    option.text = notes[written({ chord: pickedChord(option.value), key })[0]].name;
  }
  for (const option of chord ? byId("bass").options : []) {
    const name = bassName(written({ chord: pickedChord(undefined, option.value), key }));
    option.text = option.index ? name : `${name} (the root)`;
  }
  byId("quality").disabled = byId("bass").disabled = !chord;
  byId("picked").textContent = shownName({ chord, key });
}

for (let semitone = 0; semitone < 12; semitone++) {
  for (const id of ["root", "bass"]) byId(id).add(new Option("", semitone));
}
byId("root").add(new Option("no chord", ""));
for (const quality of data.tables.menu) {
  byId("quality").add(new Option(qualities[quality].suffix || "major", quality));
}
picker.addEventListener("change", () => {
  labelPicker();
  audition(pickedChord());
});
byId("hear-picked").addEventListener("click", () => audition(pickedChord()));
byId("use-picked").addEventListener("click", () => {
  picker.close();
  chooseAndHear(indexAt(segments, pickedAt), pickedChord());
});
