"""Each law and each claim as one test, for the files named by `--bregkit` or `bregkit_files`.

pytest loads this in every session, so SymPy is imported only once such a file is collected.
"""

from __future__ import annotations

from collections.abc import Generator, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from bregkit.symbolic.declaration import Declaration
    from bregkit.symbolic.sums.stated import StatedClaim

_FILES = pytest.StashKey[list[Path]]()


def pytest_addoption(parser: pytest.Parser) -> None:
    text = "test the declarations and claims in this file"
    parser.addoption("--bregkit", action="append", default=[], metavar="FILE", help=text)
    parser.addini("bregkit_files", f"{text}, one a line", type="paths")
    scales = "scale the search's budget of work"
    parser.addoption("--bregkit-effort", type=float, default=1, metavar="N", help=scales)


def pytest_configure(config: pytest.Config) -> None:
    given = [
        (config.invocation_params.dir / name).resolve() for name in config.getoption("bregkit")
    ]
    listed = [path.resolve() for path in config.getini("bregkit_files")]
    config.stash[_FILES] = given + listed
    if not 0 < (effort := config.getoption("bregkit_effort")) <= 1000:
        raise pytest.UsageError(f"--bregkit-effort must be above 0 and at most 1000, not {effort}")
    # Someone who names the tests to run does not also want those of the configuration file.
    extra = given if config.args_source is pytest.Config.ArgsSource.ARGS else given + listed
    named = {
        (config.invocation_params.dir / arg.partition("::")[0]).resolve() for arg in config.args
    }
    config.args += [str(path) for path in extra if path not in named]


@pytest.hookimpl(wrapper=True)
def pytest_collect_file(
    file_path: Path, parent: pytest.Collector
) -> Generator[None, Sequence[pytest.Collector], Sequence[pytest.Collector]]:
    others = yield
    files = parent.config.stash[_FILES]
    if not files or file_path.resolve() not in files:
        return others
    is_test = any(map(file_path.match, parent.config.getini("python_files")))
    return [*(others if is_test else ()), Declarations.from_parent(parent, path=file_path)]


def _fail(*lines: str) -> None:
    pytest.fail("\n".join(filter(None, lines)), pytrace=False)


class Declarations(pytest.File):
    def collect(self) -> Iterator[pytest.Collector | pytest.Item]:
        from bregkit.declarations import contents
        from bregkit.symbolic.potential import DeclarationError

        try:
            found = contents(self.path)
        except DeclarationError as error:
            raise self.CollectError(str(error)) from error
        for label, potential in found.declarations.items():
            yield Laws.from_parent(self, name=label, potential=potential)
        for label, claim in found.claims.items():
            yield Claim.from_parent(self, name=label, claim=claim, line=found.lines.get(claim) or 1)


class Laws(pytest.Collector):
    def __init__(self, *, potential: Declaration, **options: Any) -> None:
        super().__init__(**options)
        self.potential = potential

    def collect(self) -> Iterator[pytest.Item]:
        return (
            Law.from_parent(self, name=law, potential=self.potential) for law in self.potential.laws
        )


class Law(pytest.Item):
    def __init__(self, *, potential: Declaration, **options: Any) -> None:
        super().__init__(**options)
        self.potential = potential

    def runtest(self) -> None:
        from bregkit.symbolic.report import prove

        report = prove(self.potential, only=[self.name], effort=self.config.option.bregkit_effort)
        verdict = report[self.name]
        if verdict.excused:
            pytest.skip("it rests on a law that is declared as refuted")
        if verdict.as_declared:
            return
        expected = ", but expect_refuted names it" * (self.name in self.potential.expect_refuted)
        lines = [
            f"{self.name} of {self.potential.name} is {verdict.status}{expected}.",
            verdict.reason,
        ]
        if verdict.witness:
            lines.append(f"witness: {dict(verdict.witness)}")
        if verdict.holds_for:
            lines.append(f"It is proved for {verdict.holds_for}.")
        _fail(*lines, report.remedy)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, f"{self.potential.name}: {self.name}"


class Claim(pytest.Item):
    def __init__(self, *, claim: StatedClaim, line: int, **options: Any) -> None:
        super().__init__(**options)
        self.claim, self.line = claim, line

    def runtest(self) -> None:
        verdict = self.claim.verdict(self.config.option.bregkit_effort)
        if not verdict.as_declared:
            outcome = f"The claim on line {self.line} is {verdict.status}{verdict.remark}."
            _fail(outcome, verdict.statement, verdict.reason, verdict.remedy)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, self.line - 1, self.name
