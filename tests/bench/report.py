"""Results as tables in Markdown."""


def share(part, whole):
    return f"{part:,} ({part / whole:.2%})" if whole else "0"


def row(*cells):
    print("|", " | ".join(f"{cell:,}" if isinstance(cell, int) else cell for cell in cells), "|", flush=True)


def heading(title, *columns, level=2):
    print(f"\n{'#' * level} {title}\n")
    row(*columns)
    row("---", *["---:"] * (len(columns) - 1))
