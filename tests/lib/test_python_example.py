from support import ROOT


def test_the_manuals_example_runs(small):
    namespace = {}
    exec((ROOT / "docs/python.md").read_text().split("```python")[1].split("```")[0], namespace)
    assert namespace["eer"] < 0.3
