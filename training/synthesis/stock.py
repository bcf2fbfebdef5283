"""Stock progressions, all with C as their tonic. A bar's chords share it equally."""

# A twelve-bar blues is one line from each of its three groups.
BLUES = (
    (
        "C7 | C7 | C7 | C7",
        "C7 | F7 | C7 | C7",
        "C7 | F7 | C7 | C7",
        "C | C | C | C7",
        "C | F7 | C | C7",
    ),
    ("F7 | F7 | C7 | C7", "F7 | F7 | C7 | C7", "F7 | F#dim7 | C7 | C7", "F7 | F7 | C7 | A7"),
    (
        *("G7 | F7 | C7 | C7", "G7 | F7 | C7 | G7", "G7 | F7 | C7 | G7", "G7 | G7 | C7 | C7"),
        *("G7 | F7 | C7 F7 | C7 G7", "D7 | G7 | C7 | G7", "Dm7 | G7 | C7 | C7"),
        *("G7 | F7 | C7 | Ab7 G7", "Ab7 | G7 | C7 | G7", "G7 | F7 | C7 C7/E F7 F#dim7 | C7/G G7"),
    ),
)
JAZZ_BLUES = (
    (
        "C7 | F7 | C7 | Gm7 C7",
        "C7 | F7 F#dim7 | C7 | C7",
        "C7 | F7 | C7 | Gb7",
        "C7 | F7 | C7 | C7",
    ),
    (
        *("F7 | F#dim7 | C7 | A7", "F7 | F7 | C7 | Em7b5 A7", "F7 | F#dim7 | C7 | Em7 A7"),
        *("F7 | Fm7 Bb7 | C7 | Em7 Ebm7", "F7 | F7 | C7 B7 | Bb7 A7"),
    ),
    (
        *("Dm7 | G7 | C7 A7 | Dm7 G7", "Dm7 | G7 | Em7 A7 | Dm7 G7", "D7 | G7 | C7 Eb7 | D7 Db7"),
        *("Dm7 | G7 | C7 | G7", "Dm7 | G7 | C7 A7 | D7 G7"),
    ),
)
TRIAD_BLUES = (
    ("C | C | C | C", "C | F | C | C", "C | C | C | C7"),
    ("F | F | C | C",),
    ("G | F | C | C", "G | F | C | G", "G7 | G7 | C | C", "G7 | F | C | G7"),
)
MINOR_BLUES = (
    (
        "Cm | Cm | Cm | Cm",
        "Cm7 | Fm7 | Cm7 | Cm7",
        "Cm7 | Cm7 | Cm7 | C7",
        "Cm6 | Dm7b5 G7 | Cm6 | C7",
    ),
    ("Fm | Fm | Cm | Cm", "Fm7 | Fm7 | Cm7 | Cm7"),
    (
        *("Ab7 | G7 | Cm7 | Cm7", "Ab7 | G7 | Cm7 | G7", "Gm7 | Fm7 | Cm7 | Cm7"),
        *("G7 | Fm | Cm | G7", "Dm7b5 | G7 | Cm7 | Dm7b5 G7", "Abmaj7 | G7 | Cm | Cm"),
    ),
)
OTHER_BLUES = (
    "C7 | G7 | F7 | F7 | C7 | G7 | C7 F7 | C7 G7",
    "C7 | C7 | F7 | F7 | C7 | G7 | C7 | G7",
    "C7 | C7 | F7 | F#dim7 | C7 A7 | D7 G7 | C7 F7 | C7 G7",
    "C7 | F7 | C7 | C7 | F7 | F7 | C7 G7 | C7",
    "C7 | C7 | C7 | C7 | C7 | C7 | C7 | C7 | F7 | F7 | C7 | C7 | G7 | F7 | C7 | C7",
    "C7 | C7 | C7 | C7 | F7 | F7 | C7 | C7 | G7 | F7 | G7 | F7 | G7 | F7 | C7 | C7",
    *("C7 | F7", "C7 | C7 | F7 | C7", "C7 | F7 | C7 | G7", "C7#9 | C7#9 | F9 | F9"),
    *("C7 | Eb7 F7", "C7 | C7 | Bb7 | F7"),
)

