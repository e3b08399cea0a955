import pandas as pd

from reprolib.book.standings import mean_ranks, side_by_side

RUNS = pd.DataFrame(
    [
        ("d", 0, "A", 70, 90),
        ("d", 0, "A", 80, 78),
        ("d", 0, "B", 60, 79),
        ("d", 1, "A", 75, 85),
        ("d", 1, "A", 75, 99),
        ("d", 1, "B", 60, 85),
        ("d", 1, "partial", 60, 100),
    ],
    columns=["dataset", "seed", "method", "validation", "accuracy"],
)


def test_validation_chooses_the_setting_on_each_split():
    assert side_by_side(RUNS)["A"].tolist() == [78, 85]


def test_ranks_share_ties_and_leave_out_a_method_that_did_not_run_everywhere():
    assert mean_ranks(side_by_side(RUNS)).loc["d"].to_dict() == {"A": 1.75, "B": 1.25}
