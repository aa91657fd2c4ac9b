"""The words of probability, in English, German and Chinese. Each is matched in lower case."""

from __future__ import annotations

import re
from functools import cache

CUES = {
    # Words that set the scene
    "probability": r"probab|random|distribut|densit|\bp[md]f\b|bayes|likelihood|expect|wahrscheinlich"
    r"|zufall|verteil"
    r"|概率|随机|分布|期望",
    "entropy": r"entrop|mutual information|divergence|information gain|transinformation|熵|信息|散度",
    "variance": r"varian[cz]|方差",
    "discrete": r"discrete|mass function|\bpmf\b|finite (?:set|alphabet)|diskret|离散",
    "continuous": r"continuous\W+(?:random|var|dist)|densit|\bpdf\b|differential entrop|stetige|dichte"
    r"|连续型?随机|密度",
    "arbitrary": r"\b(?:any|arbitrary|all) (?:\w+ ){0,2}(?:random|events|variables|distributions)"
    r"|in general|\bdependent"
    r"|\bcorrelated|(?:not|n't) (?:\w+ ){0,2}independent|(?:without|no) (?:\w+ )?independence|beliebige"
    r"|\babhängig"
    r"|im allgemeinen|nicht (?:\w+ )?unabhängig|任意|一般|不(?:一定)?(?:相互)?独立",
    "function": r"(?:is|be) (?:an? )?(?:\w+ )?function of|determine[sd] |one-to-one|bijecti|funktion von"
    r"|的函数",
    # Laws
    "random": r"random (?:variable|vector|sample|quantit)|\br\.v\b|(?:is|are) random|zufalls(?:var|grö|vek)"
    r"|随机(?:变量|向量)",
    "constant": r"\bconstants?\b|fixed|deterministic(?! function)|non-?random|not random|konstant"
    r"|\bfeste?\b|常数|常量",
    "independent": r"(?<!linearly )(?<!pairwise )\bindependent(?:ly)?\b(?! (?:variable|column|row))"
    r"|\bi\.?\s?i\.?\s?d\b"
    r"|random sample|(?<!linear )(?<!paarweise )unabhängig\w*|\bu\.?i\.?v\b|(?<!两两)独立",
    "identical": r"\bi\.?\s?i\.?\s?d\b|identically|random sample|same distribution|copies|identisch"
    r"|\bu\.?i\.?v\b|同分布",
    "uncorrelated": r"uncorrelated|unkorreliert\w*|不相关",
    "exclusive": r"mutually exclusive|disjoint|exclusive and exhaustive|\bincompatible|exclude each other"
    r"|can(?:not|'t| not| never) (?:both (?:happen|occur)|(?:happen|occur) (?:together|at the same|simult))"
    r"|\bpartitions?\b(?! function)|disjunkt\w*|unvereinbar\w*|zerlegung|互斥|互不相容|完备事件组",
    "exhaustive": r"exhaustive|partitions? (?:of )?the (?:\w+ )?space|完备事件组"
    r"|partition(?:\W*$|\W+(?:and|with|then)\b)|zerlegung des (?:ergebnis|grund)raum",
    "partition": r"partitions?(?: of)?|zerlegung von",
    "determined": r"(?:is|be) (?:an? )?(?:deterministic )?function of|is (?:\w+ly )?determined by"
    r"|ist eine funktion von",
    "through": r"only (?:through|via)|nur über",
    "markov": r"marko[vw]|马尔[可科]夫",
    # Grammar
    "denied": r"(?:\bnot|n't|\bnever|\bnicht|\bno longer|whether|\bob)\b(?: \w+){0,2}\W*$|(?:不"
    r"|是否)(?:一定|是)?(?:相互)?$",
    "depends": r"(?<!not )\bdepends? on|hängt",
    "whole": r"discrete|integer|whole number|diskret|ganz",
    "verb": r"\s*(?:,\s*(?:which|that)\s+)?(?:is|are|be|ha(?:s|ve|ving)|follows?|with"
    r"|ist|sind|hat|mit)\b|\s*服从",
    "made-of": r"\b(?:sum|square|product|ratio|quotient|difference|maximum|minimum|average|function|value"
    r"|logarithm|exponential|norm|mixture|larger|smaller|largest|smallest) of\b|\b(?:plus|minus|times)\b"
    r"|\b(?:corrupted|truncated|folded|summe|quadrat)|之和|平方",
    "part-of": r"\b(?:mean|variance|distribution|density|probability|law|log|logarithm|square|root"
    r"|inverse|sum|difference|product|ratio|value) of(?: \w+){0,3}\s*$",
    "only-if": r"(?<!and )\b(?:if|when|whenever|falls|wenn)\b",
    "of": r"\s*(?:of|from|von)\b|(?<=correlated) with\b|(?<=korreliert) mit\b|\s*于",
    "given": r"\bgiven\b|condition(?:al|ed|ally) on|\bgegeben\b|给定|已知",
    "with": r"\b(?:with|having|has|have|then|so|we|where|if|iff|when|each|mit|dann|gilt)\b|[:;：；]|则|那么"
    r"|时",
    "break": r"\b(?:but|while|whereas|where|then|if|when|since|because|that|aber|wobei|wenn|falls|dann)\b"
    r"|[:;：；]|其中|若|如果|当",
    "passing": r"\b(?:if|iff|when|whenever|provided|unless|case|called|said|say|wenn|falls|heißen)\b"
    r"|^\W*for\b|如果|若|当|称",
    "no-law": r"equality|gleichheit|等号|only if\W*$",
    "goes-on": r"^\W*(?:then|hence|thus|so|therefore|in (?:that|this) case|proof|solution|dann|also|beweis"
    r"|则|所以|因此|证明)",
    "lasting": r"^\W*(?:theorem|lemma|proposition|corollary|satz|定理)",
    "introduces": r"\b(?:let|now|consider|seien|sei)\b|设",
    "another": r"\b(?:another|other|second|third|new|next|different|now|instead|example|exercise"
    r"|problem|case|andere\w*|zweite\w*|beispiel|aufgabe)\b|另|例",
    "expect": r"(?<!sample )\bmean(?: value)?|expect(?:ation|ed value)|erwartungswert|均值|期望",
    "deviation": r"standard deviation|\bsd\b|standardabweichung|标准差",
    "spread": r"(?<!sample )(?<!co)(?<!ko)varian(?:ce|z)|covariance(?: matrix)?|方差(?:矩阵)?",
    "parameter": r"\brate|parameter|probability|参数",
    "by-scale": r"\bscale\b|\bmean\b|skalen|尺度|均值",
    "by-rate": r"\brate\b|速率",
    "by-trials": r"(?:number of|counts?(?: the)?) (?:trials|tosses|flips|attempts)|versuche|试验次数",
    "by-failures": r"failures|misserfolge|失败次数",
    "centred": r"zero[- ]mean|mean zero|零均值",
    "unit": r"unit variance",
    "standard": r"standard (?:normal|gaussian)|standardnormal|标准正态",
    "normal": r"(?<!log-)(?<!multivariate )\b(?:normal(?:ly|verteilt)?|gaussian)\b|正态",
    "uniform": r"uniform(?:ly)?(?: (?:distribut\w+|at|random|variables?|drawn|chosen)){0,3} (?:on"
    r"|over|from|in)"
    r"(?: the \w+)?|gleichverteilt auf",
    "family": r"\b(?:normal|gauss|poisson|bernoulli|binomial|exponential|uniform|gamma|beta|geometri)",
    "Poisson": r"poisson|泊松",
    "Bernoulli": r"bernoulli (?:random|dist|var)|is bernoulli|伯努利分布",
    "exponential": r"exponential(?:ly)? (?:random|dist)|is exponential|exponentialverteil|指数分布",
}


@cache
def pattern(cue: str) -> re.Pattern[str]:
    return re.compile(CUES[cue], re.IGNORECASE)


def find(cue: str, text: str) -> re.Match[str] | None:
    return pattern(cue).search(text)
