"""The symbol that a parameter stands for, where the two are not spelt alike."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence

# Customary names in code, in the singular and without underscores, with their symbols, the likeliest first.
_CUSTOMARY = {
    "lam lamb lambd lamda lmbd lmbda weightdecay wd": "lambda_",
    "lr learningrate": "eta alpha",
    "baselr": "eta_0",
    "eps": "epsilon",
    "noise": "epsilon z",
    "weight": "W w gamma",
    "bias": "b beta",
    "ytrue label": "y",
    "target": "y t",
    "ypred pred prediction": "y_hat",
    "logit": "z",
    "score": "s S",
    "query": "Q q",
    "key": "K k",
    "value": "V v",
    "mask": "m M",
    "temperature temp": "tau T",
    "mean": "mu",
    "std": "sigma",
    "param parameter": "theta w",
    "grad gradient": "g",
    "step": "t",
    "reward": "r",
    "advantage adv": "A A_hat",
    "discount": "gamma",
    "margin": "m",
}
_SYNONYMS = (
    "lr learningrate stepsize",
    "wd weightdecay",
    "pred prediction",
    "grad gradient",
    "param parameter",
    "prob probability probabilities",
    "std standarddeviation",
    "temp temperature",
    "adv advantage",
    "label target",
)
# A parameter that is a function of its symbol.
_DERIVED = {
    "var variance": ("sigma", r"\sigma^2"),
    "logvar": ("sigma", r"\ln(\sigma^2)"),
    "logstd logsigma": ("sigma", r"\ln(\sigma)"),
}
_SHORT = {"eps": "epsilon", "lam": "lambda"}


def loosely(name: str) -> str:
    return "".join(_SHORT.get(word, word) for word in name.lower().split("_"))


def _singular(name: str) -> str:
    return loosely(name).removesuffix("s")


def _entry(table: Iterable[str], name: str) -> str:
    return next((names for names in table if _singular(name) in map(_singular, names.split())), "")


def spelt(
    parameters: Sequence[str], symbols: Collection[str], described: Sequence[tuple[str, str]]
) -> dict[str, str]:
    """Each takes a different symbol, by the surest rule that gives one. `described` are words for symbols."""

    def by_step(name: str) -> list[str]:
        return _only(s for s in left if loosely(s) in (loosely(name) + "prev", loosely(name) + "t"))

    def by_words(name: str) -> list[str]:
        phrases = ((words.replace("-", " ").split(), symbol) for words, symbol in described)
        endings = (("".join(words[k:]), symbol) for words, symbol in phrases for k in range(len(words)))
        meant = set(map(_singular, (name, *_entry(_SYNONYMS, name).split())))
        return _only(symbol for ending, symbol in endings if _singular(ending) in meant)

    def by_custom(name: str) -> list[str]:
        usual = _CUSTOMARY.get(_entry(_CUSTOMARY, name), "").split()
        return [one for symbol in usual for one in (symbol, *by_step(symbol))]

    rules: list[Callable[[str], list[str]]] = [
        lambda name: _only(s for s in left if loosely(s) == loosely(name)),
        by_step,
        by_words,
        by_custom,
        lambda name: _only(s for s in left if len(name) > 1 and s.endswith(f"_{name}")),
    ]
    found: dict[str, str] = {}
    left = list(symbols)
    for rule in rules:
        for name in parameters:
            if name not in found and (symbol := next((s for s in rule(name) if s in left), None)):
                found[name] = symbol
                left.remove(symbol)
    return found


def of_layers(held: Sequence[str], symbols: Collection[str]) -> dict[str, str]:
    """`fc1.weight` is `W_1`, `q_proj.bias` is `b_q`, and the layers of a sequence are numbered in order."""
    paths = [name.split(".")[-2:] for name in held if "." in name]
    in_order = list(dict.fromkeys(layer for layer, _ in paths if layer.isdigit()))
    found: dict[str, str] = {}
    for name, (layer, own) in zip((name for name in held if "." in name), paths, strict=True):
        labels = [str(in_order.index(layer) + 1)] if layer in in_order else re.findall(r"\d+|[a-z]+", layer)
        letters = _CUSTOMARY.get(_entry(_CUSTOMARY, own), own).split()
        wanted = {loosely(letter + label) for letter in letters for label in labels}
        wanted |= {loosely(layer)} if own == "weight" else set()
        if [kind for _, kind in paths].count(own) == 1:
            wanted |= set(map(loosely, letters))
        for symbol in _only(s for s in symbols if loosely(s) in wanted and s not in found.values()):
            found[name] = symbol
    return found


def derived(parameters: Sequence[str], symbols: Collection[str]) -> Mapping[str, tuple[str, str]]:
    """The symbol and the LaTeX of each parameter that is, by its name, a function of one of the symbols."""
    rows = {name: _DERIVED.get(_entry(_DERIVED, name)) for name in parameters}
    return {name: row for name, row in rows.items() if row and row[0] in symbols}


def _only(symbols: Iterable[str]) -> list[str]:
    found = list(set(symbols))
    return found if len(found) == 1 else []
