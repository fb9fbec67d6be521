"""What the server counts for Prometheus. No text of a request is ever a metric's label."""

import time
from collections.abc import Sequence

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, Info
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from comix_pl.prediction.predictor import FLAGS, Predictor
from comix_pl.types import JsonObject

_BUCKETS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60)  # seconds


class Monitor:
    """One server's metrics; docs/guides/shipping.md lists them.

    Attributes:
        registry: What `/metrics` shows.
        waiting: The inputs that are taken and not yet answered.
    """

    def __init__(self, model: Predictor) -> None:
        self.registry = registry = CollectorRegistry()

        def counter(name: str, meaning: str, *labels: str) -> Counter:
            return Counter(f"comix_{name}", meaning, labels, registry=registry)

        about = Info("comix_model", "The model that is served.", registry=registry)
        about.info({"id": model.run.id, "task": model.task})
        self.waiting = Gauge("comix_waiting_inputs", "Inputs in the queue.", registry=registry)
        self._seconds = Histogram(
            "comix_request_seconds", "Time to answer /predict.", buckets=_BUCKETS, registry=registry
        )
        self._requests = counter("requests", "Requests to /predict, by HTTP status.", "status")
        self._inputs = counter("inputs", "Inputs that were answered.")
        self._abstentions = counter("abstentions", "Inputs below the threshold.")
        self._flags = counter("flags", "Answers with a flag.", "flag")
        predictions = counter("predictions", "Labels or tags that were given.", "label")
        self._by_label = {label: predictions.labels(label) for label in model.labels}

    def count_answers(self, answers: Sequence[JsonObject]) -> None:
        self._inputs.inc(len(answers))
        for answer in answers:
            prediction = answer["prediction"]
            if prediction is None:
                self._abstentions.inc()
            for label in prediction if isinstance(prediction, list) else [prediction]:
                if label in self._by_label:
                    self._by_label[label].inc()
            for flag in answer.keys() & {*FLAGS, "cut"}:
                self._flags.labels(flag).inc()

    def timing(self, app: ASGIApp) -> ASGIApp:
        """Middleware that counts and times the requests to /predict, refused ones too."""

        async def timed(scope: Scope, receive: Receive, send: Send) -> None:
            start = time.perf_counter()

            async def send_and_count(message: Message) -> None:
                if message["type"] == "http.response.start":
                    self._requests.labels(message["status"]).inc()
                    self._seconds.observe(time.perf_counter() - start)
                await send(message)

            await app(scope, receive, send_and_count if scope.get("path") == "/predict" else send)

        return timed
