"""The table of quantities that are worked out from data. A new quantity is a new row."""

from __future__ import annotations

import ast
import re
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from typing import NamedTuple

from derive.reading.prose import cues
from derive.terms import build as b
from derive.terms.term import Term

PLACEHOLDER, SUM = "statistics.quantity", "statistics.sum"
_OPERATORS = {ast.Add: b.add, ast.Sub: b.sub, ast.Mult: b.mul, ast.Div: b.div, ast.Pow: b.power}


@dataclass(frozen=True)
class Quantity:
    """Names are regular expressions for `names.spelling`, whose last group may say of which sample it is.

    WORD in a name stands for the cue `KEY-name` of the language files, and POOLED for `pooled-name`.

    A formula is in Python's notation, over the keys of other rows and those of `Values._placeholder`.
    `mean[2]` is of the second sample, and `total(...)` sums over the observations `x`. Before it may stand

    - `?`, if it is a rival convention, which stops a refutation and confirms nothing;
    - `~`, if it may confirm, but the text may well mean something else;
    - `cue:` or `!cue:`, if it applies only with, or only without, that cue of the language files.
    """

    key: str  # also its cue, and with spaces for underscores what messages call it
    names: str  # that mean nothing else, once there are data
    letters: str  # that surely mean it only after its cue
    formulas: str  # with ";" between them


class Formula(NamedTuple):
    mark: str
    cue: str
    term: Term


_OF = r"(?:_(\w+))?"
_APPLIED = r"(?:\((\w)\))?"
_SE = r"(?:hat)?(?:SE|se|s\.e\.|SEM)"
_POOLED = "pooled_variance * (1/size[1] + 1/size[2])"
_APART = "variance[1]/size[1] + variance[2]/size[2]"
_MARGINS = "(cell_a + cell_b) * (cell_c + cell_d) * (cell_a + cell_c) * (cell_b + cell_d)"
_CELLS = "(cell_a + cell_b + cell_c + cell_d)"
_SPREAD = "proportion[1] * (1 - proportion[1])/size[1] + proportion[2] * (1 - proportion[2])/size[2]"


_JOINT = "pooled_proportion * (1 - pooled_proportion) * (1/size[1] + 1/size[2])"
_KNOWN = "known_deviation[1]**2/size[1] + known_deviation[2]**2/size[2]"
_OF_A_DIFFERENCE = (
    f"!unpooled: sqrt({_POOLED}); !pooled: sqrt({_APART}); sqrt({_KNOWN}); sqrt({_SPREAD}); sqrt({_JOINT})"
)


def _tails(upper: str, key: str) -> str:
    """The p-values of a symmetric statistic, from its upper tail area."""
    area, beyond = (upper.replace("#", at) for at in (key, f"abs({key})"))
    return f"!one-sided: 2 * ({beyond}); greater: {area}; less: 1 - ({area}); undirected: {beyond}"


