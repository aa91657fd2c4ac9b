"""What may open a block at the start of a line, and when it is maths instead.

Maths may be typed without delimiters, so a line that opens with `-`, `+` or `>` may carry on a formula.
"""

from __future__ import annotations

import re

from derive.documents.draft import BLOCK, INLINE

BULLET = re.compile(
    r"\s*+(?:(?P<sign>[-+*–—·])\s++(?:\[[ xX]\] )?|[•▪▫◦‣●○■□◆◇►▶➢➤✓✔①-⑳\ue000-\uf8ff]\s*+"
    r"|(?:\d{1,3}[.)]|#\.|[a-z]\)|\((?:\d{1,2}|[a-h]|[ivx]{2,4})\)|[ivx]{2,4}[.)])\s++(?![=≈*/×·^]|[-+] )"
    r"|(?:\d{1,3}[、）]|（\d{1,2}）)\s*+)"
)
RULE = re.compile(r"\s*+([-=*_~^\"#+`])(?: ?\1){2,}+\s*+$")
TABLE_RULE = re.compile(r"[\s|:]*+-[\s|:-]*+$")
RELATION = re.compile(r"[=≈<>≤≥≠＝→⇒⇔]")
WORDS = re.compile(r"[^\W\d_]{2,} [^\W\d_]{2,}|[^\W\d_]{5}(?![\w(])|[\u4e00-\u9fff]")
UNFINISHED_SUM = re.compile(r"[\d(][\d.,()*/×·^]*+(?: ?[-+*/×·] ?[\d.,()*/×·^]++)++")


def may_open_block(line: str) -> bool:
    return line.lstrip().startswith((">", "#")) or any(
        mark.match(line) for mark in (BULLET, RULE, TABLE_RULE)
    )


def may_be_title(line: str) -> bool:
    return not (RELATION.search(line) or BLOCK in line) and bool(re.search(r"[^\W\d]", line))


def continues_inequality(above: str, rest: str) -> bool:
    """Whether the `>` before `rest` is a relation that carries on the line above."""
    return bool(RELATION.search(above) and rest.strip()) and not (WORDS.search(rest) or RELATION.search(rest))


def continues_sum(above: str, bullet_above: str, bullet: re.Match[str]) -> bool:
    """Whether what looks like a bullet is the operator that carries on the line above."""
    sign, rest = bullet["sign"], bullet.string[bullet.end() :]
    if not sign or sign == bullet_above or above.endswith((":", "：", ".")) or WORDS.match(rest):
        return False
    if UNFINISHED_SUM.fullmatch(above) and not bullet_above:
        return True
    if not RELATION.search(above) and not above.startswith(("+ ", "- ")):
        return False
    return sign == "+" or not (RELATION.search(rest) or WORDS.search(rest) or INLINE in rest)
