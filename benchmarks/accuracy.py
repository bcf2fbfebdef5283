"""`python -m benchmarks.accuracy DATA [TOPIC...]` prints the accuracy tables."""

from benchmarks.topics import command

if __name__ == "__main__":
    command("accuracy", lambda topic, data, scratch: topic.report(data, scratch))()