# fmt: off
_ROWS = (
    # Summaries
    Quantity("size", "", rf"[nN]{_OF}", "length"),
    Quantity("mean", rf"bar([a-zA-Z](?:_\w+)?)|([xy])_?bar|WORD{_OF}{_APPLIED}", "",
             "total(x) / count; stated_sum / count"),
    Quantity("median", rf"WORD{_OF}{_APPLIED}|Q_2|Mdn", r"tilde([a-z])|[mM]|Md|Me", "middle"),
    Quantity("mode", f"WORD{_APPLIED}", "Mo", "commonest"),
    Quantity("maximum", r"max\((\w)\)", "", "!unnamed: largest; ~largest"),
    Quantity("minimum", r"min\((\w)\)", "", "!unnamed: smallest; ~smallest"),
    Quantity("range", f"WORD{_APPLIED}", "R", "largest - smallest"),
    Quantity("lower_quartile", "", "[Qq]_1", "quartile(1/4)"),
    Quantity("upper_quartile", "", "[Qq]_3", "quartile(3/4)"),
    Quantity("interquartile_range", "IQR|WORD", "",
             "quartile(3/4) - quartile(1/4); upper_quartile - lower_quartile"),
    Quantity("sum_of_squares", r"(?:SS|S)_?([xy])\1|SS_([xyXY])", "SS|s_([xy])[xy]",
             "total((x - mean)**2); stated_squares - count * mean**2"),
    Quantity("pooled_variance", r"[sS]_(?:p|POOLED)\^2", "",
             "((size[1] - 1) * variance[1] + (size[2] - 1) * variance[2]) / (size[1] + size[2] - 2)"),
    Quantity("pooled_deviation", "[sS]_(?:p|POOLED)", "", "sqrt(pooled_variance)"),
    Quantity("variance", rf"[sS]{_OF}\^2|WORD", r"Var\((\w)\)",
             "!by-count: sum_of_squares / (count - 1); standard_deviation**2;"
             "?!sample: sum_of_squares / count; population: sum_of_squares / count;"
             "by-count: sum_of_squares / count; ?by-count: sum_of_squares / (count - 1)"),
    Quantity("standard_deviation", "SD|sd|WORD", rf"[sS]{_OF}", "sqrt(variance)"),
    Quantity("population_variance", "", rf"(?:hat)?sigma{_OF}\^2",
             "!by-freedom: sum_of_squares / count; ?sum_of_squares / count; ?sum_of_squares / (count - 1);"
             "by-freedom: sum_of_squares / (count - 1); of-the-sample: sum_of_squares / (count - 1)"),
    Quantity("population_deviation", "", rf"(?:hat)?sigma{_OF}", "sqrt(population_variance)"),
    Quantity("coefficient_of_variation", "", "CV|cv", "standard_deviation / mean"),
    Quantity("successes", "", rf"[xXk]{_OF}", ""),
    Quantity("proportion", rf"hatp{_OF}", rf"hatpi{_OF}",
             "proportion: successes / size; tallied: successes / size; ~successes / size;"
             "?tallied: 1 - successes / size"),
    Quantity("pooled_proportion", "hatp_(?:POOLED|c|p)", "barp|hatp",
             "(successes[1] + successes[2]) / (size[1] + size[2])"),
    # Regression
    Quantity("sum_of_products", "(?:SS|S|SP)_?(?:xy|XY)", "SP",
             "total((x[1] - mean[1]) * (x[2] - mean[2])); stated_products - count * mean[1] * mean[2]"),
    Quantity("covariance", "", r"s_xy|[Cc]ov\(\w,\w\)",
             "sum_of_products / (count[1] - 1); !sample: sum_of_products / count[1]"),
    Quantity("correlation", "r_xy", "r|R|hatrho|WORD",
             "sum_of_products / sqrt(sum_of_squares[1] * sum_of_squares[2])"),
    Quantity("slope", "WORD|hatbeta_1", "b_1|hatbeta|(?:hat)?[abm]",
             "sum_of_products / sum_of_squares[1]; ?unnamed: sum_of_products / sum_of_squares[2];"
             "!listed: correlation * standard_deviation[2] / standard_deviation[1]"),
    Quantity("intercept", "WORD|hatbeta_0", "b_0|hatalpha|(?:hat)?[abc]",
             "mean[2] - slope * mean[1]; ?unnamed: mean[1] - sum_of_products / sum_of_squares[2] * mean[2]"),
    Quantity("determination", r"R\^2", r"r\^2", "correlation**2"),
    Quantity("total_sum_of_squares", "SST|TSS|SS_(?:T|TOTAL)", "", "~sum_of_squares[2]"),
    Quantity("explained_sum_of_squares", "SS_reg", "SSR|ESS", "~slope * sum_of_products"),
    Quantity("residual_sum_of_squares", "SSE|RSS|SS_(?:res|E)", "SSR",
             "regression: sum_of_squares[2] - own_slope * sum_of_products;"
             "?unnamed: sum_of_squares[1] - sum_of_products**2 / sum_of_squares[2]"),
    Quantity("residual_variance", "MSE", r"(?:s|s_e|hatsigma)\^2",
             "~regression: residual_sum_of_squares / (count[1] - 2)"),
    Quantity("slope_error", rf"{_SE}[_(](?:b_1|hatbeta_1)\)?", "",
             "sqrt(residual_sum_of_squares / (count[1] - 2) / sum_of_squares[1])"),
    # Two-by-two tables
    Quantity("odds_ratio", r"(?:hat)?OR|WORD", "(?:hat)?(?:theta|psi)",
             "table(cell_a * cell_d / (cell_b * cell_c))"),
    Quantity("relative_risk", r"(?:hat)?RR|WORD", "",
             "table(cell_a / (cell_a + cell_b) / (cell_c / (cell_c + cell_d)))"),
    Quantity("risk_difference", r"(?:hat)?RD|WORD", "AR",
             "table(cell_a / (cell_a + cell_b) - cell_c / (cell_c + cell_d))"),
    Quantity("risk_reduction", "ARR", "", "abs(risk_difference)"),
    Quantity("number_needed", "", "NN[TH]", "~1 / abs(risk_difference)"),
    Quantity("log_odds_ratio_error", rf"{_SE}[_(](?:ln|log),?\(?(?:hat)?OR\)*", "",
             "table(sqrt(1/cell_a + 1/cell_b + 1/cell_c + 1/cell_d))"),
    Quantity("log_relative_risk_error", rf"{_SE}[_(](?:ln|log),?\(?(?:hat)?RR\)*", "",
             "table(sqrt(1/cell_a - 1/(cell_a + cell_b) + 1/cell_c - 1/(cell_c + cell_d)))"),
    Quantity("true_positives", "TP", "", ""),
    Quantity("false_positives", "FP", "", ""),
    Quantity("false_negatives", "FN", "", ""),
    Quantity("true_negatives", "TN", "", ""),
    Quantity("sensitivity", "WORD|TPR", "Se|Sn", "test(cell_a / (cell_a + cell_c))"),
    Quantity("specificity", "WORD|TNR", "Sp", "test(cell_d / (cell_b + cell_d))"),
    Quantity("prevalence", "WORD", "", f"test((cell_a + cell_c) / {_CELLS})"),
    Quantity("positive_predictive_value", "PPV|WORD", "",
             "!other-prevalence: test(cell_a / (cell_a + cell_b)); sensitivity * prevalence"
             "/ (sensitivity * prevalence + (1 - specificity) * (1 - prevalence))"),
    Quantity("negative_predictive_value", "NPV|WORD", "",
             "!other-prevalence: test(cell_d / (cell_c + cell_d)); specificity * (1 - prevalence)"
             "/ (specificity * (1 - prevalence) + (1 - sensitivity) * prevalence)"),
    Quantity("false_positive_rate", "FPR|WORD", "", "1 - specificity"),
    Quantity("false_negative_rate", "FNR|WORD", "", "1 - sensitivity"),
    Quantity("positive_likelihood_ratio", r"LR[_^]\+", "", "sensitivity / (1 - specificity)"),
    Quantity("negative_likelihood_ratio", r"LR[_^]-", "", "(1 - sensitivity) / specificity"),
    Quantity("accuracy", "WORD", "", f"!other-prevalence: test((cell_a + cell_d) / {_CELLS})"),
    Quantity("f_score", "", "F_?1", "test(2 * cell_a / (2 * cell_a + cell_b + cell_c))"),
    # Intervals and tests
    Quantity("significance", "", "alpha", "1 - level"),
    Quantity("freedom", "", r"df|dof|d\.f\.|nu",
             "table_freedom; categories - 1; ?categories - 2; ?categories - 3; of-a-mean: size - 1;"
             "pooled: size[1] + size[2] - 2; ~!by-table: student_freedom"),
    Quantity("student_freedom", "", "",
             "reported_freedom; freedom; !regression: size - 1; ~size[1] + size[2] - 2;"
             "regression: size[1] - 2; ?size - 2"),
    Quantity("null", "", "(?:mu|p|pi)_0", ""),
    Quantity("standard_error", rf"{_SE}[_(]bar[a-zA-Z]\)?|(?:s|sigma)_bar[a-zA-Z]", f"{_SE}|WORD",
             "standard_deviation / sqrt(size); known_deviation / sqrt(size); log-odds: log_odds_ratio_error;"
             "log-risk: log_relative_risk_error;"
             "difference_error; proportion_error; ?sqrt(null * (1 - null) / size); ~regression: slope_error"),
    Quantity("difference_error", rf"(?:{_SE}|s|sigma)[_(](?:bar|hat).+-(?:bar|hat).+", "", _OF_A_DIFFERENCE),
    Quantity("proportion_error", rf"{_SE}[_(]hatp\)?", "",
             "sqrt(proportion * (1 - proportion) / size); ?sqrt(null * (1 - null) / size)"),
    Quantity("critical_z", "", r"z\^(?:\*|star|ast)|z_(?:c|CRITICAL)",
             "!one-sided: normquantile(1 - significance/2); !two-sided: normquantile(1 - significance);"
             "less: normquantile(significance)"),
    Quantity("critical_t", "", r"t\^(?:\*|star|ast)|t_(?:c|CRITICAL)",
             "!one-sided: tquantile(1 - significance/2, student_freedom);"
             "!two-sided: tquantile(1 - significance, student_freedom);"
             "less: tquantile(significance, student_freedom)"),
    Quantity("margin_of_error", "ME|MOE|MoE|WORD", "[Em]",
             "critical_z * known_deviation / sqrt(size); critical_t * standard_deviation / sqrt(size);"
             "critical_z * proportion_error; ?critical_z * standard_error; ?critical_t * standard_error"),
    Quantity("interval", r"(?:\d+%)?CI(?:_(?!.*sigma).*)?", "I",
             "between(mean, margin_of_error); between(proportion, margin_of_error);"
             "!log-risk: exp(between(ln(odds_ratio), critical_z * log_odds_ratio_error));"
             "!log-odds: exp(between(ln(relative_risk), critical_z * log_relative_risk_error));"
             "~between(mean[1] - mean[2], critical_t * standard_error);"
             "~regression: between(slope, critical_t * slope_error)"),
    Quantity("z_statistic", "", "[zZ](?:_(?:0|OBSERVED))?",
             "(mean - null) / (known_deviation / sqrt(size));"
             "by-z: (mean - null) / (standard_deviation / sqrt(size));"
             f"?(mean - null) / (standard_deviation / sqrt(size)); excess / sqrt({_KNOWN});"
             f"(proportion[1] - proportion[2]) / sqrt({_JOINT});"
             f"?(proportion[2] - proportion[1]) / sqrt({_JOINT});"
             f"?(proportion[1] - proportion[2]) / sqrt({_SPREAD}); ?(0 - excess) / sqrt({_KNOWN});"
             "(proportion - null) / sqrt(null * (1 - null) / size); ?(proportion - null) / proportion_error"),
    Quantity("excess", "", "", "!offset: mean[1] - mean[2]; offset: mean[1] - mean[2] - null"),
    Quantity("t_statistic", "", r"[tT](?:_(?:0|OBSERVED))?|t\(\d+\)",
             "!of-two: (mean - null) / (standard_deviation / sqrt(size));"
             f"~(mean - null) / (standard_deviation / sqrt(size)); !unpooled: excess / sqrt({_POOLED});"
             f"!pooled: excess / sqrt({_APART}); ?(0 - excess) / standard_error;"
             "~regression: slope / slope_error; ~paired: mean[3] / sqrt(variance[3] / count[3])"),
    Quantity("f_statistic", "", "F(?:_(?:0|OBSERVED))?",
             "variance[1] / variance[2]; ?variance[2] / variance[1]"),
    Quantity("expected_count", "", "[Ee]_([1-9],?[1-9])", "expected_cell"),
    Quantity("chi_squared", r"chi(?:_(?:0|OBSERVED))?\^2", r"X\^2|Q",
             f"pearson; ?!uncorrected: table({_CELLS}"
             f"* (abs(cell_a * cell_d - cell_b * cell_c) - {_CELLS}/2)**2 / ({_MARGINS}))"),
    Quantity("p_value", "WORD", "[pP]",
             f"{_tails('1 - area(#)', 'z_statistic')};"
             f"{_tails('1 - tcdf(#, student_freedom)', 't_statistic')};"
             "1 - chi2cdf(chi_squared, freedom)"),
)
# fmt: on
QUANTITIES = {row.key: row for row in _ROWS}


