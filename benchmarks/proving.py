"""Checking the claims on whole families. It takes about ten minutes."""

from harness import command, row


def main():
    seconds, _ = command("prove", "--variables", 5)
    row("`prove`, every claim, up to five variables", f"{seconds:.1f} s", "20 s", seconds <= 20)

    work = ("prove", "theorem-3", "--variables", 6, "--identifiable")
    one, two = (min(command(*work, "--jobs", jobs)[0] for _ in range(2)) for jobs in (1, 2))
    row(
        f"`prove`, two workers against one, on {one:.0f} s",
        f"{one / two:.2f}×",
        "1.8×",
        one >= 1.8 * two,
    )

    one, _ = command("prove", "--variables", 6, "--jobs", 1)
    seconds, megabytes = command("prove", "--variables", 6, "--jobs", 2)
    gain = one / seconds
    row(f"`prove`, two workers against one, on {one:.0f} s", f"{gain:.2f}×", "1.8×", gain >= 1.8)
    row(
        "`prove`, every claim, up to six variables",
        f"{seconds / 60:.1f} min, {megabytes:.0f} MB in the largest of three processes",
        "10 min, 1 GB",
        seconds <= 600 and 3 * megabytes <= 1024,
    )

    seconds, _ = command("prove", "theorem-3", "--variables", 7, "--identifiable")
    row(
        "`prove theorem-3`, identifiable seven-variable graphs, by recovery and by definition (6)",
        f"{seconds / 60:.1f} min",
        "30 min",
        seconds <= 1800,
    )


if __name__ == "__main__":
    main()
