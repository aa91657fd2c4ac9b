"""What letters stand for by custom, where the text does not say."""

SAMPLE_SIZES = ("n", "N", "m")
BATCH_SIZES = frozenset({*SAMPLE_SIZES, "B", "T"})
LIMITS_OF_SUMS = (*SAMPLE_SIZES, "M", "K")
COUNTS = frozenset({*LIMITS_OF_SUMS, "k", "d", "D"})
SMALL = ("h", r"\epsilon", r"\varepsilon", r"\delta", r"\Delta", r"\eta")
DATA, LABELS = frozenset("xyXY"), ("y", "t")
COEFFICIENTS = frozenset({"a", "b", "c", r"\alpha", r"\beta"})
MOMENTS_OF_A_LAW = frozenset({r"\mu", r"\sigma"})
COVARIANCES, WEIGHTS = (r"\Sigma", r"\Lambda"), "W"
VALUE_FUNCTIONS = frozenset("QVUJ")
