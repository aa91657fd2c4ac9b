"""Filled documents as pages. Each module has `render(sheets) -> str`."""
