"""Runs the scenarios of neovim.lua in a Neovim that has nothing but the plugin, and looks at what they leave."""

import json
import os
import shlex
import subprocess

from sandbox import EDITORS, InWorkspace


class Neovim(InWorkspace):
    def play(self, scenario):
        plugins = self.base / "home/.local/share/nvim/site/pack/test/start"
        plugins.mkdir(parents=True)
        (plugins / "roo-ls").symlink_to(EDITORS / "neovim")
        command = ["nvim", "--headless", "-u", "NORC", "-l", EDITORS / "tests/neovim.lua", scenario]
        ran = subprocess.run(command, cwd=self.root, env=self.env, capture_output=True, text=True, timeout=120)
        self.assertEqual(ran.returncode, 0, ran.stderr)
        self.assertNotIn("Error", ran.stderr)

    def provide_agent(self, *reports):
        """Puts a stand-in for `roo` on PATH, which ends its turns with these reports."""
        for number, report in enumerate(reports, 1):
            self.write(f"../home/turn-{number}", f"result {shlex.quote(json.dumps(json.dumps(report)))}\n")
        programs = self.base / "bin"
        programs.mkdir()
        (programs / "roo").symlink_to(EDITORS.parent / "server/tests/runner/stand-in-roo")
        # The stand-in keeps its notes in the home folder, where the sandbox would not let it write.
        self.env |= {"PATH": f"{programs}{os.pathsep}{self.env['PATH']}", "ROO_LS_SANDBOX": "off"}

    def test_a_diagnostic_is_shown_and_fixed(self):
        self.play("fix")
        self.assertIn("groups: [read]\n", self.read(".roomodes"))

    def test_a_fix_moves_a_folder_and_a_rename_takes_the_rules_along(self):
        self.play("move")
        self.assertEqual(self.read(".roo/rules-code/tabs.md"), "Use tabs.\n")
        self.assertEqual(self.read(".roo/rules-audit/tone.md"), "Be brief.\n")

    def test_the_preview_opens_in_a_split_and_follows_typing(self):
        self.play("preview")

    def test_the_inspection_and_the_whole_prompt_open(self):
        self.play("inspect")

    def test_the_preview_follows_a_moved_file_and_a_rename(self):
        self.play("follow")

    def test_a_rename_lists_what_it_left_and_warns_of_a_partial_undo(self):
        self.write(".roo/rules/all.md", "Switch to review mode.\nAsk for a review.\n")
        self.play("undo_rename")
        self.assertEqual(self.read(".roo/rules/all.md"), "Switch to audit mode.\nAsk for a review.\n")

    def test_skills_commands_servers_and_exports(self):
        self.write(".roo/mcp.json", '{"mcpServers": {"docs": {"command": "serve"}}}\n')
        self.play("skills_and_sharing")

    def test_unsaved_lines_are_named_and_a_refused_goal_is_kept(self):
        self.play("refused")
        self.assertEqual(self.goals(), ["First.", "A long thought."])

    def test_lenses_hints_and_settings_work_as_documented(self):
        self.play("extras")

    def test_a_todo_a_diagnostic_and_a_range_are_enqueued(self):
        self.play("enqueue")
        problem = "Fix the problem that checker reports in web/pay.py, line 3: charge is not defined"
        self.assertEqual(self.goals(), ["Split it.", "reject negative amounts", problem, "reject negative amounts!"])
        self.assertIn("(web/pay.py#L1-L3)", self.read(self.tasks()[0]["context_file_path"]))

    def test_unsaved_changes_to_the_queue_survive(self):
        self.roo_ls("queue", "add", "--mode", "rooroo-developer", "--goal", "First.")
        self.play("open_queue")
        self.assertEqual(self.goals(), ["Mine.", "Second.", "Third."])

    def test_a_goal_is_planned_in_a_terminal_where_the_planner_asks(self):
        briefing = ".rooroo/tasks/ROO#STEP/context.md"
        self.write(briefing, "Do it.\n")
        step = {
            "taskId": "ROO#STEP",
            "suggested_mode": "rooroo-developer",
            "context_file_path": briefing,
            "goal_for_expert": "Refund in euros.",
        }
        self.provide_agent(
            {"status": "NeedsClarification", "message": "Unclear.", "clarification_question": "Which currency?"},
            {"status": "Done", "message": "Planned.", "queue_tasks_json_lines": json.dumps(step)},
        )
        self.play("plan")
        self.assertEqual(self.goals(), ["Refund in euros."])
        plan = next((self.root / ".rooroo/tasks").glob("ROO#PLAN_*/context.md")).read_text(encoding="utf-8")
        self.assertIn('--Add "refunds" for 100% of $HOME', plan)
        self.assertIn("(web/pay.py#L2-L3)", plan)

    def test_the_status_opens_in_a_split_and_is_renewed(self):
        self.roo_ls("queue", "add", "--mode", "rooroo-developer", "--goal", "First.")
        self.play("status")

    def test_it_attaches_in_a_roo_workspace_alone(self):
        self.write("../other/a.py", "")
        self.play("attach")