LOOPS = {
    "major": (
        *(
            "C | Am | F | G",
            "C | Am | Dm | G7",
            "C | G | Am | F",
            "C | F | Am | G",
            "C | F | G | F",
        ),
        *("C | F | G | C", "C | F | C | G", "C | G | F | G", "C | Em | F | G", "C | Dm | F | G"),
        *("C | F", "C | G7 | G7 | C", "C | G | F | F", "C | Am | Em | F", "C | Dm | Em | F"),
        *(
            "C | E7 | F | Fm",
            "C | C7 | F | Fm",
            "C | D | F | C",
            "C | E | Am | F",
            "C | Ab | Bb | C",
        ),
        *("C | Caug | C6 | C7 | F | Fm | C | G7", "C | Cmaj7 | C7 | F", "C | A7 | D7 | G7"),
        *("C | G | Am | Em | F | C | F | G", "C | G/B | Am | C/G | F | C/E | Dm7 | G7"),
        *("C | C/B | Am | Am/G | F | G | C | C", "C | F/C | G/C | C", "C | Dm/C | G7/B | C"),
        *("C | C/E | F | Gsus4 G", "Csus4 C | Fsus2 F | Gsus4 G | C", "C | Csus4 | C | Csus2"),
        *("Cadd9 | G | Am7 | Fsus2", "C | Am7 | F | F/G", "C | F | G7sus4 G7 | C"),
        *("F | G | C | C", "F | G | Em | Am | Dm | G | C | C", "F | C | G | C", "Dm | G | C | Am"),
        *("Am | F | G | C", "Am | Dm | G | C", "C | E7 | A7 | A7 | D7 | G7 | C | C"),
        *("C | F | Bdim | Em | Am | Dm | G | C", "C | C | F | F | C | G7 | C | C"),
    ),
    "minor": (
        *("Cm | Bb | Ab | G", "Cm | Bb | Ab | G7", "Cm | Bb | Ab | Bb", "Cm | Ab | Eb | Bb"),
        *("Cm | Ab | Bb | Cm", "Cm | Fm | Gm | Cm", "Cm | Fm | G7 | Cm", "Cm | Fm", "Cm | Ab"),
        *("Cm | Eb | Bb | Fm", "Cm | Eb | Ab | G", "Cm | Gm | Ab | Bb", "Cm | Fm | Ab | G"),
        *("Cm | Eb | Bb | Ab", "Cm | Fm | Bb | Cm", "Cm | Ab | Fm | G", "Cm | G7 | G7 | Cm"),
        *("Cm | Bb | Fm | Cm", "Cm | Bb | Gm | Ab", "Ab | Bb | Cm | Cm", "Fm | Gm | Cm | Cm"),
        *("Cm | G | Cm | Bb | Eb | Bb | Cm G | Cm", "Cm | Fm | Bb | Eb | Ab | Ddim | G | Cm"),
        *("Cm | Cm(maj7) | Cm7 | Cm6", "Cm | Cm/B | Cm/Bb | Am7b5 | Ab | G7 | Cm | Cm"),
        *("Cm | Eb | F | Ab | Cm | G | Cm | G", "Cm | Cm/Bb | Abmaj7 | Gsus4 G"),
        *("Cm | Fm/C | G7/B | Cm", "Cm | Db/F | G7 | Cm", "Cm7 | Fm7 | Gm7 | Cm7"),
    ),
    "dorian": (
        *("Cm | F", "Cm7 | F7", "Cm7 F7", "Cm7 | Dm7", "Cm7 | Cm7 | F9 | F9", "Cm | Bb | F | Cm"),
        *("Cm | Eb | F | Cm", "Cm | Eb | Bb | F", "Cm | Dm | Eb | Dm", "Cm | Gm | Bb | F"),
        *("Cm7 | Dm7 | Ebmaj7 | Dm7", "Cm | F/C", "Cm7 | Cm6", "Cm | Bb | F | F", "Cm | Eb F"),
    ),
    "mixolydian": (
        *("C | Bb", "C | Bb | F | C", "C | Bb | F | F", "C | Bb F", "C | Gm", "C7 | Gm7"),
        *("C | F | Bb | F", "C | Gm | F | C", "C | Gm | Bb | F", "C | Bb/C", "C7 | Bbmaj7"),
        *("C | C | Bb | C", "C | Dm | Bb | C", "C7sus4 | C7", "C | Am | Bb | C", "Bb | F | C | C"),
    ),
    "lydian": (
        *("C | D", "C | D/C", "Cmaj7 | D/C", "Cmaj7 | D7", "C | D | Bm | C", "Cmaj7 | Bm7"),
        *("C | D | Em | D", "C | C | D | C", "C:maj7(#11) | D", "C | Em | D | C"),
    ),
    "phrygian": (
        *("Cm | Db", "Cm | Db | Eb | Db", "Cm | Bbm", "Cm7 | Dbmaj7", "Cm | Db | Bbm | Cm"),
        *("Cm | Db/C", "Cm | Cm | Db | Cm", "Cm | Ab | Db | Cm", "Cm | Fm | Db | Cm"),
    ),
}

