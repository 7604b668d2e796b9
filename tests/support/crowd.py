"""Simulated annotators who label until told to stop, and remember what the server acknowledged."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np


class Crowd:
    """`seats` are (session, annotator). An error that the client does not retry is raised at the end."""

    def __init__(self, seats, truth, flips=0.1):
        self.acknowledged = {}  # label id → (item id, annotator, label)
        self._seats, self._truth, self._flips = seats, truth, flips
        self._latest = [0] * len(seats)  # how many were acknowledged at each seat's latest label
        self._over = threading.Event()

    def __enter__(self):
        threads = ThreadPoolExecutor(len(self._seats))
        self._work = [threads.submit(self._label, seed, *seat) for seed, seat in enumerate(self._seats)]
        return self

    def __exit__(self, *error):
        self._over.set()
        for work in self._work:
            work.result()

    def await_labels(self, count, from_all=False):
        """Until this many more are acknowledged, and if so wished one from every seat."""
        before, deadline = len(self.acknowledged), time.monotonic() + 120
        while len(self.acknowledged) < before + count or (from_all and min(self._latest) <= before):
            for work in self._work:
                if work.done():
                    work.result()
            assert time.monotonic() < deadline, "The labelling has stalled."
            time.sleep(0.005)

    def _label(self, seed, session, name):
        rng, query = np.random.default_rng(seed), None
        while not self._over.is_set():
            if not (query := query or session.query(name).query):
                time.sleep(0.05)
                continue
            label = self._truth(query) * (-1 if rng.random() < self._flips else 1)
            receipt = session.label(query.id, label)
            self.acknowledged[receipt.id] = (query.item_id, name, label)
            self._latest[seed] = len(self.acknowledged)
            query = receipt.next.query

    def lost_and_doubled(self, sessions):
        stored = {
            each.id: (each.item_id, each.annotator, each.label) for one in sessions for each in one.labels()
        }
        lost = [key for key, label in self.acknowledged.items() if stored.get(key) != label]
        return len(lost), len(stored.keys() - self.acknowledged.keys())
