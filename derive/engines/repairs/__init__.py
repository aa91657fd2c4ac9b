"""The search for one small edit that makes a failing claim hold."""
