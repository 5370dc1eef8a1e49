use crate::lint::prelude::*;

declare_lint! {
    /// A rule, a briefing or `mcp.json` holds a literal key or token.
    ///
    /// It is then in the repository, and a rule's text goes to the model's provider with every request. Revoke it,
    /// and in `mcp.json` write `${env:NAME}` instead. No output of a check repeats the value.
    LINT = {
        id: "secret", level: Warning, run: Each(super::READ_BY_MODELS, check),
        bad: concat!("@@ .roo/mcp.json\n", r#"{"mcpServers": {"docs": {"command": "docs", "env": {"DOCS_KEY": "x3Fa9Kd2"#, r#"Lm7Qp1Zt5Wb8"}}}}"#),
        good: concat!("@@ .roo/mcp.json\n", r#"{"mcpServers": {"docs": {"command": "docs", "env": {"DOCS_KEY": "${env:DOCS_KEY}"}}}}"#),
    }
}

fn check(_: &Workspace, document: &Document, findings: &mut Findings) {
    let advice = if document.role == Role::Mcp {
        "write `${env:NAME}` instead"
    } else {
        "keep it out of what the model is sent"
    };
    for secret in &document.content.secrets().0 {
        findings.add(document.at(secret.span), format!("this looks like {}; revoke it, and {advice}", secret.kind));
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn marks_the_key_and_not_the_placeholder() {
        let fixture = "
@@ .roorules
Use token=m4Tq8Wz1@Rk6Vn3Jd, or token=YOUR_TOKEN_GOES_HERE.
          ^^^^^^^^^^^^^^^^ looks like a key or token
"
        .replace("1@R", "1R");
        crate::testing::assert_lint(&super::LINT, &fixture);
    }
}
