"""What a study's finished runs show: runs.csv, summary.csv and the report."""

from collections.abc import Iterator
from pathlib import Path

from lingodroids.host.comparison import Entrant, write_comparison
from lingodroids.host.estimates import Estimate, mean_of
from lingodroids.host.measures import MEASURES, estimates_of
from lingodroids.host.summary import Summary, read_summary
from lingodroids.host.tables import Row, write_csv
from lingodroids.tools.study.design import Condition, Design, spelt
from lingodroids.tools.study.runner import Ledger
from lingodroids.tools.study.trial import code_digest, read_provenance, run_name

STATISTICS = ("n", "mean", "sd", "low", "high", "min", "max")
DIFFERENCE = tuple(f"difference_{name}" for name in STATISTICS)


class Findings:
    def __init__(self, design: Design, ledger: Ledger) -> None:
        self._design, self._ledger = design, ledger
        self._provenances = {name: read_provenance(path) for name, path in ledger.finished.items()}
        self._summaries = {name: read_summary(path) for name, path in ledger.finished.items()}
        conditions = design.conditions.values()
        self.means = [self._mean(each) for each in conditions]
        self.differences = [self._difference(each) for each in conditions if each.baseline]

    def write(self, folder: Path) -> None:
        [first, *_] = self._design.conditions.values()
        labels = list(_labels(first))
        provenance = ("seed", "status", "problem", "folder", "code", "resumed")
        write_csv(folder / "runs.csv", (*labels, *provenance, *MEASURES), self._run_rows(folder))
        columns = (*labels, "measure", *STATISTICS, "paper", "baseline", *DIFFERENCE)
        write_csv(folder / "summary.csv", columns, self._summary_rows())
        caption = f"A simulated study: {self._design.title}"
        write_comparison(folder, caption, self.means, self.differences, self.warnings, True)

    @property
    def warnings(self) -> list[str]:
        planned = sum(len(each.seeds) for each in self._design.conditions.values())
        done, made = len(self._ledger.finished), self._provenances.values()
        stale = sum(each.code != (code_digest(),) for each in made)
        resumed = sum(each.resumed for each in made)
        cautions = {
            f"Only {done} of {planned} runs are finished, and only those count.": done < planned,
            f"{stale} of the runs were made by other code than this. "
            "To make them again, give another --out.": stale,
            f"{resumed} of the runs were cut short and resumed, as after a power cut, "
            "so their seeds alone do not repeat them.": resumed,
        }
        failures = [f"{name} failed: {problem}" for name, problem in self._ledger.failed.items()]
        return [text for text, applies in cautions.items() if applies] + failures

    def _runs(self, name: str) -> dict[int, Summary]:
        """The finished runs of a condition, by seed."""
        runs = {seed: run_name(name, seed) for seed in self._design.conditions[name].seeds}
        return {seed: self._summaries[run] for seed, run in runs.items() if run in self._summaries}

    def _mean(self, condition: Condition) -> Entrant:
        runs = self._runs(condition.name).values()
        remark = f"{len(runs)} of {len(condition.seeds)} seeds"
        if condition.parent:
            remark += f", branched from {condition.parent} at {condition.stage}"
        means = {key: mean for key, measure in MEASURES.items() if (mean := measure.over(runs))}
        return Entrant(condition.name, remark, means)

    def _difference(self, condition: Condition) -> Entrant:
        ours, theirs = self._runs(condition.name), self._runs(condition.baseline)
        pairs = [(_figures(ours[seed]), _figures(theirs[seed])) for seed in ours if seed in theirs]
        gaps = {
            key: [a[key] - b[key] for a, b in pairs if key in a and key in b] for key in MEASURES
        }
        means = {key: mean for key, each in gaps.items() if (mean := mean_of(each))}
        return Entrant(condition.name, f"less {condition.baseline}", means)

    def _run_rows(self, study: Path) -> Iterator[Row]:
        for condition in self._design.conditions.values():
            for seed in condition.seeds:
                name, row = run_name(condition.name, seed), _labels(condition) | {"seed": seed}
                if folder := self._ledger.finished.get(name):
                    made = self._provenances[name]
                    row |= {"status": "finished", "folder": str(folder.relative_to(study))}
                    row |= {"code": " ".join(made.code), "resumed": made.resumed}
                    yield row | _figures(self._summaries[name])
                else:
                    problem = self._ledger.failed.get(name)
                    yield row | {
                        "status": "failed" if problem else "unfinished",
                        "problem": problem,
                    }

    def _summary_rows(self) -> Iterator[Row]:
        differences = {each.name: each.estimates for each in self.differences}
        for condition, means in zip(self._design.conditions.values(), self.means, strict=True):
            for key, measure in MEASURES.items():
                row = _labels(condition) | {"measure": key, "paper": measure.paper}
                row |= zip(STATISTICS, _statistics(means.estimates.get(key)), strict=False)
                if condition.baseline:
                    difference = _statistics(differences[condition.name].get(key))
                    row |= zip(
                        ("baseline", *DIFFERENCE), (condition.baseline, *difference), strict=False
                    )
                yield row


def _figures(summary: Summary) -> dict[str, float]:
    return {key: estimate.mean for key, estimate in estimates_of(summary).items()}


def _statistics(estimate: Estimate | None) -> tuple[float | None, ...]:
    if not estimate:
        return (0,)
    values, interval = estimate.values, estimate.interval or (None, None)
    return len(values), estimate.mean, estimate.deviation, *interval, min(values), max(values)


def _labels(condition: Condition) -> Row:
    cell = {
        key: value if isinstance(value, int | float) else spelt(value)
        for key, value in condition.cell.items()
    }
    return {"condition": condition.name, "variant": condition.variant, **cell}
