"""What holds for a whole section: the base of `log`, the layout, the norm, and which names are transposed."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice, takewhile

from derive.checker.settings import Settings
from derive.checker.walk.memory import Memory
from derive.checker.walk.sides import reader_for
from derive.notation import syntax as s
from derive.reading.prose import cues
from derive.reading.prose.sentences import Sentence
from derive.reading.written.nodes import Unread, descendants, factors_of, is_letter, word_of
from derive.reading.written.stems import stem_of
from derive.reading.written.symbols import is_transpose, read_symbol
from derive.terms.build import INFINITY, ONE, TWO, E, num
from derive.terms.domains import SIZE

_COUNTS = "nNmMK"  # as the limit of a sum, each is a count throughout its section
_SAMPLE_OF_PROSE = 2000
_BASES = {"e": E, "2": TWO, "10": num(10)}
_NORMS = {"1": ONE, "2": TWO, "max": INFINITY}
_LAYOUTS = ("numerator", "denominator")


def configure(memory: Memory, settings: Settings) -> None:
    memory.stated_base = _BASES.get(settings.log_base or "")
    memory.scope = replace(memory.scope, log_base=memory.stated_base, layout=settings.layout)


def note(memory: Memory, sentence: Sentence) -> None:
    text = sentence.text
    bases = [base for name, base in _BASES.items() if cues.has(f"base-{name}", text)]
    if len(bases) == 1:
        memory.stated_base = bases[0]
        memory.scope = replace(memory.scope, log_base=bases[0])
    if any(map(_is_bare_norm, sentence.chains)):
        orders = [order for name, order in _NORMS.items() if cues.has(f"norm-{name}", text)]
        memory.scope = replace(memory.scope, norm=orders[0]) if len(orders) == 1 else memory.scope
    layouts = [layout for layout in _LAYOUTS if cues.has(layout, text)]
    if len(layouts) == 1:
        memory.scope = replace(memory.scope, layout=layouts[0], settled_layouts={})
    if cues.has("theorem", text):
        memory.in_theorem, memory.goals = True, []
    elif cues.has("proof", text):
        memory.start_proof()


def _is_bare_norm(chain: s.Chain) -> bool:
    return not chain.signs and isinstance(chain.members[0], s.Bracket) and chain.members[0].opener == "‖"


def survey_section(memory: Memory, sentences: Sequence[Sentence], start: int) -> None:
    rest = takewhile(lambda sentence: not sentence.heading, islice(sentences, start + 1, None))
    section = (sentences[start], *rest)
    memory.foreign = cues.is_foreign(" ".join(sentence.text for sentence in section)[:_SAMPLE_OF_PROSE])
    transposed, domains = set(), dict(memory.scope.domains)
    for chain in (chain for sentence in section for chain in sentence.chains):
        for node in (node for member in chain.members if member for node in descendants(member)):
            if (
                word_of(node) in ("sum", "prod")
                and isinstance(node, s.Scripted)
                and is_letter(node.sup, *_COUNTS)
            ):
                domains.setdefault(stem_of(node.sup or node) or "", SIZE)
            elif isinstance(node, s.Scripted) and node.sup and is_transpose(factors_of(node.sup)[-1]):
                reader = reader_for(memory, chain)
                with suppress(Unread):
                    if symbol := read_symbol(reader, reader.split(node)[-1]):
                        transposed.add(symbol.name)
    memory.scope = replace(memory.scope, transposed=frozenset(transposed), domains=domains)
