import argparse
import sys

from tests.bench.corpus import CODE
from tests.bench.downloads import CommandError
from tests.bench.staleness import formatters, mutations, replay

PARTS = {"replay": replay, "formatters": formatters, "mutations": mutations}


def main():
    parser = argparse.ArgumentParser(
        prog="python -m tests.bench.staleness", description="Exits 1 when a target is missed."
    )
    parser.add_argument("--part", action="append", choices=PARTS, help="run only this part; may be repeated")
    parser.add_argument("--language", action="append", choices=CODE, help="only this language; may be repeated")
    parser.add_argument("--verbose", action="store_true", help="list every wrong verdict on stderr")
    options = parser.parse_args()

    def note(*words):
        if options.verbose:
            print(*words, file=sys.stderr)

    try:
        failures = [line for part in options.part or PARTS for line in PARTS[part].run(options.language or CODE, note)]
    except CommandError as error:
        sys.exit(str(error))
    sys.exit("\n".join(f"Target missed: {line}" for line in failures) or 0)


if __name__ == "__main__":
    main()