# Each scale's other chords, for loops made up on the spot. The first two mark the scale.
NEIGHBOURS = {
    "major": "G F F G Am Am Dm Em G7 Dm7 Am7 Fmaj7 C/E G/B",
    "minor": "Ab Fm Ab Bb Bb Eb Gm G G7 Fm7 Abmaj7",
    "dorian": "F Dm F F7 Bb Eb Gm Gm7 Dm7",
    "mixolydian": "Bb Gm Bb F F Dm Gm7 Am",
    "lydian": "D Bm D D7 Em G Am",
    "phrygian": "Db Bbm Db Eb Fm Ab Dbmaj7",
}

JAZZ_PHRASES = {
    "major": (
        *("Dm7 | G7 | Cmaj7 | Cmaj7", "Dm7 | G7 | Cmaj7 | A7", "Cmaj7 | Am7 | Dm7 | G7"),
        *("Dm7 | Db7 | Cmaj7 | C6", "Fm7 | Bb7 | Cmaj7 | Cmaj7", "Em7 A7 | Dm7 G7 | C6 | C6"),
        *("Cmaj7 | C#dim7 | Dm7 | G7", "Em7 | Ebdim7 | Dm7 G7 | Cmaj7", "Cmaj7 | D7 | Dm7 G7 | C6"),
        *("Cmaj7 Eb7 | Abmaj7 Db7", "Cmaj7 | Gm7 C7 | Fmaj7 | Fm6 | Em7 | A7 | Dm7 G7 | C6"),
        "C6 A7 | Dm7 G7 | Em7 A7 | Dm7 G7 | C7 C7/E | F6 F#dim7 | C/G G7 | C6",
        "C6 Am7 | Dm7 G7 | C6 Am7 | Dm7 G7 | Gm7 C7 | F7 Bb7 | Dm7 G7 | C6",
        "E7 | E7 | A7 | A7 | D7 | D7 | G7 | G7 | C6 Am7 | Dm7 G7 | C6 | C6",
        "Cmaj7 | Bm7b5 E7 | Am7 D7 | Gm7 C7 | Fmaj7 | Fm7 Bb7 | Dm7 G7 | Cmaj7",
        "F#m7b5 | Fm6 | Em7 | Ebdim7 | Dm7 | G7 | Cmaj7 | Cmaj7",
        "Cmaj7 | Cmaj7 | Ebm7 | Ab7 | Dm7 | G7 | Cmaj7 | Dm7 G7",
    ),
    "minor": (
        *("Dm7b5 | G7 | Cm7 | Cm7", "Dm7b5 | G7b9 | Cm6 | Cm6", "Cm7 | Am7b5 | Dm7b5 | G7"),
        *("Cm7 | Fm7 | Dm7b5 G7 | Cm7", "Cm6 | Ab7 G7", "Dm7b5 | Db7 | Cm(maj7) | Cm6"),
        "Fm7 | Bb7 | Ebmaj7 | Abmaj7 | Dm7b5 | G7 | Cm7 | Cm7",
        "Cm7 | Gm7b5 C7 | Fm7 | Fm7 | Ab7 | G7 | Cm6 | Dm7b5 G7",
        "Cm Cm(maj7) | Cm7 Cm6 | Fm7 | Dm7b5 G7",
    ),
}
