"""What a fit returns. Every number in it is an estimate in floating point."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from symlatent.model import Model
from symlatent.results import Result, arrow, counted, listing, paragraph

_CRITERIA = {"bic": "BIC", "hannan-quinn": "Hannan-Quinn", "l1": "L1-penalised score"}
_REMARKS = {
    "scale": "fixed, to set the latent's scale",
    "unpinned": "not pinned down by the covariances",
    "penalised": "",
}
_MOST_TIES_SHOWN = 12


class EstimatedWeight(NamedTuple):
    cause: str
    effect: str
    value: float
    status: str
    """`pinned`, `unpinned`, `scale` (set to 1) or `penalised` (from an L1 fit)."""
    standard_error: float | None
    """Only for pinned weights. It takes the graph as given."""

    def remark(self) -> str:
        return _REMARKS.get(self.status, f"± {self.standard_error or 0:.2g}")


@dataclass(frozen=True)
class Estimate(Result):
    """One graph at its best fit."""

    model: Model
    score: float
    gap: float
    """How much worse the score is than the best."""
    tied: bool
    """Whether it is among the best: as good a score, with as few edges."""
    log_likelihood: float
    deviance: float
    parameters: int
    weights: tuple[EstimatedWeight, ...]
    variances: dict[str, tuple[float, ...]]
    """Each variable's noise variance in each domain."""

    @property
    def unpinned(self) -> tuple[tuple[str, str], ...]:
        """The edges whose weights can change while every covariance stays the same."""
        return tuple(weight[:2] for weight in self.weights if weight.status == "unpinned")

    def to_json(self) -> dict[str, Any]:
        edges = [[weight.cause, weight.effect, repr(weight.value)] for weight in self.weights]
        return {
            "model": self.model.to_json() | {"edges": edges},
            "score": self.score,
            "gap": self.gap,
            "tied": self.tied,
            "log_likelihood": self.log_likelihood,
            "deviance": self.deviance,
            "parameters": self.parameters,
            "weights": [weight._asdict() for weight in self.weights],
            "unpinned": [list(edge) for edge in self.unpinned],
            "variances": {name: list(values) for name, values in self.variances.items()},
        }

    def graph_text(self) -> str:
        return ", ".join(arrow(*weight[:2]) for weight in self.weights) or "no edges"

    def __str__(self) -> str:
        edges = [arrow(*weight[:2]) for weight in self.weights]
        width = max(map(len, edges), default=0)
        lines = [f"latent: {listing(self.model.latent)}; {counted(len(edges), 'edge')}"]
        for edge, weight in zip(edges, self.weights):
            lines.append(f"{edge:{width}}  {weight.value:>9.4g}  {weight.remark()}".rstrip())
        return "\n".join(lines)


@dataclass(frozen=True)
class Fit(Result):
    """The best graphs for some data, best first."""

    ranking: tuple[Estimate, ...]
    criterion: str
    domains: dict[str, int]
    """The number of samples in each."""
    candidates: int
    heterogeneous: bool
    """False if the variances change too little between domains for latents to be identified."""
    notes: tuple[str, ...]

    @property
    def best(self) -> Estimate:
        return self.ranking[0]

    @property
    def model(self) -> Model:
        """The best model, or the first of the `ties`."""
        return self.best.model

    @property
    def ties(self) -> tuple[Estimate, ...]:
        """All the best, between which the data do not choose. Most often there is one."""
        return tuple(estimate for estimate in self.ranking if estimate.tied)

    @property
    def degrees_of_freedom(self) -> int:
        """How many more distinct covariances there are than parameters in the best model."""
        count = len(self.model.observed)
        return len(self.domains) * count * (count + 1) // 2 - self.best.parameters

    def to_json(self) -> dict[str, Any]:
        ranking = [estimate.to_json() for estimate in self.ranking]
        return {
            "estimate": True,
            "model": ranking[0]["model"],
            "ties": [item["model"] for item in ranking if item["tied"]],
            "unpinned": ranking[0]["unpinned"],
            "heterogeneous": self.heterogeneous,
            "criterion": self.criterion,
            "candidates": self.candidates,
            "domains": self.domains,
            "degrees_of_freedom": self.degrees_of_freedom,
            "ranking": ranking,
            "notes": [*self.notes],
        }

    def __str__(self) -> str:
        best, ties, criterion = self.best, self.ties, _CRITERIA[self.criterion]
        samples = counted(sum(self.domains.values()), "sample")
        labels = f" ({listing([*self.domains])})" if len(self.domains) > 1 else ""
        read = (
            f"Read {samples} of {listing(self.model.observed)} in "
            f"{counted(len(self.domains), 'domain')}{labels}. "
            f"Searched {counted(self.candidates, 'graph')}."
        )
        lines = ["an estimate from data, in floating point; not a verdict", paragraph(read)]
        if not self.heterogeneous:
            cause = "variances that barely change beyond chance" if labels else "one domain"
            warning = (
                f"With {cause}, the data cannot identify latents. That takes noise variances "
                "that change, each in its own way, between domains."
            )
            lines.append(paragraph(warning))
        lines.append("")
        if len(ties) > 1:
            lines.append(f"  {len(ties):,} models tie: the data do not choose between them.")
        for number, estimate in enumerate(ties[:_MOST_TIES_SHOWN], 1):
            title = "Estimated model" + (f" {number}" if len(ties) > 1 else "")
            lines.append(f"  {title}, " + str(estimate).replace("\n", "\n    "))
        if len(ties) > _MOST_TIES_SHOWN:
            lines.append(f"  The JSON form lists the other {len(ties) - _MOST_TIES_SHOWN:,}.")
        lines.append(
            f"  {criterion} {best.score:,.2f}, {counted(best.parameters, 'parameter')}; deviance "
            f"{best.deviance:,.2f} on {counted(self.degrees_of_freedom, 'degree')} of freedom."
        )
        if runners_up := self.ranking[len(ties) :]:
            lines += ["", f"  Runners-up, with their estimated gap in {criterion}:"]
            lines += [f"    {other.gap:>+9.2f}  {other.graph_text()}" for other in runners_up]
        if self.notes:
            lines += ["", *(paragraph(note, "Note") for note in self.notes)]
        return "\n".join(lines)
