"""A Roo workspace and a home folder in which an editor can run without touching the user's own."""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

EDITORS = Path(__file__).resolve().parent.parent

MODE = """
  - slug: review
    name: Review 🔍
    roleDefinition: You review changes.
    whenToUse: Before a merge.
    groups: [Read]
"""

FILES = {
    ".git/HEAD": "",
    ".roo/rules-review/tone.md": "Be brief.\n",
    ".roo/rules_code/tabs.md": "Use tabs.\n",
    "web/pyproject.toml": "",
    "web/pay.py": "def pay(cart):\n    # TODO: reject negative amounts\n    return charge(cart.total)\n",
}


class InWorkspace(unittest.TestCase):
    """Each test gets a team of experts, a mode `review` with one error, a misplaced folder and a TODO."""

    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.base = Path(folder.name).resolve()
        self.root = self.base / "my shop"
        for name, text in FILES.items():
            self.write(name, text)
        (self.base / "tmp").mkdir()
        inherited = {name: value for name, value in os.environ.items() if not name.startswith(("XDG_", "TMUX"))}
        self.env = inherited | {"HOME": str(self.base / "home"), "TMPDIR": str(self.base / "tmp"), "LC_ALL": "C.UTF-8"}
        self.roo_ls("init", "--team")
        self.write(".roomodes", self.read(".roomodes").replace("customModes:\n", "customModes:" + MODE, 1))

    def write(self, name, text):
        (self.root / name).parent.mkdir(parents=True, exist_ok=True)
        (self.root / name).write_text(text, encoding="utf-8")

    def read(self, name):
        return (self.root / name).read_text(encoding="utf-8")

    def roo_ls(self, *arguments):
        return subprocess.check_output(["roo-ls", *arguments], cwd=self.root, env=self.env, stderr=subprocess.DEVNULL)

    def tasks(self):
        return json.loads(self.roo_ls("queue", "list", "--format", "json"))["tasks"]

    def goals(self):
        return [task["goal_for_expert"] for task in self.tasks()]
