"""Walks documents and collects a result for every link."""
