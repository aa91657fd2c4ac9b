"""The meaning of each kind of operator, which a `Lifter` looks up."""

from derive.reading.probability import information, moments, probabilities

MEANINGS = {**probabilities.MEANINGS, **moments.MEANINGS, **information.MEANINGS}
