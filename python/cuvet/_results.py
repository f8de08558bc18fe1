"""What the questions give back. Nothing here holds memory of the library, so all can be pickled."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ._native import Result


class _Record:
    def __repr__(self) -> str:
        fields = ", ".join(f"{name}={value!r}" for name, value in vars(self).items())
        return f"{type(self).__name__}({fields})"

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and vars(other) == vars(self)


class Gpu(_Record):
    """`capability` is (8, 9), or None if it is not known."""

    def __init__(self, name: str | None, capability: tuple[int, int] | None) -> None:
        self.name = name
        self.capability = capability


class Fix(_Record):
    def __init__(self, fix: dict[str, Any]) -> None:
        self.summary: str = fix["summary"]
        self.command: str | None = fix["command"]
        self.needs_root: bool = fix["needs_root"]


class Finding(_Record):
    """`severity` is error, warning or note. The cheapest fix comes first."""

    def __init__(self, finding: dict[str, Any]) -> None:
        self.code: str = finding["code"]
        self.severity: str = finding["severity"]
        self.message: str = finding["message"]
        self.evidence: list[str] = finding["evidence"]
        self.fixes = [Fix(fix) for fix in finding["fixes"]]

    def __str__(self) -> str:
        return f"{self.severity}[{self.code}]: {self.message}"


class Step(_Record):
    """`command` is a line for a shell, or None if the step has none."""

    def __init__(self, step: dict[str, Any]) -> None:
        self.summary: str = step["summary"]
        self.command: str | None = step.get("command")


class Plan(_Record):
    """Changes that mend all that was found. If `checked`, all was judged again with them made."""

    def __init__(self, plan: dict[str, Any]) -> None:
        self.summary: str = plan["summary"]
        self.checked: bool = plan["checked"]
        self.needs_root: bool = plan["needs_root"]
        self.steps = [Step(step) for step in plan["steps"]]
        self.install: list[str] = plan.get("install") or []
        self.remove: list[str] = plan.get("remove") or []
        self.driver: str | None = plan.get("driver")


class Report:
    """True if all works. Printing it gives what the command would print as text.

    `output` is the command's stdout in the format that was asked for, and `remarks` its stderr.
    """

    def __init__(self, result: Result) -> None:
        self.exit_code = result.status
        self.reason = result.reason
        self.output = result.output
        self.remarks = result.remarks
        self._text = result.text
        self._json = result.json
        self._html = result.html

    def __bool__(self) -> bool:
        return self.ok

    def __str__(self) -> str:
        return self._text

    def __repr__(self) -> str:
        return f"<cuvet.{type(self).__name__} {self.verdict}{self.reason and ': '}{self.reason}>"

    def _repr_html_(self) -> str:
        """How a notebook shows it."""
        return self._html

    @property
    def ok(self) -> bool:
        return self.exit_code == 0

    @property
    def verdict(self) -> str:
        """ok, fail or unknown."""
        return str(self.to_dict()["verdict"])

    @property
    def findings(self) -> list[Finding]:
        """The root cause first."""
        return [Finding(finding) for finding in self.to_dict()["findings"]]

    @property
    def plans(self) -> list[Plan]:
        """The cheapest first."""
        return [Plan(plan) for plan in self.to_dict().get("plans") or ()]

    @property
    def files(self) -> list[dict[str, Any]]:
        return list(self.to_dict()["files"])

    def to_dict(self) -> dict[str, Any]:
        """What the command prints with --json."""
        import json

        return dict(json.loads(self._json))


class Answer(Report):
    """True only for a yes. `known` is False where cuvet cannot tell."""

    def __init__(self, feature: str, result: Result) -> None:
        super().__init__(result)
        self.feature = feature
        self.instead = result.instead
        self.known = result.status != 3


class Flags(Report):
    @property
    def flags(self) -> str | None:
        """As the tool takes them; None if there are none, and then the findings say why."""
        flags: str | None = self.to_dict()["result"]["flags"]
        return flags


class Pick(Report):
    """Where it is not `ok`, the findings say why, and a plan may need root."""

    @property
    def versions(self) -> dict[str, str]:
        """Of each package that bears on the GPU, by its name."""
        return {item["name"]: item["version"] for item in self.to_dict()["result"]["packages"]}

    @property
    def passed_over(self) -> list[str]:
        """Why later releases were not taken."""
        return [item["reason"] for item in self.to_dict()["result"]["passed_over"]]


class Diff(Report):
    """`lost` and `gained` are GPUs, as "sm_90"."""

    @property
    def lost(self) -> list[str]:
        return list(self.to_dict()["diff"]["lost"])

    @property
    def gained(self) -> list[str]:
        return list(self.to_dict()["diff"]["gained"])


class Gate(Report):
    @property
    def verdicts(self) -> dict[str, str]:
        """ok, fail or unknown, by each GPU's name or else its target."""
        return {gpu["name"] or gpu["gpu"]: gpu["verdict"] for gpu in self.to_dict()["gate"]["gpus"]}


class NodeGroup(_Record):
    """Nodes that are alike. `hostlist` names them as Slurm does."""

    def __init__(self, group: dict[str, Any]) -> None:
        self.nodes: list[str] = group["nodes"]
        self.hostlist: str = group["hostlist"]
        self.verdict: str = group["verdict"]
        self.findings = [Finding(finding) for finding in group["findings"]]


class Fleet(Report):
    @property
    def groups(self) -> list[NodeGroup]:
        return [NodeGroup(group) for group in self.to_dict()["fleet"]["groups"]]

    @property
    def slurm_exclude(self) -> str | None:
        """The value of --exclude that keeps a job on the nodes that fit, or None."""
        hosts: str | None = self.to_dict()["fleet"]["slurm_exclude"]
        return hosts


class CudaVersion(int):
    """A release as cuDriverGetVersion counts: 12040 is 12.4. `estimated` marks a guess."""

    estimated = False


class Unsupported(RuntimeError):
    """Raised by `require`; `answer` says what is missing, and what to do instead."""

    def __init__(self, answer: Answer) -> None:
        super().__init__(answer)
        self.answer = answer

    def __str__(self) -> str:
        instead = self.answer.instead
        return self.answer.reason + (f"; instead, {instead}" if instead else "")
