"""Types into Helix in a terminal, with the shipped languages.toml, and reads the screen and the disk."""

import re
import shutil
import subprocess
import sys
import time

from sandbox import EDITORS, InWorkspace

CHECKER = f"""
[language-server.pylsp]
command = '{sys.executable}'
args = ['{EDITORS / "tests/checker.py"}']
"""


class Helix(InWorkspace):
    def setUp(self):
        super().setUp()
        self.config = self.base / "home/.config/helix"
        shutil.copytree(EDITORS / "helix", self.config)

    def tmux(self, *arguments):
        command = ["tmux", "-S", self.base / "tmux", "-f", "/dev/null", *arguments]
        return subprocess.run(command, env=self.env, capture_output=True, encoding="utf-8").stdout

    def start(self, *files):
        """Returns once Helix has told roo-ls of the file. Until then, a key that needs the server does nothing."""
        log = self.base / "helix.log"
        log.touch()
        self.addCleanup(self.tmux, "kill-server")
        self.tmux("new-session", "-d", "-x", "160", "-y", "40", "-c", self.root, "hx", "-v", "--log", log, *files)
        self.until(lambda: re.search(rb"roo-ls -> .*textDocument/didOpen", log.read_bytes()))

    def until(self, holds):
        for _ in range(300):
            if holds():
                return
            time.sleep(0.1)
        self.fail("it did not happen; the screen is:\n" + self.screen())

    def screen(self):
        return self.tmux("capture-pane", "-p")

    def see(self, text):
        self.until(lambda: text in self.screen())

    def command(self, line):
        self.tmux("send-keys", "-l", line)
        self.tmux("send-keys", "Enter")

    def save(self):
        """Helix moves the old file away before it writes the new one, so the disk is not to be read meanwhile."""
        self.command(":write")
        self.see("' written")

    def leave_insert_mode(self):
        """A key that is read together with Escape would count as pressed with Alt."""
        self.see(" INS ")
        self.tmux("send-keys", "Escape")
        self.see(" NOR ")

    def act(self, title):
        """Opens the menu of code actions, and chooses one."""
        self.tmux("send-keys", "Space", "a")
        self.see(title)
        lines = self.screen().splitlines()
        rows = [row for row, line in enumerate(lines) if re.search("Enqueue|Move it|Migrate|Preview the", line)]
        wanted = next(row for row, line in enumerate(lines) if title in line)
        self.tmux("send-keys", *["Down"] * len([row for row in rows if row < wanted]), "Enter")

    def fix_modes(self):
        self.write(".roomodes", self.read(".roomodes").replace("[Read]", "[read]"))

    def test_a_diagnostic_is_shown_and_fixed(self):
        self.start(".roomodes:6:14")
        self.see("did you mean `read`")
        self.tmux("send-keys", "Space", "a")
        self.see("Apply all safe fixes")
        self.tmux("send-keys", "Enter")
        self.see("groups: [read]")
        self.save()
        self.assertNotIn("[Read]", self.read(".roomodes"))

    def test_a_file_moves_into_a_folder_that_is_not_there_yet(self):
        self.write(".roorules-ask", "Be patient.\n")
        self.start(".roorules-ask")
        self.see("migrate")
        self.act("Migrate to")
        self.see(".roo/rules-ask/01-roorules.md ")
        self.assertEqual([file.name for file in (self.root / ".roo/rules-ask").iterdir()], ["01-roorules.md"])

    def test_a_rename_takes_the_rules_along(self):
        self.write(".roo/rules-review/tone.md", "In review mode, read .roo/rules-review/tone.md\n")
        self.start(".roomodes:2:12")
        self.see("●")
        self.tmux("send-keys", "Space", "r")
        self.see("rename-to:")
        self.tmux("send-keys", "C-u", "audit", "Enter")
        self.see("slug: audit")
        self.until((self.root / ".roo/rules-audit/tone.md").exists)
        self.see("To take it back, rename it again")
        self.command(":write-quit-all")
        self.until(lambda: not self.screen())
        self.assertEqual(self.read(".roo/rules-audit/tone.md"), "In audit mode, read .roo/rules-audit/tone.md\n")
        self.assertFalse((self.root / ".roo/rules-review").exists())

    def test_the_inspection_opens(self):
        self.fix_modes()
        self.start(".roomodes")
        self.command(':lsp-workspace-command roo-ls.inspect "review"')
        self.see("review.inspect.md")
        self.see(".roo/rules-review/tone.md")

    def test_a_new_skill_and_command_open_with_their_placeholders_marked(self):
        self.fix_modes()
        self.start(".roomodes")
        self.command(':lsp-workspace-command roo-ls.newSkill "pdf"')
        self.see("name: pdf")
        self.tmux("send-keys", "j", "g", "l", "Space", "k")
        self.see("is offered to every mode")
        self.tmux("send-keys", "j", "g", "l")
        self.see("still the placeholder")
        self.command(':lsp-workspace-command roo-ls.newCommand "ship"')
        self.see("prompt of this command")
        self.tmux("send-keys", "Space", "s")
        self.until(lambda: re.search(r"method +/ship", self.screen()))

    def test_a_server_has_a_hover(self):
        self.write(".roo/mcp.json", '{"mcpServers": {\n"docs": {"command": "serve"}}}\n')
        self.start(".roo/mcp.json:2:3")
        self.tmux("send-keys", "Space", "k")
        self.see("It can be used by")

    def test_a_mode_is_exported_and_imported(self):
        self.fix_modes()
        self.start(".roomodes")
        self.command(':lsp-workspace-command roo-ls.export "review"')
        self.see("relativePath: tone.md")
        self.write("audit.yaml", self.read("review-export.yaml").replace("slug: review", "slug: audit"))
        self.command(':lsp-workspace-command roo-ls.import "audit.yaml"')
        self.until((self.root / ".roo/rules-audit/tone.md").exists)

    def test_the_preview_opens_and_has_unsaved_edits(self):
        self.fix_modes()
        languages = self.config / "languages.toml"
        options = 'config = { preview = { language = "de" } }\nargs ='
        languages.write_text(languages.read_text().replace("args =", options, 1))
        self.start(".roo/rules-review/tone.md")
        self.see("Be brief.")
        self.act("Preview the instructions")
        self.see("Deutsch")

        self.tmux("send-keys", "g", "a", "A", " Be kind.")
        self.see("Be brief. Be kind.")
        self.leave_insert_mode()
        self.until(lambda: any("Be kind." in file.read_text() for file in self.base.glob("tmp/*/*/review.md")))
        self.command(":lsp-workspace-command roo-ls.preview")
        self.until(lambda: "USER'S CUSTOM" in self.screen() and "Be brief. Be kind." in self.screen())

    def test_hover_and_a_completed_mode(self):
        self.write(".roomodes", "customModes:\n  - \n")
        self.start(".roomodes:2")
        self.see("●")
        self.tmux("send-keys", "A", "C-x")
        self.see("new mode")
        self.tmux("send-keys", "Tab", "Enter")
        self.see("roleDefinition: You are")
        self.leave_insert_mode()
        self.save()
        self.assertIn(b"my-mode", self.roo_ls("modes"))
        self.tmux("send-keys", "Space", "k")
        self.see("(an estimate)")
        self.tmux("send-keys", "Space", "d")
        self.see("still the placeholder")

    def test_a_selection_opens_a_draft_briefing(self):
        self.start("web/pay.py")
        self.see("def pay")
        self.tmux("send-keys", "x")
        self.act("Enqueue: draft")
        self.see("(web/pay.py#L1)")
        self.assertEqual(self.tasks(), [])

    def test_a_todo_and_another_servers_diagnostic_are_enqueued(self):
        with (self.config / "languages.toml").open("a") as languages:
            languages.write(CHECKER)
        self.start("web/pay.py:2:8")
        self.see("●")
        self.act("Enqueue for rooroo-analyzer")
        self.see("Queued ROO#TASK_")
        self.tmux("send-keys", "j")
        self.act("Enqueue for rooroo-developer: fix")
        self.until(lambda: len(self.tasks()) == 2)
        problem = "Fix the problem that checker reports in web/pay.py, line 3: charge is not defined"
        self.assertEqual(self.goals(), ["reject negative amounts", problem])
        self.assertEqual(self.tasks()[0]["suggested_mode"], "rooroo-analyzer")

    def test_each_language_keeps_its_own_servers_and_roos_are_highlighted(self):
        def health(language, config):
            env = self.env | {"XDG_CONFIG_HOME": str(config)}
            report = subprocess.check_output(["hx", "--health", language], env=env, encoding="utf-8")
            return re.sub(r"\x1b\[[0-9;]*m", "", report)

        def servers(report):
            return re.findall(r"^  . ([\w-]+):", report.split("Configured debug")[0], re.MULTILINE)

        for language in re.findall(r'^name = "(.+)"', (self.config / "languages.toml").read_text(), re.MULTILINE):
            ours = health(language, self.config.parent)
            self.assertEqual(servers(ours), [*servers(health(language, self.base / "tmp")), "roo-ls"], language)
            if language.startswith("roo-"):
                self.assertIn("Tree-sitter parser: ✓\nHighlight queries: ✓", ours, language)
