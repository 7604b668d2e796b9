"""The default method: the adaptive learner gives the model and the flip rates, and trees help it judge."""

import numpy as np
from scipy.special import logit

from halfwise.core.arrays import Floats, Indices
from halfwise.core.fitting.judging import blend
from halfwise.core.fitting.labels import NoisyLabels, Outcome, Report
from halfwise.core.fitting.trees import with_trees
from halfwise.core.learners.adaptive.learner import Adaptive
from halfwise.core.learners.adaptive.settings import AdaptiveSettings
from halfwise.core.learners.protocol import Answer, Query
from halfwise.core.models.protocol import Model
from halfwise.core.sources.pool import Pool

# A label far from the boundary hardly moves it. So of more than `MOST_ITEMS`, the learner hears
# `FIRST_ITEMS` at random, and then those that it is least sure of, whatever their labels.
FIRST_ITEMS, MOST_ITEMS = 8000, 24_000
MOST_FEATURES = 500  # past which a second, linear learner takes too long
AT_ONCE = 16_384


def fit_adaptive(pool: Pool, labels: NoisyLabels, *, linear: bool, seed: int, report: Report) -> Outcome:
    model, predicted, evidence = _learn(pool, labels, linear, seed, report)
    if "embedding" in pool.kinds:  # One coordinate of it means nothing, and a tree splits on one.
        return Outcome(model, labels, blend([predicted], [1], evidence) + evidence)
    report(0.55, "Judging the labels")
    judges = [predicted]
    if not linear and pool.dimension <= MOST_FEATURES:  # Too stiff to bend to a few wrong labels.
        judges.append(_learn(pool, labels, True, seed, lambda done, step: None)[1])
    x = pool.x if len(labels.items) == len(pool) else pool.x[labels.items]
    predicted = with_trees(x, judges, evidence, seed, lambda done, step: report(0.6 + 0.4 * done, step))
    return Outcome(model, labels, predicted + evidence)


def _learn(
    pool: Pool, labels: NoisyLabels, linear: bool, seed: int, report: Report
) -> tuple[Model, Floats, Floats]:
    """The model and, for each item, its log odds without its own labels, and the evidence of those."""
    settings = AdaptiveSettings(features="linear" if linear else "auto")
    learner = Adaptive(pool, settings, seed=seed)
    order = np.random.default_rng(seed).permutation(len(labels.items))
    first, unheard = np.split(order, [len(order) if len(order) <= MOST_ITEMS else FIRST_ITEMS])
    report(0, "Learning")
    _tell(learner, labels, first)
    evidence = labels.evidence(_flips(learner, labels))  # while the items are still a fair sample

    positive = np.empty(len(order))
    if len(unheard):
        report(0.1, "Finding the rows near the boundary")
        sureness = np.abs(_chances(learner.model(), pool, labels.items[unheard]) - 0.5)
        nearest, unheard = np.split(unheard[np.argsort(sureness)], [MOST_ITEMS - FIRST_ITEMS])
        report(0.2, "Learning from the rows near the boundary")
        _tell(learner, labels, nearest)
        positive[unheard] = _chances(learner.model(), pool, labels.items[unheard])
    opinions = learner.opinions()
    positive[np.searchsorted(labels.items, opinions.items)] = opinions.predicted
    return learner.model(), logit(np.clip(positive, 1e-3, 1 - 1e-3)), evidence


def _tell(learner: Adaptive, labels: NoisyLabels, places: Indices) -> None:
    told = np.isin(labels.place, places)
    parts = labels.items[labels.place[told]], labels.label[told], labels.annotator[told]
    for item, label, annotator in zip(*(part.tolist() for part in parts), strict=True):
        learner.tell(Answer(Query(item=item), label, str(annotator), purpose="imported"))


def _flips(learner: Adaptive, labels: NoisyLabels) -> Floats:
    """Whoever the learner has not heard gets the mean of the others' rates."""
    heard = {
        int(each.name): (each.on_negatives.value, each.on_positives.value) for each in learner.annotators()
    }
    usual = np.mean(list(heard.values()), axis=0)
    return np.array([heard.get(number, usual) for number in range(labels.annotator.max() + 1)])


def _chances(model: Model, pool: Pool, items: Indices) -> Floats:
    parts = np.array_split(items, 1 + len(items) // AT_ONCE)
    return np.concatenate([np.asarray(model.probabilities(pool.x[part])) for part in parts])
