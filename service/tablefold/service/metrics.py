"""What a server counts, for Prometheus."""

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector


class Metrics:
    def __init__(self) -> None:
        self.registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)

        def counter(name: str, about: str, *labels: str) -> Counter:
            return Counter(name, about, labels, namespace="tablefold", registry=registry)

        def gauge(name: str, about: str) -> Gauge:
            return Gauge(name, about, namespace="tablefold", registry=registry)

        self.events = counter("events", "Events that this server has appended.")
        self.conflicts = counter("conflicts", "Appends that another server got ahead of.")
        self.errors = counter("errors", "Failed calls, moves and subscriptions.", "reason")
        self.live_matches = gauge("live_matches", "Matches in memory.")
        self.streams = gauge("streams", "Open streams.")
        self.redis_up = gauge("redis_up", "1 while Redis answers.")
        self.redis_full = gauge("redis_full", "1 while Redis is out of memory.")
        self.database_up = gauge("database_up", "1 while the archive's database can be used.")
        self.archive_backlog = gauge("archive_backlog", "Closed matches that are not archived yet.")
        self.archived = counter("archived", "Matches that this server has archived.")
        self.append_seconds = Histogram(
            "append_seconds",
            "The round trip of a batch of appends.",
            namespace="tablefold",
            registry=registry,
            buckets=(0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.1, 0.5, 2),
        )
