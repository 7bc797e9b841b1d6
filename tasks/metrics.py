"""The whole service's Prometheus metrics, read from Redis at each scrape."""

from collections.abc import Iterator, Mapping
from itertools import accumulate

from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily, Metric
from prometheus_client.registry import Collector
from prometheus_client.utils import floatToGoString

from bot.service.counters import FIRST_ANSWER_BOUNDS, read
from bot.service.store import Store
from tasks.unfinished import UnfinishedJobs


class Metrics(Collector):
    """Collects what the workers have counted."""

    def __init__(self, store: Store, jobs: UnfinishedJobs) -> None:
        self._store, self._jobs = store, jobs

    def collect(self) -> Iterator[Metric]:
        """Read every metric."""
        counter, gauge, store = CounterMetricFamily, GaugeMetricFamily, self._store
        yield _family(gauge, "queue_depth", "Jobs that wait for a worker", ["queue"], self._jobs.depths())
        yield gauge("crashbot_unfinished_jobs", "Jobs that wait, run or were put off", len(self._jobs))
        yield gauge("crashbot_stuck_jobs", "Jobs that keep meeting a fault", len(self._jobs.stuck()))
        yield gauge(
            "crashbot_oldest_queued_seconds", "Age of the oldest queued job", self._jobs.oldest_queued_seconds()
        )
        yield _family(counter, "jobs", "Attempts at jobs", ["kind", "outcome"], read(store, "jobs"))
        yield _family(counter, "verdicts", "Triages that ended", ["verdict"], read(store, "verdicts"))
        yield _family(counter, "cache_uses", "Environments asked of the cache", ["result"], read(store, "cache"))
        yield _family(
            gauge, "rate_limit_remaining", "Requests left this hour", ["installation"], read(store, "rate_limit")
        )
        answers = read(store, "first_answer")
        totals = accumulate(answers.get(str(bound), 0) for bound in FIRST_ANSWER_BOUNDS)
        buckets = list(zip(map(floatToGoString, FIRST_ANSWER_BOUNDS), totals, strict=True))
        yield HistogramMetricFamily(
            "crashbot_first_answer_seconds", "From the event to the comment", buckets, answers.get("sum", 0)
        )


def _family(
    kind: type[CounterMetricFamily | GaugeMetricFamily],
    name: str,
    text: str,
    labels: list[str],
    values: Mapping[str, float],
) -> Metric:
    family = kind(f"crashbot_{name}", text, labels=labels)
    for label, value in sorted(values.items()):
        family.add_metric(label.split(), value)
    return family
