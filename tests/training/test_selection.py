from reprolib.training.selection import Selection


def followed(*epochs):
    selection = Selection()
    for epoch in epochs:
        selection.add(*epoch)
    return selection


def test_validation_chooses_whatever_the_test_scores():
    selection = followed((70, 90), (80, 78), (75, 85))
    assert (selection.chosen, selection.last, selection.best_test) == (78, 85, 90)


def test_a_tie_keeps_the_first_epoch_and_restarts_the_wait():
    assert followed((80, 78), (70, None), (70, None)).waited == 2
    selection = followed((80, 78), (70, None), (80, 82))
    assert (selection.chosen, selection.waited) == (78, 0)
