"""Listing families of graphs, beside nauty on the unmarked DAGs."""

import shutil

from harness import command, row


def main():
    for work, options, target in [
        ("all 351,484 six-variable graphs", ["--variables", 6], 10),
        (
            "all 611,699 identifiable seven-variable graphs",
            ["--variables", 7, "--identifiable"],
            30,
        ),
    ]:
        seconds, _ = command("enumerate", *options)
        row(f"`enumerate`, {work}", f"{seconds:.1f} s", f"{target} s", seconds <= target)

    prefix = "nauty-" if shutil.which("nauty-geng") else ""
    if shutil.which(f"{prefix}geng"):
        ours, _ = command("enumerate", "--variables", 7, "--observed", 7)
        nauty, _ = command("-c", f"{prefix}geng -q 7 | {prefix}directg -aq", program="sh")
        measured = f"{ours:.1f} s; `geng \\| directg -a`, in C, {nauty:.2f} s"
        row("`enumerate`, all 243,668 unmarked seven-variable DAGs", measured, "none", True)


if __name__ == "__main__":
    main()