@cache
def _patterns() -> list[tuple[Quantity, bool, re.Pattern[str]]]:
    own = [(row, True, row.names) for row in _ROWS] + [(row, False, row.letters) for row in _ROWS]
    return [(row, is_plain, _with_words(row, pattern)) for row, is_plain, pattern in own if pattern]


def _with_words(row: Quantity, pattern: str) -> re.Pattern[str]:
    def words(mark: re.Match[str]) -> str:
        key = row.key if mark[0] == "WORD" else mark[0].lower()
        return f"(?i:{'|'.join(cues.alternatives(f'statistics.{key}-name'))})"

    return re.compile(re.sub("WORD|POOLED|TOTAL|CRITICAL|OBSERVED", words, pattern))


@cache
def quantities_spelt(name: str) -> list[tuple[Quantity, bool, str]]:
    """Each that it may be, whether the name says so by itself, and the label of its sample."""
    matches = ((row, is_plain, pattern.fullmatch(name)) for row, is_plain, pattern in _patterns())
    return [
        (row, is_plain, next(filter(None, found.groups()), "")) for row, is_plain, found in matches if found
    ]


def is_called(words: str) -> bool:
    """Whether these words, in lower case, are the name of a row."""
    names = (name for key in QUANTITIES for name in cues.alternatives(f"statistics.{key}-name"))
    return any(re.fullmatch(name, words.replace(" ", "")) for name in names)


@cache
def formulas(text: str) -> list[Formula]:
    """Only the tables of this package come here, and never a user's text."""
    parts = (re.fullmatch(r" *([?~]?)(?:(!?[\w-]+):)? *(.+)", one) for one in text.split(";"))
    return [Formula(one[1], one[2] or "", _term(ast.parse(one[3], mode="eval").body)) for one in parts if one]


def placeholder(key: str, *args: Term) -> Term:
    return Term(PLACEHOLDER, args, key)


def _term(node: ast.expr) -> Term:
    match node:
        case ast.Constant(value=int(value)):
            return b.num(Fraction(value))
        case ast.Name(id=key):
            return placeholder(key)
        case ast.Subscript(value=ast.Name(id=key), slice=sample):
            return placeholder(key, _term(sample))
        case ast.BinOp(left=left, op=operator, right=right):
            return _OPERATORS[type(operator)](_term(left), _term(right))  # type: ignore[operator,no-any-return]
        case ast.Call(func=ast.Name(id=name), args=args):
            return b.apply(name, *map(_term, args))
    raise ValueError(ast.unparse(node))
