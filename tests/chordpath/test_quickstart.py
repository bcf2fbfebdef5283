import subprocess
import sys
from pathlib import Path

from chordpath import Chord

QUICKSTART = Path(__file__).parents[2] / "examples" / "quickstart.py"


def test_quickstart_names_the_chords_of_both_files_from_any_folder(tmp_path):
    run = subprocess.run([sys.executable, QUICKSTART], cwd=tmp_path, capture_output=True, text=True)
    assert (run.returncode, run.stderr) == (0, "")
    recording, midi = (report.splitlines() for report in run.stdout.strip().split("\n\n"))
    assert recording[0].startswith("song.ogg: ")
    assert midi[0] == "song.mid: Eb major"
    for lines in (recording, midi):
        chords = {round(float(line.split()[0])): line.split()[2] for line in lines[1:]}
        assert [str(Chord.parse(chords[second]).root) for second in (5, 10, 20)] == [
            "C",
            "Ab",
            "Ab",
        ]
