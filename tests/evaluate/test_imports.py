import pytest


def test_no_module_imports_another_in_a_circle():
    """The import contracts pass over imports for type checking, which can hide a circle."""
    grimp = pytest.importorskip("grimp")  # it comes with import-linter
    graph = grimp.build_graph("derive", exclude_type_checking_imports=False, cache_dir=None)
    for package in ("derive.evaluate", "derive.evaluate.probability"):
        assert graph.nominate_cycle_breakers(package) == set()
