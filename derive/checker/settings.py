"""What a project may tell the checker about its notation."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Settings:
    macros: Mapping[str, str] = field(default_factory=dict)  # name, without its backslash, to body with #1
    log_base: str | None = None  # "e", "2" or "10"
    layout: str | None = None  # "numerator" or "denominator"
    assumptions: tuple[str, ...] = ()  # notes that are read before every document
