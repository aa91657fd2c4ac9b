"""Checked documents as HTML: each sign carries its verdict, and a click on it shows why."""
