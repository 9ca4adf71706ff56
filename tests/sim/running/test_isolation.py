from criblab.sim.running import isolation


def test_the_parent_counts_only_the_time_that_it_is_awake(here, monkeypatch):
    now = [0.0]
    monkeypatch.setattr(isolation.time, "monotonic", lambda: now[0])
    process = isolation._Process(here / "shared", {})
    monkeypatch.setattr(isolation, "_shared", process.shared)

    def overdue_after(*gaps):
        for gap in gaps:
            now[0] += gap
            overdue = process._is_overdue()
        return overdue

    isolation._heartbeat(2)
    assert not overdue_after(0, 3600, *[0.25] * 18)
    isolation._heartbeat(2)
    assert not overdue_after(0, *[0.25] * 20)
    assert overdue_after(0.25)
