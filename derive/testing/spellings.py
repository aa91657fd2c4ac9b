"""The symbol that a parameter stands for, where the two are not spelt alike."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence

# Customary names in code, in the singular and without underscores, with their symbols, the likeliest first.
_CUSTOMARY = {
    "lam lamb lambd lamda lmbd lmbda weightdecay wd": "lambda_",
    "lr learningrate": "eta alpha gamma",
    "baselr": "eta_0",
    "eps": "epsilon",
    "noise": "epsilon z",
    "weight": "W w gamma A g",
    "bias": "b beta",
    "ytrue label": "y",
    "target": "y t g",
    "ypred pred prediction": "y_hat p x",
    "input hidden hiddenstate feature": "x X h H",
    "prob probability probabilities": "p P",
    "p": "theta",
    "logit": "z",
    "score": "s S",
    "query": "Q q",
    "key": "K k",
    "value": "V v",
    "mask keep keepmask attentionmask attnmask paddingmask": "m M",
    "rate dropout dropoutrate": "p",
    "quantile": "tau q",
    "velocity buf momentumbuffer": "v b m",
    "temperature temp": "tau T",
    "mean": "mu",
    "std": "sigma",
    "param parameter": "theta w",
    "grad gradient": "g",
    "step epoch iteration globalstep": "t",
    "maxnorm clipnorm threshold": "c tau",
    "posweight classweight": "w",
    "warmup warmupstep numwarmupstep": "T_w t_w w W",
    "totalstep maxstep numstep": "T T_max N",
    "reward": "r",
    "advantage adv": "A A_hat",
    "discount": "gamma",
    "margin": "m alpha",
    "momentum": "mu",
    "scale gain": "gamma s g",
    "shift": "beta b",
    "smoothing labelsmoothing": "epsilon alpha",
    "decay": "beta gamma rho",
    "done": "d",
    "expavg": "m",
    "expavgsq": "v",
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
_ACCENTS = {"pred": "hat", "next": "prime", "cumprod": "bar"}
_SHORT = {"eps": "epsilon", "lam": "lambda"}


def loosely(name: str) -> str:
    return "".join(_SHORT.get(word, word) for word in name.lower().split("_"))


def _singular(name: str) -> str:
    return loosely(name).removesuffix("s")


def _entry(table: Iterable[str], name: str) -> str:
    return next((names for names in table if _singular(name) in map(_singular, names.split())), "")


def _customary(name: str) -> list[str]:
    return _CUSTOMARY.get(_entry(_CUSTOMARY, name), "").split()


def transforms_in(name: str) -> set[str]:
    """The stems that suggest a function of a symbol, as in `log_p` and `inv_scale`."""
    return set(re.findall(r"logit|log|inv|sq|var|exp|raw|norm|cum|rev|_t$", name.lower()))


def spelt(
    parameters: Sequence[str],
    symbols: Collection[str],
    described: Sequence[tuple[str, str]],
    *,
    by_initials: bool = False,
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
        return [one for symbol in _customary(name) for one in (symbol, *by_step(symbol))]

    def by_parts(name: str) -> list[str]:
        """`lr_max` is `eta_max`, and so is `max_lr`."""
        words = name.split("_")
        splits = [(words[0], words[1:]), (words[-1], words[:-1])] if len(words) > 1 else []
        accented = [(word, [f"_{_ACCENTS[rest[0]]}"]) for word, rest in splits if rest[0] in _ACCENTS]
        stems = ((s, rest) for word, rest in splits + accented for s in (word, *_customary(word)))
        wanted = {loosely(stem + "".join(rest)) for stem, rest in stems}
        return _only(s for s in left if loosely(s) in wanted)

    def by_one_word(name: str) -> list[str]:
        """`old_logp` is the symbol whose words alone have "old"."""
        said = [(re.findall(r"[a-z]+", words), symbol) for words, symbol in described]
        own = [word for word in name.lower().split("_") if len(word) > 2]
        return _only(s for word in own for s in _only(symbol for words, symbol in said if word in words))

    def by_label(name: str) -> list[str]:
        """`eps_cond` is `ε_c`, if no other name is shortened so."""
        short = {other: loosely(other[: other.rfind("_") + 2]) for other in parameters if "_" in other}
        is_alone = name in short and list(short.values()).count(short[name]) == 1
        return _only(s for s in left if is_alone and "_" in s and loosely(s) == short[name])

    def by_initial(name: str) -> list[str]:
        """`anchor` is `a`, if no other name starts so."""
        rivals = [other for other in parameters if other not in found and other[0] == name[0]]
        is_plain = len(name) > 2 and not transforms_in(name)
        return _only(s for s in left if s.lower() == name[0]) if is_plain and rivals == [name] else []

    rules: list[Callable[[str], list[str]]] = [
        lambda name: _only(s for s in left if loosely(s) == loosely(name)),
        by_step,
        lambda name: _only(s for s in left if len(name) > 2 and loosely(s) == _singular(name)),
        by_words,
        by_custom,
        lambda name: _only(s for s in left if len(name) > 1 and s.endswith(f"_{name}")),
        by_parts,
        *([by_one_word, by_label, by_initial] if by_initials else []),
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
        letters = _customary(own) or [own]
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
