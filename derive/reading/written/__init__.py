"""The first stage of reading: a syntax tree becomes a written term."""
