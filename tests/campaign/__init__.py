"""Generated true and subtly false claims. Run `python -m tests.campaign --claims N --seed S`."""
