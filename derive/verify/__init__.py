"""The deciders and the search for a repair. Only this package makes a verdict."""
