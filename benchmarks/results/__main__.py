"""`make results`: renew the docs' tables, and list the comparisons to run again."""

import json

from benchmarks.results.defaults import command, reasons_to_rerun
from benchmarks.results.tables import PAGES, ROOT, filled


def main() -> None:
    for page in PAGES:
        page.write_text(filled(page.read_text("utf-8")), "utf-8")
    files = sorted(ROOT.glob("results/tasks/*/*.json"))
    stale = 0
    for file in files:
        summary = json.loads(file.read_bytes())
        name = file.relative_to(ROOT)
        if reasons := list(reasons_to_rerun(summary)):
            print(name, *reasons, f"{command(summary)} > {name}", sep="\n  ")
            stale += 1
    print(f"{stale} of {len(files)} comparisons need to be run again")


if __name__ == "__main__":
    main()
