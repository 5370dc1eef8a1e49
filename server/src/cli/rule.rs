//! `roo-ls rule` and `roo-ls schema`, which document the lints and the settings.

use serde_json::{Value, json};

use super::CommandResult;
use super::output::{self, Format};
use crate::lint::{self, Lint, manual};
use crate::model::settings;
use crate::text::Page;
use crate::text::table::Table;

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  roo-ls rule\n  roo-ls rule shadowed-rules")]
pub struct Arguments {
    /// The lint's code
    code: Option<String>,

    /// How to print the result
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

pub fn run(arguments: &Arguments) -> CommandResult {
    let chosen = arguments.code.as_deref().map(lint::find).transpose()?;
    match (arguments.format, chosen) {
        (Format::Json, _) => {
            let lints = lint::all().filter(|lint| chosen.is_none_or(|chosen| chosen.id == lint.id));
            output::exact_json(&json!({ "rules": lints.map(as_json).collect::<Vec<_>>() }))
        }
        (Format::Text, Some(lint)) => output::exact(&lint.manual(1)),
        (Format::Text, None) => {
            let mut page = Page::default();
            for (title, lints) in manual::chapters() {
                let mut table = Table::new(&[&format!("{:21}", title.to_uppercase()), "LEVEL  ", "FINDS"]);
                lints.iter().for_each(|lint| table.row([lint.id, lint.level.name(), &lint.summary()]));
                if !page.is_empty() {
                    page.line("");
                }
                page.append(table.render(output::width()));
            }
            output::print(page)
        }
    }
}

fn as_json(lint: &Lint) -> Value {
    json!({ "code": lint.id, "level": lint.level, "summary": lint.summary(), "manual": lint.manual(1) })
}

/// The schema of the settings, with the lints' codes filled in.
pub fn settings_schema() -> Value {
    let mut schema = settings::schema().clone();
    let code = json!({ "$ref": "#/definitions/Code" });
    schema["definitions"]["Code"] = json!({ "enum": lint::all().map(|lint| lint.id).collect::<Vec<_>>() });
    schema["properties"]["lints"]["propertyNames"] = code.clone();
    schema["properties"]["per-file-ignores"]["additionalProperties"]["items"] = code;
    schema
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_published_schema_is_current() {
        crate::testing::assert_generated("docs/roo-ls.schema.json", &format!("{:#}\n", super::settings_schema()));
    }
}
