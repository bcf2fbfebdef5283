from training.data.billboard import hit_progression


def test_bars_repeats_holds_and_tonics_are_read(tmp_path):
    path = tmp_path / "song.salami"
    path.write_text(
        "# metre: 4/4\n# tonic: G\n0.0\tsilence\n"
        "1.0\tA, verse, | G:maj . . F:maj | C:maj | x2, (voice\n"
        "# tonic: A\n9.0\t| (2/4) D:7 | A:min7 |\n12.0\tend\n"
    )
    song = hit_progression(path)
    assert [chord.name for chord in song.chords] == ["G", "F", "C", "G", "F", "C", "D7", "Am7"]
    assert song.edges.tolist() == [0, 3, 4, 8, 11, 12, 16, 18, 22]
    assert song.bars.numerators.tolist() == [4, 4, 4, 4, 2, 4]
    assert [song.keys[0].scale, song.keys[-1].scale] == ["mixolydian", "dorian"]
