import pytest

import phraseme
from phraseme.evaluation.bootstrap import mean_estimate
from phraseme.evaluation.classification import Confusion, auc, calibration_error
from phraseme.evaluation.identification import token_counts


def counts(frame, measure, subset="all"):
    return frame.filter(measure=measure, subset=subset).select("right", "predicted", "found", "gold").row(0)


def test_dimsum_counts_are_the_official_scorers(data):
    frame = phraseme.evaluate(data / "dimsum/dimsum16.test", data / "scorer-checks/dimsum16.test.perturbed.gz")
    assert counts(frame, "link") == (859, 1424, 859, 1115)
    row = frame.row(0, named=True)
    assert row["f1_low"] < row["f1"] == pytest.approx(0.6766, abs=1e-4)
    assert row["f1"] < row["f1_high"]


def test_parseme_counts_are_the_official_scorers(data):
    gold, predicted = data / "parseme-ga/test.cupt.gz", data / "scorer-checks/ga-test.perturbed.cupt.gz"
    frame = phraseme.evaluate(gold, predicted, train=data / "parseme-ga/train.cupt.gz", samples=20)
    assert counts(frame, "mwe") == (262, 430, 262, 436)
    assert counts(frame, "token") == (774, 1039, 774, 1012)
    assert counts(frame, "mwe", "discontinuous") == (144, 310, 144, 242)
    seen, unseen = counts(frame, "mwe", "seen")[3], counts(frame, "mwe", "unseen")[3]
    assert 0 < seen == 436 - unseen < 436


def test_tokens_are_paired_at_best_not_greedily():
    assert token_counts([(1, 2, 3, 4, 5), (1, 2)], [(1, 2, 3), (4, 5)]).right == 4


def test_files_that_differ_name_the_first_such_sentence(cli, write):
    def dimsum(*words):
        return "".join(f"1\t{word}\t\t\tO\t0\t\t\ts\n\n" for word in words)

    gold = write("gold", dimsum("a", "b", "c"))
    assert "line 3: sentence 2 differs: word 1 is 'x'" in cli.error("evaluate", gold, write("x", dimsum("a", "x", "y")))
    assert "sentence 3 ('c') is past the end" in cli.error("evaluate", gold, write("x", dimsum("a", "b")))


def test_a_constant_scorer():
    labels = [1] * 7 + [0] * 3
    confusion = Confusion.of(labels, [0.6 > 0.5] * 10)
    assert (confusion.accuracy, round(confusion.f1, 2), confusion.flipped.f1) == (0.7, 0.82, 0)
    assert auc(labels, [0.6] * 10) == 0.5
    assert calibration_error(labels, [0.6] * 10) == pytest.approx(0.1)


def test_resampling_groups_widens_the_interval():
    values = [0] * 50 + [1] * 50
    by_row, by_group = mean_estimate(values, range(100)), mean_estimate(values, [n // 25 for n in range(100)])
    assert by_row == pytest.approx((0.5, 0.4, 0.6), abs=0.02)
    assert by_group.low < 0.2
