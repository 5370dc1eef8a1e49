//! `roo-ls --check`.

mod baseline;
mod targets;

use std::collections::{BTreeSet, VecDeque};
use std::path::PathBuf;

use baseline::BaselineScope;
use targets::Target;

use super::{CommandResult, Exit, Failure, context, output};
use crate::io::{self, Home, nested};
use crate::lint::{self, Finding, Fix, Selection, Suppressions, fix};
use crate::model::settings::Level;
use crate::prompt::Options;
use crate::report::{self, Format, Report, patch};
use crate::snapshot::{Role, layout};
use crate::tasks;
use crate::text::path;
use crate::text::table::Table;
use crate::workspace::Workspace;

const EXAMPLES: &str = "\
Examples:
  roo-ls --check                                    Check the current workspace
  roo-ls --check .roomodes                          Report on one file only
  roo-ls --check --recursive --statistics           Count the findings in a monorepo
  roo-ls --check --write-baseline                   From now on, show only new findings
  roo-ls --check --fix --unsafe-fixes --diff        Show every fix without applying it
  roo-ls --check --deny-warnings --format github    In CI";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// Folders to check as workspaces, or files to limit the report to
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,

    /// How to print the findings
    #[arg(long, value_enum, default_value_t)]
    format: Format,

    /// Exit with status 1 on warnings too
    #[arg(long)]
    deny_warnings: bool,

    /// Exit with status 2 if there is nothing to check
    #[arg(long)]
    deny_empty: bool,

    /// Also check every nested workspace that git does not ignore
    #[arg(long)]
    recursive: bool,

    /// Record the warnings and infos in .roo/roo-ls.baseline.json, so that later checks leave them out
    #[arg(long, conflicts_with_all = ["no_baseline", "diff"])]
    write_baseline: bool,

    /// Also show and fix what the baseline records
    #[arg(long)]
    no_baseline: bool,

    /// Count the findings by code
    #[arg(long, conflicts_with = "diff")]
    statistics: bool,

    /// Run only these lints
    #[arg(long, value_name = "CODE,…", value_delimiter = ',', value_parser = code)]
    select: Vec<&'static str>,

    /// Do not run these lints
    #[arg(long, value_name = "CODE,…", value_delimiter = ',', value_parser = code)]
    ignore: Vec<&'static str>,

    /// Apply the safe fixes
    #[arg(long)]
    fix: bool,

    /// With --fix or --diff: also use the unsafe fixes, which guess what was intended
    #[arg(long)]
    unsafe_fixes: bool,

    /// Print the fixes as a diff, and change nothing
    #[arg(long, conflicts_with = "format")]
    diff: bool,

    /// Also read ~/.roo, and the global modes and MCP servers
    #[arg(long)]
    home: bool,

    /// Check for this program, overriding `target` in the settings
    #[arg(long = "target", value_enum, value_name = "PROGRAM")]
    program: Option<crate::target::Target>,
}

fn code(typed: &str) -> Result<&'static str, String> {
    lint::find(typed.trim()).map(|lint| lint.id)
}

impl Arguments {
    /// The lints to run. An unreadable file or baseline is not a finding here, but makes the check fail.
    fn selection(&self) -> Selection {
        let ignore = [&self.ignore[..], &[lint::UNREADABLE, lint::INVALID_BASELINE]].concat();
        Selection { select: self.select.clone(), ignore }
    }

    fn baseline_scope<'a>(
        &self,
        target: &'a Target,
        workspace: &'a Workspace,
        selection: &'a Selection,
    ) -> BaselineScope<'a> {
        let is_everything = target.is_whole() && self.select.is_empty() && self.ignore.is_empty();
        BaselineScope { target, workspace, selection, is_everything }
    }
}

