import threading

from nngp_dashboard.work import turns


def test_a_long_run_pauses_until_a_quick_one_has_ended(monkeypatch):
    monkeypatch.setattr(turns, "_LONGEST_PAUSE", 600)
    monkeypatch.setattr(turns, "_QUICK", -1)
    with turns.taken() as long_gives_way:
        monkeypatch.setattr(turns, "_QUICK", 600)
        with turns.taken() as quick_gives_way:
            paused = threading.Thread(target=long_gives_way)
            paused.start()
            quick_gives_way()
            paused.join(0.1)
            assert paused.is_alive()
        paused.join(60)
        assert not paused.is_alive()


def test_a_long_run_goes_on_even_if_quick_ones_never_stop(monkeypatch):
    monkeypatch.setattr(turns, "_QUICK", -1)
    with turns.taken() as give_way:
        monkeypatch.setattr(turns, "_QUICK", 600)
        with turns.taken():
            paused = threading.Thread(target=give_way)
            paused.start()
            paused.join(60)
            assert not paused.is_alive()
