from pathlib import Path


def case_matplotlib():
    from matplotlib.figure import Figure

    Figure(figsize=(1, 1)).savefig("notes.txt", format="png")
    assert b"PNG" in Path("notes.txt").read_bytes()
