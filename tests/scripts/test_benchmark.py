import pytest


@pytest.mark.slow
def test_the_benchmark_reports_each_case_and_its_ratio(criblab):
    found = criblab(
        "benchmark", "standard", "short", "--seconds", 0.02, "--rounds", 1, "--json"
    ).json
    speeds = found["games_per_cpu_second"]
    assert list(speeds) == ["standard", "short"]
    assert found["ratios"] == {"short / standard": speeds["short"] / speeds["standard"]}
    assert "Did you mean 'plain'" in criblab("benchmark", "plan").err
