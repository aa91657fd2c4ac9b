from hypothesis import HealthCheck, settings

pytest_plugins = ["pytester", "tests.commands.scripted"]

# The same examples in every run, and no failure that depends on the machine's load.
settings.register_profile(
    "repeatable",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("repeatable")
