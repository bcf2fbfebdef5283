"""ABC, kern and MuseScore files as MusicXML, which is then read and annotated like any other."""
