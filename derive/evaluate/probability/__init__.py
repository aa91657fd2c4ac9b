"""Small distributions, and the numbers that probability terms take in them."""
