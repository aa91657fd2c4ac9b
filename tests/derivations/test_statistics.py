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
        (
            r"Let $p \sim \text{Beta}(2, 2)$. We see 4 heads in 6 tosses. "
            r"So $p \mid y \sim \text{Beta}(6, 4)$. Then $E[p \mid y] = ?$",
            "0.6",
        ),
        (
            r"The likelihood is $L(p, q, r) = p^a q^b r^c$ with $p + q + r = 1$. The MLE is $\hat q = ?$",
            r"\frac{b}{a + b + c}",
        ),
        (
            r"Let $X$ have the density $f(x; a) = a e^{-a x}$ for $x > 0$. "
            r"So $E[(\frac{\partial}{\partial a} \log f(X; a))^2] = ?$",
            r"\frac{1}{a^2}",
        ),
        (POINTS + r"The fitted line is $\hat y = ?$", "1.171 + 1.390x"),
        (r"The upper 5% point is $\chi^2_{0.05, 4} = ?$", "9.488"),
        (r"Let $X \sim N(60, 5^2)$. A sample has size $n = 4$. So $P(\bar X < 55) = ?$", "0.02275"),
        (DENSITY + "So $P(X > 0.5) = ?$", "0.75"),
        (r"The scores 0, 1, 2 have frequencies 5, 3, 2. The mean is $\bar x = ?$", "0.7"),
        (r"Our table lists two-tailed critical values. So $t_{0.05, 20} = ?$", "2.086"),
        (r"With $n = 16$ and $s = 2$, the margin of error is $t_{0.05, n-1} s / \sqrt{n} = ?$", "0.8765"),
        (
            r"The prior is $p \sim \text{Beta}(3, 1)$. We see 2 heads in 6 tosses. "
            r"The posterior mean is $E[p] = ?$",
            "0.5",
        ),
        (
            r"Let $p \sim \text{Beta}(2, 2)$ and $Y \mid p \sim \text{Bin}(8, p)$. We observe $Y = 6$. "
            r"The MAP estimate is $\hat p = ?$",
            "0.7",
        ),
        (
            r"Let $x_1, \dots, x_n$ be a random sample from $\text{Beta}(a, 1)$. The MLE is $\hat a = ?$",
            r"-\frac{n}{\sum_{i=1}^n \ln x_i}",
        ),
        (
            r"Let $X_1, \dots, X_n$ be i.i.d. $N(\mu, \sigma^2)$ and "
            r"$\hat\sigma^2 = \frac1n \sum_{i=1}^n (X_i - \bar X)^2$. So $\text{Bias}(\hat\sigma^2) = ?$",
            r"-\frac{\sigma^2}{n}",
        ),
        (r"Let $t > 0$ and $g(t) = \sqrt{t}$. So $g'(t)^2 t = ?$", "0.25"),
        (
            r"We have $P(A) = 0.6$, $P(B) = 0.3$, $P(C) = 0.1$, $P(D|A) = 0.1$, $P(D|B) = 0.2$ and "
            r"$P(D|C) = 0.4$. So $P(A|D) = ?$",
            "0.375",
        ),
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
        r"Let $X_1, \dots, X_n$ be i.i.d. $N(\mu, 1)$. So $\text{Bias}(1/\bar X) = ?$",
        r"Let $X_i \sim \text{Poisson}(a)$. Under $H_0: a = 2$, the MLE is $\hat a = ?$",
        r"Let $X_1, \dots, X_n$ be i.i.d. exponential with rate $a$, and $\hat a = 1 / \bar X$. "
        r"So $\text{Bias}(\hat a) = ?$",
        "The data are 1, 2, 4, 8, 16 and 32. The lower quartile is $Q_1 = ?$",
        "## Exercise 1\n\n" + DATA + "## Exercise 2\n\n" + r"The mean is $\bar x = ?$",
        r"We tried widths 64, 128, 256. The mean error is $\bar x = ?$",
        DENSITY.replace("2x", "3x") + "So $E(X) = ?$",
        DENSITY + "So $P(X > -1) = ?$",
        r"We see 7 heads in 10 tosses. The Bayes estimate is $\hat p = ?$",
        DATA + r"The scale was faulty. The mean is $\bar x = ?$",
        r"Let $X_i \sim N(\mu, 1)$, where the mean cannot be negative. The MLE is $\hat\mu = ?$",
        r"Under $H_0$, $X \sim \text{Bin}(10, 0.5)$. The power is $P(X \ge 9) = ?$",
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


def test_listed_shares_are_estimated_together():
    text = r"Maximise the log-likelihood $\ell = 2 \log p_1 + 5 \log p_2 + 3 \log p_3$ subject to "
    assert filled(text + r"$p_1 + p_2 + p_3 = 1$. The MLE is $\hat p_3 = ?$").holes[0].result == "0.3"


def test_the_sign_before_a_result_says_whether_it_is_rounded():
    text = filled(r"So $z_{0.025} = ?$, $\sqrt{2}=?$ and $1.5^2 = ?$").text
    assert r"$z_{0.025} \approx 1.960$, $\sqrt{2}\approx 1.414$ and $1.5^2 = 2.25$" in text


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        (r"With $\bar x = 5$ and $s = 2$ the interval is $\bar x \pm 1.96 s = ?$", r"\bar x \pm 1.96s ="),
        (r"Let $X \sim \text{Bernoulli}(p)$. So $E(X) = ?$", r"1 \cdot p + 0 \cdot (1 - p)"),
    ],
)
def test_a_step_is_written_as_in_a_textbook(text, shown):
    assert shown in filled(text).holes[0].steps[0].latex
