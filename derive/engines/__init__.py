"""Search: each engine takes a claim with its hypotheses, and knows nothing of documents."""
