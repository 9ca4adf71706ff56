from pathlib import Path

import pytest

from criblab.reports import benchmark
from criblab.sim import replay
from criblab.sim.plugins.worth.compiler import machine


@pytest.mark.slow
def test_the_benchmark_reports_each_case_and_its_ratio(criblab):
    found = criblab(
        "benchmark", "standard", "short", "--seconds", 0.02, "--rounds", 1, "--json"
    ).json
    speeds = found["games_per_cpu_second"]
    assert list(speeds) == ["standard", "short"]
    assert found["ratios"] == {"short / standard": speeds["short"] / speeds["standard"]}
    assert "Did you mean 'plain'" in criblab("benchmark", "plan").err


@pytest.mark.slow
def test_the_cases_for_learners_tell_steps_from_games(criblab):
    cases = "env_steps", "decision_arrays", "kept_decisions"
    found = criblab("benchmark", *cases, "--seconds", 0.02, "--rounds", 1, "--json").json
    assert list(found["steps_per_cpu_second"]) == ["env_steps"]
    assert list(found["games_per_cpu_second"]) == ["decision_arrays", "kept_decisions"]


def test_a_first_match_is_timed_with_an_empty_cache(criblab, monkeypatch):
    seen = []

    def run(command, env, **_):
        seen.append((command[-3:], list(Path(env["CRIBLAB_CACHE"]).iterdir())))

    monkeypatch.setattr(benchmark.subprocess, "run", run)
    found = criblab("benchmark", "first_schell", "--json").json
    assert seen == [(["match", "schell", "greedy"], [])]
    assert (list(found["first_match_seconds"]), found["ratios"]) == (["first_schell"], {})


def test_each_plugin_is_an_example_and_is_measured_against_what_it_builds_on():
    examples = Path(__file__).parents[2] / "examples"
    assert all((benchmark.EXAMPLES / f).samefile(examples / f) for f in benchmark.PLUGINS.values())
    speeds = {"schell": 100, "champion_schell": 10, "worth_careful": 30, "worth_veto": 6}
    assert benchmark.ratios(speeds) == {
        "worth_careful / schell": 0.3,
        "worth_veto / champion_schell": 0.6,
    }


@pytest.mark.slow
def test_the_veto_makes_the_same_choices_in_both_forms():
    worth, plain = (
        replay([benchmark.EXAMPLES / benchmark.PLUGINS[case], "schell"], range(60), seed=1)
        for case in ("worth_veto", "plain_veto")
    )
    assert [record["deals"] for record in worth] == [record["deals"] for record in plain]


@pytest.mark.slow
def test_the_edited_plugin_is_compiled_afresh_in_each_round(monkeypatch):
    built, build = [], machine._compile

    def noted(*arguments):
        built.append(build(*arguments))
        return built[-1]

    monkeypatch.setattr(machine, "_compile", noted)
    monkeypatch.setattr(benchmark, "EDITED_GAMES", 100)
    [speed] = benchmark.benchmark(["worth_edited"], rounds=1)
    assert speed.case == "worth_edited"
    assert len(built) == 4  # Both functions are compiled to warm up, and again in the round.
