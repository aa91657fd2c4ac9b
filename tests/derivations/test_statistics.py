import pytest

from tests.sheets.cases import filled

TABLE = "| | Case | Control |\n|-|-|-|\n| Exposed | 45 | 25 |\n| Unexposed | 55 | 105 |\n\n"
POINTS = "| $x$ | 2 | 3 | 5 | 7 | 9 |\n|-|-|-|-|-|-|\n| $y$ | 4 | 6 | 7 | 11 | 14 |\n\n"
DATA = "The data are 3, 7, 4, 9, 6 and 7.\n\n"


@pytest.mark.parametrize(
    ("text", "answer"),
    [
        (DATA + r"The mean is $\bar x = ?$", "6"),
        (DATA + r"The sample variance is $s^2 = ?$", "4.8"),
        (DATA + r"So $\text{median} = ?$", "6.5"),
        (r"The critical value is $t_{0.025, 17} = ?$", "2.110"),
        (r"With the area in the upper tail, $\chi^2_{0.05, 4} = ?$", "9.488"),
        (r"With $V \sim F_{9, 11}$, $P(V > 2) = ?$", "0.1386"),
        (TABLE + r"So $\text{OR} = ?$", "3.436"),
        (TABLE + r"So $RR = ?$", "1.870"),
        (POINTS + "The slope is $b_1 = ?$", "1.390"),
        (
            r"We test $H_0: \mu = 10$, with $n = 25$, $\bar x = 9.4$ and $s = 1.5$. The statistic is $t = ?$",
            "-2",
        ),
    ],
)
def test_a_number_is_worked_out_and_its_steps_are_confirmed(text, answer):
    sheet = filled(text)
    assert sheet.holes[0].result == answer
    assert [result.claim for result in sheet.results if result.fails(strict=True)] == []


@pytest.mark.parametrize(
    "text",
    [
        r"The critical value is $\chi^2_{0.05, 4} = ?$",
        "The data are 1, 2, 4, 8, 16 and 32. The lower quartile is $Q_1 = ?$",
        "## Exercise 1\n\n" + DATA + "## Exercise 2\n\n" + r"The mean is $\bar x = ?$",
        DATA + "We remove the largest.\n\n" + r"The mean is $\bar x = ?$",
    ],
)
def test_a_hole_stays_open_where_the_text_does_not_fix_it(text):
    assert not filled(text).holes[0].steps
