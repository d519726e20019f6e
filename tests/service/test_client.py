from tests.manual import SERVICE, run_examples
from tests.support import sample


def test_the_manuals_examples_run_on_the_service_inside_an_event_loop(service, monkeypatch, capsys):
    for name, value in service.environment.items():
        monkeypatch.setenv(name, value)
    run_examples(SERVICE)
    printed = capsys.readouterr().out
    assert f"{len(sample())} records accepted" in printed
    stories, news = service.client.alerts(kind="story"), service.client.alerts(kind="novelty")
    assert stories and all(f"story {alert.title}" in printed for alert in stories)
    assert news and all(f"novelty {alert.evidence[0].text}" in printed for alert in news)