pub fn run(arguments: &Arguments) -> CommandResult {
    if arguments.unsafe_fixes && !arguments.fix && !arguments.diff {
        output::warning("`--unsafe-fixes` needs `--fix` to apply the fixes, or `--diff` to show them");
    }
    let mut report = Report::default();
    report.has_statistics = arguments.statistics;
    let mut patches = String::new();
    let mut waiting = VecDeque::from(targets::of(&arguments.paths)?);
    let mut known: Vec<_> =
        waiting.iter().filter(|target| target.is_whole()).map(|target| target.root.clone()).collect();
    while let Some(target) = waiting.pop_front() {
        let (workspace, findings) = check(&target, arguments, &mut report, &mut patches)?;
        let is_recursive = arguments.recursive || workspace.settings().recursive;
        let below = if is_recursive && target.is_whole() && !target.is_found {
            below(&target, &workspace, &mut report)
        } else {
            Vec::new()
        };
        if target.is_whole() && below.is_empty() && is_unconfigured(&workspace) {
            let hint = if is_recursive { "" } else { ", and `--recursive` searches subfolders" };
            output::note(&format!("{} has no Roo configuration; `roo-ls init` starts one{hint}", target.root.text()));
        }
        for mut found in below {
            if !known.contains(&found.root) {
                known.push(found.root.clone());
                let named =
                    waiting.iter().position(|other| other.root == found.root).and_then(|index| waiting.remove(index));
                found.paths.extend(named.into_iter().flat_map(|other| other.paths));
                waiting.push_back(found);
            }
        }
        count_files(&workspace, &target, &findings, &mut report)?;
        add_findings(&workspace, &target, findings, arguments, &mut report)?;
        if waiting.is_empty() {
            // The process is about to end, and freeing a large workspace piece by piece takes a while.
            std::mem::forget(workspace);
        }
    }

    let is_for_people = matches!(arguments.format, Format::Pretty | Format::Concise);
    let text = match (arguments.diff, arguments.statistics && is_for_people) {
        (true, _) => patches,
        (_, true) => statistics(&report, output::has_colour()),
        _ => report.render(arguments.format, output::has_colour()),
    };
    if arguments.statistics && matches!(arguments.format, Format::Sarif | Format::Github) {
        output::say(statistics(&report, false).trim_end());
    }
    match output::exact(&text) {
        Ok(_) if arguments.diff && text.is_empty() => output::status("There is nothing to fix."),
        Ok(_) if !arguments.diff && !matches!(arguments.format, Format::Json | Format::Sarif) => {
            output::status(&report.summary())
        }
        Ok(_) | Err(Failure::ClosedPipe) => {}
        Err(failure) => return Err(failure),
    }
    let fails = report.count(Level::Error) > 0 || (arguments.deny_warnings && report.count(Level::Warning) > 0);
    if let Some(note) = report.truncation_note(arguments.format) {
        output::note(&note);
    }
    if arguments.deny_empty && report.is_blank() {
        return Err("there is no Roo configuration to check; name the folder that has it".to_owned().into());
    }
    Ok(if report.unread > 0 {
        Exit::Error
    } else if fails {
        Exit::Failed
    } else {
        Exit::Success
    })
}

/// Checks one workspace, after its fixes if they are asked for.
fn check(
    target: &Target,
    arguments: &Arguments,
    report: &mut Report,
    patches: &mut String,
) -> CommandResult<(Workspace, Vec<Finding>)> {
    let selection = arguments.selection();
    let options = Options { target: arguments.program, ..Options::default() };
    let open = || {
        let workspace = io::open(&target.root, arguments.home.then(Home::find), options.clone(), target.paths.clone());
        context::require_valid_settings(&workspace, arguments.format)?;
        if !arguments.no_baseline {
            arguments.baseline_scope(target, &workspace, &selection).require_usable(arguments.write_baseline)?;
        }
        CommandResult::Ok(workspace)
    };
    let converge = |workspace: &Workspace| {
        let wants = |finding: &Finding, fix: &Fix| {
            (fix.is_safe || arguments.unsafe_fixes)
                && (!finding.is_baselined || arguments.no_baseline || arguments.write_baseline)
                && target.covers(workspace, &finding.location.path)
        };
        fix::converge(workspace, &selection, wants)
    };
    if arguments.diff {
        let (workspace, current) = (open()?, context::current()?);
        *patches +=
            &patch::of_plan(&converge(&workspace).plan, |file| report::shown(file, target.root.text(), current.text()));
        let findings = lint::check(&workspace, &selection);
        return Ok((workspace, findings));
    }
    if arguments.fix {
        // A file that a fix moves into place is read only on the next load, and may need fixes itself.
        for _ in 0..3 {
            let workspace = open()?;
            let fixed = converge(&workspace);
            if fixed.plan.is_empty() {
                return Ok((workspace, fixed.remaining));
            }
            target.root.apply(&fixed.plan)?;
            report.fixed += fixed.count;
            if fixed.is_cut_short {
                output::note("there is too much to fix in one run; run it again");
                return Ok((workspace.with_snapshot(fixed.plan.snapshot), fixed.remaining));
            }
        }
    }
    let mut loaded = None;
    let findings = lint::load_and_check(|| open().map(|workspace| &*loaded.insert(workspace)), &selection)?;
    Ok((loaded.expect("a workspace is checked only once it is loaded"), findings))
}

