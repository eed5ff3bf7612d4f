"""What lavaan's `sem()` and semopy's `Model` assume about parameters that are not written."""

from collections import Counter

from symlatent.formats.lavaan.syntax import Parameter, Table
from symlatent.weights import ONE


def fix_scales(table: Table, *, semopy: bool) -> list[tuple[str, str]]:
    """Sets each latent's marker loading to 1, and returns those loadings."""
    loadings: dict[str, dict[str, Parameter]] = {}
    for latent, indicator in table.pairs("=~"):
        loadings.setdefault(latent, {})[indicator] = table.parameters[latent, "=~", indicator]
    fixed = []
    for latent, row in loadings.items():
        candidates = list(row)
        if semopy:  # it takes the first loading without a label, unless one is fixed already
            scaled = any(one.value is not None or one.freed for one in row.values())
            candidates = [name for name in row if not scaled and not row[name].labels]
        if candidates and (marker := row[candidates[0]]).value is None and not marker.freed:
            marker.value = ONE
            fixed.append((latent, candidates[0]))
    return fixed


def sole_indicators(table: Table) -> list[tuple[str, str]]:
    """The loadings whose indicator lavaan gives no residual variance, unless one is written."""
    loadings = table.pairs("=~")
    indicators = Counter(latent for latent, _ in loadings + table.pairs("=~0"))
    factors = Counter(indicator for _, indicator in loadings)
    return [
        (latent, name)
        for latent, name in loadings
        if indicators[latent] == factors[name] == 1 and (name, "~~", name) not in table.parameters
    ]


def covarying_sets(table: Table, *, semopy: bool) -> list[list[str]]:
    """Exogenous latents, exogenous observed variables and terminal outcomes: each set covaries."""
    indicators = {name for _, name in table.pairs("=~")}
    outcomes = {name for name, _ in table.pairs("~")}
    predictors = {name for _, name in table.pairs("~")}
    # lavaan stops treating a predictor as exogenous once its variance or mean is mentioned.
    mentioned = {name for pair in table.pairs("~~") + table.pairs("~1") for name in pair}
    latents, observed, terminal = [], [], []
    for name, is_latent in table.is_latent.items():
        if name in indicators:
            continue
        if name in outcomes:
            if not semopy and name not in predictors:
                terminal.append(name)
        elif is_latent:
            latents.append(name)
        elif name in predictors and (semopy or name not in mentioned):
            observed.append(name)
    return [latents, observed, terminal]
