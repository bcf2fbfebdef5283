"""`python -m benchmarks.speed DATA [TOPIC...]` prints the speed tables."""

from itertools import chain

from benchmarks.timing import HEADER
from benchmarks.topics import command

if __name__ == "__main__":
    command("speed", lambda topic, data, scratch: chain([HEADER], topic.rows(data, scratch)))()