fn is_unconfigured(workspace: &Workspace) -> bool {
    let is_editors = |file: &str| path::is_within(layout::EDITOR_SETTINGS, file);
    workspace.snapshot.entries().all(|(file, _)| is_editors(file))
}

/// The nested workspaces that the settings do not exclude.
fn below(target: &Target, workspace: &Workspace, report: &mut Report) -> Vec<Target> {
    let suppressions = Suppressions::new(workspace);
    let (found, errors) = nested::below(&target.root, |file| suppressions.excludes(file));
    errors.iter().for_each(|error| output::error(&error.to_string()));
    report.unread += errors.len();
    found.into_iter().map(Target::found).collect()
}

/// Adds those of a workspace's findings that were asked for, and that the baseline does not cover.
fn add_findings(
    workspace: &Workspace,
    target: &Target,
    mut findings: Vec<Finding>,
    arguments: &Arguments,
    report: &mut Report,
) -> CommandResult<()> {
    findings.retain(|finding| target.covers(workspace, &finding.location.path));
    let selection = arguments.selection();
    let baseline_scope = arguments.baseline_scope(target, workspace, &selection);
    if arguments.write_baseline {
        baseline_scope.write(&mut findings)?;
    }
    if !arguments.no_baseline {
        let covered = findings.extract_if(.., |finding| finding.is_baselined).count();
        report.baselined += covered;
        report.outdated +=
            if arguments.write_baseline { 0 } else { baseline_scope.count_entries().saturating_sub(covered) };
    }
    report.add(findings, target.root.text(), context::current()?.text());
    Ok(())
}

/// Updates the report's file counts, and prints what was not checked or could not be read.
fn count_files(workspace: &Workspace, target: &Target, findings: &[Finding], report: &mut Report) -> CommandResult<()> {
    let current = context::current()?;
    let shown = |file: &str| report::shown(file, target.root.text(), current.text());
    let documents = || workspace.documents().iter().filter(|document| target.covers(workspace, &document.path));
    let has_log = workspace.snapshot.is_file(tasks::LOG) && target.covers(workspace, tasks::LOG);
    // Nearly every repository has `.vscode/settings.json`, so that file alone does not count as configuration.
    if !target.is_whole() || !is_unconfigured(workspace) {
        report.files += documents().count() + usize::from(has_log);
    }
    report.finished_briefings += documents().filter(|document| document.role == Role::History).count();

    let mut seen: Vec<&str> = documents().map(|document| &*document.path).collect();
    seen.extend(findings.iter().map(|finding| &*finding.location.path).chain([tasks::LOG, layout::BASELINE]));
    for (file, cause) in workspace.unreadable() {
        if target.covers(workspace, file) || target.paths.iter().any(|named| path::is_within(named, file)) {
            output::error(&format!("cannot read {}: {cause}", shown(file)));
            report.unread += 1;
            seen.push(file);
        }
    }
    let names = seen.into_iter().flat_map(|file| [file, workspace.snapshot.real_path(file)]);
    let seen: BTreeSet<&str> = names.flat_map(path::with_folders).collect();
    for named in target.paths.iter().filter(|file| !file.is_empty() && !seen.contains(file.as_str())) {
        // A link to a file is checked under that file's name.
        if workspace.snapshot.entry(named).is_none() || !seen.contains(workspace.snapshot.real_path(named)) {
            output::note(&format!("{} was not checked: no workspace reads it", shown(named)));
            report.unchecked += 1;
        }
    }
    Ok(())
}

fn statistics(report: &Report, has_colour: bool) -> String {
    let (rows, mut table) = (report.statistics(), Table::new(&[">COUNT", "LEVEL", "CODE", ">FIXABLE"]));
    for row in &rows {
        table.row([&row.count.to_string(), row.severity.name(), row.code, &row.fixable.to_string()]);
    }
    if rows.is_empty() { String::new() } else { table.render(output::width()).render(has_colour) }
}
