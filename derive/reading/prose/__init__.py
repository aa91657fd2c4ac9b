"""What the words around a formula say: where sentences end, their cues, and how they describe symbols."""
