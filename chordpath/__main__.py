"""`python -m chordpath`."""

from chordpath.cli import main

if __name__ == "__main__":
    main()
