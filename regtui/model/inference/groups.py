"""Whether groups that were fitted apart have the same coefficients."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from regtui.data.columns import Matrix, Vector
from regtui.errors import UserError
from regtui.formula.codings import contrast_of
from regtui.formula.learning import learners
from regtui.formula.syntax import Node
from regtui.formula.terms import group_label
from regtui.model.design.layout import INTERCEPT
from regtui.model.inference.distributions import chi_square_tail
from regtui.model.inference.estimate import Estimate
from regtui.model.inference.validation.folds import distinct_keys

SINGULAR = 1e-11  # the least eigenvalue of a correlation matrix that is more than rounding


class WaldTest(NamedTuple):
    statistic: float  # χ²
    df: int
    p_value: float


@dataclass(frozen=True)
class GroupTests:
    """Only coefficients that mean the same in every group are compared."""

    groups: list[str]  # those that have standard errors
    each: dict[str, WaldTest]  # by the coefficient's name
    slopes: WaldTest | None  # all but the intercept together
    everything: WaldTest
    left_out: list[str]


def groups_differ(groups: Mapping[str, Estimate]) -> GroupTests:
    """Wald tests from each group's own covariance, so that the groups need not share a variance."""
    groups = {level: fit for level, fit in groups.items() if fit.model.df and not fit.model.perfect}
    fits = list(groups.values())
    if len(fits) < 2:
        raise UserError("Fewer than two groups have standard errors, so there is nothing to compare.")
    _refuse_shared_clusters(fits)
    unsettled = _unsettled(fits)
    places = [_comparable(fit, unsettled) for fit in fits]
    names = [name for name in places[0] if all(name in own for own in places)]
    if not names:
        raise UserError(
            "No coefficient means the same in every group, so the groups cannot be compared.",
            "A transform such as poly() or scale() is learned in each group: write I(x^2), or use --let.",
        )

    def test(chosen: Sequence[str]) -> WaldTest:
        columns = [np.array([own[name] for name in chosen]) for own in places]
        estimates = [fit.coefficients[at] for fit, at in zip(fits, columns, strict=True)]
        return _wald(estimates, [fit.covariance(at) for fit, at in zip(fits, columns, strict=True)])

    slopes = [name for name in names if name != INTERCEPT]
    every = dict.fromkeys(name for fit in fits for name in fit.names)
    return GroupTests(
        groups=list(groups),
        each={name: test([name]) for name in names},
        slopes=test(slopes) if slopes else None,
        everything=test(names),
        left_out=[name for name in every if name not in names],
    )


def _wald(estimates: Sequence[Vector], covariances: Sequence[Matrix]) -> WaldTest:
    """Q = Σ (bᵢ - b)′ Vᵢ⁻¹ (bᵢ - b), at the b that makes it least. NaN if some Vᵢ is singular."""
    df = (len(estimates) - 1) * len(estimates[0])
    roots = []  # each R has R′R = V⁻¹
    for covariance in covariances:
        errors = np.sqrt(covariance.diagonal())
        if not (errors > 0).all():
            return WaldTest(np.nan, df, np.nan)
        sizes, axes = np.linalg.eigh(covariance / np.outer(errors, errors))
        if sizes[0] < SINGULAR:
            return WaldTest(np.nan, df, np.nan)
        roots.append((axes / np.sqrt(sizes)).T / errors)
    gaps = np.concatenate([root @ (b - estimates[0]) for root, b in zip(roots, estimates, strict=True)])
    basis = np.linalg.qr(np.vstack(roots)).Q
    statistic = float(np.sum((gaps - basis @ (basis.T @ gaps)) ** 2))
    return WaldTest(statistic, df, chi_square_tail(statistic, df))


def _refuse_shared_clusters(fits: Sequence[Estimate]) -> None:
    """The test takes the groups to be independent, which they are not if a cluster has rows in several."""
    for cluster in fits[0].model.clustering:
        found = [distinct_keys(fit.model, cluster) for fit in fits]
        keys = np.concatenate([np.empty(0, np.uint64), *(each for each in found if each is not None)])
        if len(np.unique(keys)) < len(keys):
            raise UserError(
                f"Clusters of {group_label(cluster)} span the groups, so their fits are not independent.",
                "Fit one model with the group as an interaction, and test that with anova --type 2.",
            )


def _unsettled(fits: Sequence[Estimate]) -> set[Node]:
    """The variables that are coded differently from group to group."""
    found = set()
    for node in fits[0].model.formula.variables:
        levels = [tuple(fit.model.layout.levels.get(node, ())) for fit in fits]
        # Indicators need only share their reference level.
        codings = {each[:1] if contrast_of(node) == "treatment" else each for each in levels}
        if learners([node]) or len(codings) > 1:
            found.add(node)
    return found


def _comparable(fit: Estimate, unsettled: set[Node]) -> dict[str, int]:
    """The column of each coefficient whose meaning does not hang on this group's rows."""
    formula, columns = fit.model.formula, fit.model.layout.columns
    usable = ~fit.aliasing[1].any(axis=1) & (fit.errors > 0)
    if learners([formula.response]):
        usable[:] = False
    for coded in (set(term) for term in formula.terms if unsettled.intersection(term)):
        # A term is measured where the rest of each interaction with it is zero. So is the intercept.
        for term, at in columns.items():
            if coded.issuperset(term):
                usable[at] = False
        if INTERCEPT in fit.names:
            usable[0] = False
    times = Counter(fit.names)
    return {name: column for column, name in enumerate(fit.names) if usable[column] and times[name] == 1}
