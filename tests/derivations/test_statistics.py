import pytest

from tests.sheets.cases import filled

TABLE = "| | Case | Control |\n|-|-|-|\n| Exposed | 45 | 25 |\n| Unexposed | 55 | 105 |\n\n"
POINTS = "| $x$ | 2 | 3 | 5 | 7 | 9 |\n|-|-|-|-|-|-|\n| $y$ | 4 | 6 | 7 | 11 | 14 |\n\n"
GROUPS = r"We have $n_1 = 5$, $\bar x_1 = 12$, $s_1 = 2$, $n_2 = 9$, $\bar x_2 = 9$ and $s_2 = 4$. "
DENSITY = "Let $X$ have the density $f(x) = 2x$, $0 < x < 1$. "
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
        (GROUPS + r"Test $H_0: \mu_1 - \mu_2 = 2$, with equal variances. The statistic is $t = ?$", "0.5175"),
        (GROUPS + "We do not assume equal variances. The statistic is $t = ?$", "1.869"),
        (GROUPS + "The pooled standard deviation is $s_p = ?$", "3.464"),
        (r"A sample of 25 has mean 352 and SD 5. We test $H_0: \mu = 355$. The statistic is $t = ?$", "-3"),
        ("A test has sensitivity 0.95 and specificity 0.90. The prevalence is 2%. So $PPV = ?$", "0.1624"),
        (POINTS + "The slope is $b_1 = ?$", "1.390"),
        (POINTS + r"The fitted line is $\hat y = ?$", "1.171 + 1.390x"),
        (r"The upper 5% point is $\chi^2_{0.05, 4} = ?$", "9.488"),
        (r"Let $X \sim N(60, 5^2)$. A sample has size $n = 4$. So $P(\bar X < 55) = ?$", "0.02275"),
        (DENSITY + "So $P(X > 0.5) = ?$", "0.75"),
        (r"Let $X_1, \dots, X_n$ be iid $U(0, a)$. So $E[X_{(n)}] = ?$", r"\frac{n a}{n + 1}"),
        (r"Let $p = N(0, 1)$ and $q = N(\mu, 1)$. So $\mathrm{KL}(p \| q) = ?$", r"\frac{\mu^2}{2}"),
        (
            r"With prior $p \sim \text{Beta}(2, 2)$ we see 7 heads in 12 tosses. So $\hat p_{MAP} = ?$",
            "0.5714",
        ),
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
        r"We tried widths 64, 128, 256. The mean error is $\bar x = ?$",
        DENSITY.replace("2x", "3x") + "So $E(X) = ?$",
        DENSITY + "So $P(X > -1) = ?$",
        r"We see 7 heads in 10 tosses. The Bayes estimate is $\hat p = ?$",
        DATA + r"The trimmed mean is $\bar x = ?$",
        DATA + r"In seconds, the mean is $\bar x = ?$",
        DATA + r"The sizes 38, 39, 40 were sold 1, 2 and 7 times. The mean size is $\bar x = ?$",
        r"Let $X_i \sim N(0, \tau)$, where $\tau$ is the precision. The MLE is $\hat\tau = ?$",
        "## Exercise 1\n\nSolve $2x + 1 = 7$.\n\n## Exercise 2\n\nThen $x = ?$",
        DATA + "We remove the largest.\n\n" + r"The mean is $\bar x = ?$",
    ],
)
def test_a_hole_stays_open_where_the_text_does_not_fix_it(text):
    assert not filled(text).holes[0].steps
