"""Generates the workspaces that the benchmark measures. The same size always gives the same bytes."""

import json
import random
import subprocess
from collections.abc import Iterator
from pathlib import Path

WORDS = """the a of to and in for with before after each every never always keep check write read run change test review
module function request response error invoice refund customer amount currency migration schema index query cache
release branch commit message document example configuration dependency interface boundary timeout retry""".split()


class Writer:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.random = random.Random(1)
        (root / ".git").mkdir(parents=True, exist_ok=True)

    def write(self, name: str, text: str) -> None:
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")

    def sentence(self) -> str:
        return " ".join(self.random.choices(WORDS, k=self.random.randint(8, 16))).capitalize() + "."

    def prose(self, lines: int, margin: str = "") -> str:
        return "".join(f"{margin}- {self.sentence()}\n" for _ in range(lines))

    def code(self, lines: int) -> Iterator[str]:
        for _ in range(lines):
            name, call, argument = self.random.choices(WORDS, k=3)
            yield f"    {name}_{self.random.randrange(1000)} = {call}({argument}, {self.random.randrange(1000)})\n"

    def modes(self, slugs: list[str], lines: int) -> str:
        return "customModes:\n" + "".join(
            f"  - slug: {slug}\n    name: Mode {slug}\n    roleDefinition: {self.sentence()}\n"
            f"    whenToUse: {self.sentence()}\n    customInstructions: |\n{self.prose(lines, ' ' * 6)}"
            "    groups:\n      - read\n      - - edit\n        - fileRegex: \\.(md|py)$\n"
            for slug in slugs
        )


def typical(root: Path) -> Path:
    """A large real-world set-up: a 43 kB modes file, and 210 kB of rules that mostly belong to a few modes."""
    writer = Writer(root)
    slugs = [f"mode-{number}" for number in range(12)]
    writer.write(".roomodes", writer.modes(slugs, 37))
    for number in range(3):
        writer.write(f".roo/rules/0{number}-general.md", writer.prose(20))
    for number in range(36):
        writer.write(f".roo/rules-{slugs[number % 6]}/{number:02}-rule.md", writer.prose(68))
    return root


def large(root: Path, times: int) -> Path:
    """`times` × (100 modes, 1,000 rule files, 500 briefings, 10,000 source files and 20,000 log lines)."""
    writer = Writer(root)
    slugs = ["rooroo-developer", *(f"mode-{number}" for number in range(1, 100 * times))]
    writer.write(".roomodes", writer.modes(slugs, 3))
    for number in range(1000 * times):
        folder = "rules" if number % 100 == 0 else f"rules-{slugs[number // 10]}"
        writer.write(f".roo/{folder}/{number:05}-rule.md", writer.prose(2 if folder == "rules" else 30))

    queue = []
    for number in range(10_000 * times):
        source, lines = f"src/package{number // 100}/module{number}.py", list(writer.code(40))
        writer.write(source, f"def work_{number}():\n" + "".join(lines))
        if number % 20 == 0:
            task, goal = f"ROO#TASK_{number}", writer.sentence()
            copy = "```python\n" + "".join(lines[5:12]) + "```\n" if number % 200 == 0 else ""
            briefing = f".rooroo/tasks/{task}/context.md"
            writer.write(briefing, f"# {goal}\n\n{writer.prose(10)}\nSee [the module]({source}#L3-L9).\n\n{copy}")
            queue.append({"taskId": task, "suggested_mode": slugs[0], "context_file_path": briefing, "goal_for_expert": goal})
    writer.write(".rooroo/queue.jsonl", "".join(json.dumps(task) + "\n" for task in queue))

    event = {"timestamp": "2026-01-05T09:00:00Z", "agent_slug": "rooroo-navigator", "severity": "INFO", "event_type": "TRIAGE"}
    events = (event | {"task_id": f"ROO#OLD_{n // 8}", "details": {"message": writer.sentence()}} for n in range(20_000 * times))
    writer.write(".rooroo/logs/activity.jsonl", "".join(json.dumps(event) + "\n" for event in events))
    return root


def crowded(root: Path, unrelated: int) -> Path:
    """The typical set-up, with a rule that names 200 source files, amid `unrelated` others."""
    writer = Writer(root)
    named = [f"src/package{number}/main.py" for number in range(200)]
    for name in [*named, *(f"src/package{number // 100}/module{number}.py" for number in range(unrelated))]:
        writer.write(name, "")
    writer.write(".roo/rules/10-map.md", "".join(f"- `{name}`\n" for name in named))
    return typical(root)


def with_tasks(root: Path, briefings: int, sources: int) -> Path:
    """The typical set-up, with a rule that names a missing file, and with queued briefings that link to sources."""
    writer = Writer(root)
    for number in range(sources):
        writer.write(f"src/package{number // 100}/module{number}.py", "".join(writer.code(40)))
    queue = []
    for number in range(briefings):
        task, briefing = f"ROO#TASK_{number}", f".rooroo/tasks/ROO#TASK_{number}/context.md"
        target = f"src/package0/module{number % 100}.py" if number % 10 else "src/gone.py"
        writer.write(briefing, f"# {writer.sentence()}\n\n{writer.prose(10)}\nSee [the module]({target}).\n")
        queue.append({"taskId": task, "suggested_mode": "rooroo-developer", "context_file_path": briefing, "goal_for_expert": "Go."})
    writer.write(".rooroo/queue.jsonl", "".join(json.dumps(task) + "\n" for task in queue))
    writer.write(".roo/rules/10-map.md", "All access goes through `src/package0/gone.py`.\n")
    return typical(root)


def changed(root: Path, times: int) -> Path:
    """`times` × (200 modes with a rule each, and 2,000 source files) in git, and then every `fileRegex` changed."""
    writer = Writer(root)
    slugs = [f"mode-{number}" for number in range(200 * times)]
    first, *rest = writer.modes(slugs, 3).split("\\.(md|py)$")
    for slug in slugs:
        writer.write(f".roo/rules-{slug}/rule.md", writer.prose(10))
    for number in range(2000 * times):
        writer.write(f"src/package{number // 10}/module{number}.py", "")
    git = ["git", "-c", "user.name=bench", "-c", "user.email=bench@example.com", "-c", "gc.auto=0"]
    for endings in ("md", "(md|py)"):
        writer.write(".roomodes", first + "".join(f"^src/package{n}/.*\\.{endings}${after}" for n, after in enumerate(rest)))
        for command in (["init", "-q"], ["add", "-A"], ["commit", "-qm", "Start"]) if endings == "md" else []:
            subprocess.run([*git, *command], cwd=root, check=True)
    return root
