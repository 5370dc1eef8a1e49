//! Finds literal keys and tokens, so that they can be reported and kept out of all output.

use std::borrow::Cow;
use std::collections::BTreeSet;

use super::{Edit, Span, apply_edits, last_bytes};

/// A credential in a text.
#[derive(Debug, PartialEq, Eq)]
pub struct Secret {
    pub span: Span,
    /// The kind of credential as a message names it, such as "a GitHub token".
    pub kind: &'static str,
}

/// Well-known credential prefixes, each with the minimum length of the whole credential and its description.
const PREFIXES: [(&str, usize, &str); 24] = [
    ("sk-ant-", 30, "an Anthropic API key"),
    ("sk-or-", 30, "an OpenRouter API key"),
    ("sk-", 30, "an API key"),
    ("sk_live_", 24, "a Stripe key"),
    ("rk_live_", 24, "a Stripe key"),
    ("ghp_", 34, "a GitHub token"),
    ("gho_", 34, "a GitHub token"),
    ("ghs_", 34, "a GitHub token"),
    ("ghu_", 34, "a GitHub token"),
    ("github_pat_", 40, "a GitHub token"),
    ("glpat-", 26, "a GitLab token"),
    ("xoxb-", 24, "a Slack token"),
    ("xoxp-", 24, "a Slack token"),
    ("AKIA", 20, "an AWS access key"),
    ("ASIA", 20, "an AWS access key"),
    ("AIza", 39, "a Google API key"),
    ("hf_", 33, "a Hugging Face token"),
    ("npm_", 40, "an npm token"),
    ("pypi-AgE", 50, "a PyPI token"),
    ("pplx-", 40, "a Perplexity API key"),
    ("tvly-", 30, "a Tavily API key"),
    ("sbp_", 40, "a Supabase token"),
    ("gsk_", 40, "a Groq API key"),
    ("ctx7sk-", 30, "a Context7 API key"),
];

/// A name that ends in one of these words holds a credential.
const NAMES: [&str; 11] =
    ["key", "token", "secret", "password", "passwd", "bearer", "basic", "authorization", "auth", "credentials", "_pat"];

/// A value that contains one of these words is a placeholder and not a real credential.
const PLACEHOLDERS: [&str; 13] = [
    "your",
    "example",
    "xxxx",
    "placeholder",
    "changeme",
    "redacted",
    "replace",
    "dummy",
    "sample",
    "insert",
    "_here",
    "-here",
    "****",
];

/// The minimum length of a credential.
const MIN_LEN: usize = 16;

/// Every credential in `text`, in order.
pub fn find(text: &str) -> Vec<Secret> {
    if text.len() < MIN_LEN {
        return Vec::new();
    }
    let mut found: Vec<Secret> = long_words(text).filter_map(|span| classify(text, span)).collect();
    found.extend(private_keys(text).chain(url_passwords(text)).chain(environment_values(text)));
    found.extend(urls(text).filter(|url| is_endpoint(text, url)).flat_map(|url| path_tokens(text, url)));
    found.sort_by_key(|secret| (secret.span.start, std::cmp::Reverse(secret.span.end)));
    found.dedup_by(|later, earlier| later.span.start < earlier.span.end);
    found
}

/// Replaces each byte of every credential with `*`, so that offsets and line numbers do not change.
pub fn mask(text: &str) -> Cow<'_, str> {
    masked_at(text, find(text))
}

fn masked_at(text: &str, secrets: Vec<Secret>) -> Cow<'_, str> {
    let stars = |span: Span| span.text(text).bytes().map(|b| if b == b'\n' || b == b'\r' { b as char } else { '*' });
    let edits: Vec<Edit> = secrets.iter().map(|s| Edit::replace(s.span, stars(s.span).collect::<String>())).collect();
    if edits.is_empty() { text.into() } else { apply_edits(text, &edits).into() }
}

/// Like [`mask`], for command arguments or a URL. Also masks any value that follows a name such as `--api-key`.
pub fn mask_arguments<'a>(arguments: impl Iterator<Item = &'a str>) -> Vec<String> {
    let mut follows_name = false;
    let masked = arguments.map(|argument| {
        let shown = if follows_name && !argument.starts_with("${") { "***".into() } else { mask_named(argument) };
        follows_name = argument.starts_with('-') && !argument.contains('=') && is_credential_name(argument);
        shown
    });
    masked.collect()
}

/// Whether `text`, which is the value of the variable, header or option `name`, lacks a credential that it should have.
/// It may be empty, or hold a placeholder such as `YOUR_KEY_HERE` or `<token>`.
pub fn lacks_credential(name: &str, text: &str) -> bool {
    let parameters = text.split(['?', '&']).filter_map(|pair| pair.split_once('='));
    [(name, text)].into_iter().chain(parameters).any(|(name, value)| {
        let value = value.strip_prefix("Bearer").unwrap_or(value).trim();
        let is_unfilled = ["", "...", "TODO"].contains(&value) || (value.starts_with('<') && value.ends_with('>'));
        is_credential_name(name) && !value.contains(['$', '/']) && (is_unfilled || is_placeholder(value))
    })
}

/// Whether a flag, a variable or a parameter of this name holds a credential.
fn is_credential_name(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    NAMES.iter().any(|ending| name.ends_with(ending))
}

/// Like [`mask`], but also masks a token in the path of any URL, and the value in `name=value` or `Name: value` if the
/// name is that of a credential.
fn mask_named(text: &str) -> String {
    let masked = mask(text);
    let masked = masked_at(&masked, urls(&masked).flat_map(|url| path_tokens(&masked, url)).collect());
    let pairs = masked.split_inclusive(['?', '&']).map(|pair| match pair.split_once(['=', ':']) {
        Some((name, value)) if is_credential_name(name) && !value.contains("${") => {
            format!("{}***{}", &pair[..=name.len()], &value[value.trim_end_matches(['?', '&']).len()..])
        }
        _ => pair.to_owned(),
    });
    pairs.collect()
}

fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'-'
}

/// Finds runs of at least [`MIN_LEN`] word characters. Checking that far ahead first skips most ordinary prose.
fn long_words(text: &str) -> impl Iterator<Item = Span> {
    let bytes = text.as_bytes();
    let mut start = 0;
    std::iter::from_fn(move || {
        while let Some(gap) = bytes.get(start..start + MIN_LEN)?.iter().rposition(|&byte| !is_word_byte(byte)) {
            start += gap + 1;
        }
        let word = Span::new(start, start + bytes[start..].iter().take_while(|&&byte| is_word_byte(byte)).count());
        start = word.end;
        Some(word)
    })
}

fn classify(text: &str, word: Span) -> Option<Secret> {
    let value = word.text(text);
    if let Some(&(prefix, _, kind)) =
        PREFIXES.iter().find(|(p, min_len, _)| value.len() >= *min_len && value.starts_with(p))
    {
        // After a well-known prefix, one long run of varied characters is enough evidence.
        let is_varied = |run: &str| run.len() >= 16 && run.bytes().take(64).collect::<BTreeSet<_>>().len() >= 8;
        let rest = &value[prefix.len()..];
        let has_run = rest.split(['-', '_']).any(is_varied)
            && !rest.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'-' | b'_'));
        let is_real = looks_random(rest) || (has_run && !is_placeholder(rest));
        return is_real.then_some(Secret { span: word, kind });
    }
    if !looks_random(value) {
        return None;
    }
    // Base64 and JSON Web Tokens also contain `+`, `/` and `.`, so extend the word over those.
    let bytes = text.as_bytes();
    let is_token_byte = |byte: &&u8| is_word_byte(**byte) || b"+/.".contains(byte);
    let start = word.start - bytes[..word.start].iter().rev().take(64).take_while(is_token_byte).count();
    let end = word.end + bytes[word.end..].iter().take(4096).take_while(is_token_byte).count();
    let span = Span::of(text[start..end].trim_end_matches('.'), text);
    is_named_as_secret(&text[..start]).then_some(Secret { span, kind: "a key or token" })
}

/// Whether the text before a value ends in a credential's name, as in `API_KEY": "`, `token=` or `Bearer `.
fn is_named_as_secret(before: &str) -> bool {
    let near = last_bytes(before, 120).to_ascii_lowercase();
    let name = near.trim_end_matches(|c: char| c.is_ascii_whitespace() || "\"'`:=,*\\".contains(c));
    let name = name.strip_suffix(" is").unwrap_or(name);
    let harmless = ["public_key", "publickey", "public key", "idempotency-key", "idempotency_key", "cache key"];
    name.len() < near.len()
        && NAMES.iter().any(|word| name.ends_with(word))
        && !harmless.iter().any(|word| name.ends_with(word))
}

/// Whether `value` looks generated: it switches between digits and letters, or cases, far more often than names do.
fn looks_random(value: &str) -> bool {
    let bytes = &value.as_bytes()[..value.len().min(200)];
    if !bytes.iter().any(|byte| byte.is_ascii_digit() || byte.is_ascii_uppercase()) {
        return false;
    }
    let pairs = || bytes.windows(2).filter(|pair| pair.iter().all(u8::is_ascii_alphanumeric));
    let digit_changes = pairs().filter(|pair| pair[0].is_ascii_digit() != pair[1].is_ascii_digit()).count();
    let case_changes = pairs().filter(|pair| pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase()).count();
    let is_mixed = (digit_changes >= 3 && (digit_changes + case_changes) * 7 >= bytes.len())
        || (digit_changes + case_changes) * 5 >= bytes.len();
    let counts_up = pairs().filter(|pair| pair[0] + 1 == pair[1]).count() * 2 > bytes.len();
    is_mixed && !counts_up && !is_placeholder(value)
}

fn is_placeholder(value: &str) -> bool {
    let value = value.to_ascii_lowercase();
    PLACEHOLDERS.iter().any(|word| value.contains(word))
}

/// Finds values like the one in `"DB_PASSWORD": "…"`. With such a name, the value does not have to look random.
fn environment_values(text: &str) -> impl Iterator<Item = Secret> {
    memchr::memmem::find_iter(text.as_bytes(), "\":").filter_map(|at| {
        let name = &text[..at];
        let is_named = ["_KEY", "TOKEN", "SECRET", "PASSWORD"].iter().any(|end| name.ends_with(end))
            && !name.ends_with("PUBLIC_KEY");
        let value = text[at + 2..].trim_start_matches(' ').strip_prefix('"').filter(|_| is_named)?.split('"').next()?;
        let is_filled = (12..=200).contains(&value.len())
            && value.contains(|c: char| c.is_ascii_digit())
            && value.contains(|c: char| c.is_ascii_lowercase())
            && !value.contains([' ', '\n', '$', '<', '{', '/', '\\'])
            && !value.contains("...");
        (is_filled && !is_placeholder(value)).then(|| Secret { span: Span::of(value, text), kind: "a key or password" })
    })
}

/// The body of a PEM private key.
fn private_keys(text: &str) -> impl Iterator<Item = Secret> {
    const HEAD: &str = "PRIVATE KEY-----";
    memchr::memmem::find_iter(text.as_bytes(), HEAD).filter_map(|at| {
        let rest = &text[at + HEAD.len()..];
        let is_body = |c: char| c.is_ascii_alphanumeric() || c.is_ascii_whitespace() || "+/=\\".contains(c);
        let body = rest[..rest.find(|c| !is_body(c)).unwrap_or(rest.len())].trim();
        let is_key = text[..at].trim_end_matches(|c: char| c.is_ascii_uppercase() || c == ' ').ends_with("-----")
            && !line_before(text, at).contains("END")
            && body.split_whitespace().next().is_some_and(|line| line.len() >= 40);
        is_key.then(|| Secret { span: Span::of(body, text), kind: "a private key" })
    })
}

fn line_before(text: &str, at: usize) -> &str {
    text[..at].rsplit('-').next().unwrap_or_default()
}

/// The password in `scheme://user:password@host`.
fn url_passwords(text: &str) -> impl Iterator<Item = Secret> {
    memchr::memmem::find_iter(text.as_bytes(), "://").filter_map(|at| {
        let authority = text[at + 3..].split(|c: char| c.is_whitespace() || "/\"'`".contains(c)).next()?;
        let (_, password) = authority.rsplit_once('@')?.0.split_once(':')?;
        let is_real = password.len() >= 10 && !password.contains(['$', '<', '{']) && looks_random(password);
        is_real.then(|| Secret { span: Span::of(password, text), kind: "a password" })
    })
}

/// Each URL in `text`, from its host to the end of its path. A URL inside another one ends that.
fn urls(text: &str) -> impl Iterator<Item = &str> {
    let mut marks = memchr::memmem::find_iter(text.as_bytes(), "://").peekable();
    std::iter::from_fn(move || {
        let rest = &text[marks.next()? + 3..marks.peek().copied().unwrap_or(text.len())];
        rest.split(|c: char| c.is_whitespace() || "\"'`?#<>()".contains(c)).next()
    })
}

/// Whether `url` is that of an MCP server or a webhook. Other URLs are full of ids that only look like tokens.
fn is_endpoint(text: &str, url: &str) -> bool {
    let (host, path) = url.split_once('/').unwrap_or_default();
    let before =
        text[..Span::of(url, text).start].trim_end_matches(|c: char| c.is_ascii_alphabetic() || ":/".contains(c));
    let is_url_key = before.strip_suffix('"').is_some_and(|key| key.trim_end().ends_with("\"url\":"));
    is_url_key
        || ["mcp", "hook"].iter().any(|word| host.contains(word))
        || path.split('/').any(|name| ["mcp", "sse", "webhooks"].contains(&name))
}

/// The segments of the path of `url` that look generated. The id of a commit is not a token.
fn path_tokens(text: &str, url: &str) -> impl Iterator<Item = Secret> {
    let is_commit = |name: &str| name.len() == 40 && name.bytes().all(|byte| byte.is_ascii_hexdigit());
    let is_token = move |name: &&str| {
        !name.contains(['$', '{']) && !is_commit(name) && long_words(name).any(|word| looks_random(word.text(name)))
    };
    url.split('/').skip(1).filter(is_token).map(|name| Secret { span: Span::of(name, text), kind: "a key or token" })
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Split into parts so that secret scanners do not report this file.
    const RANDOM: &str = concat!("m4Tq8Wz1", "Rk6Vn3Jd", "9Xb2Lc7F", "g5Hp0Ys4Ne8U");

    #[test]
    fn finds_credentials_by_issuer_and_by_name() {
        for pattern in [
            "Use ghp_@.",
            "\"DB_PASSWORD\": \"Winter2024!shop\"",
            "\"DOCS_API_KEY\": \"@\"",
            "[\"--api-key\",\n  \"@\"]",
            "Authorization: Bearer @.@",
            "https://example.com/mcp?token=@&x=1",
            "https://mcp.example.com/api/s/@==/v1",
            "{\"url\": \"https://example.com/@\"}",
            "postgres://app:@\u{40}db/app",
            "-----BEGIN RSA PRIVATE KEY-----\n@@\n@\n-----END RSA PRIVATE KEY-----",
        ] {
            let text = pattern.replacen('@', RANDOM, if pattern.starts_with("postgres") { 1 } else { 9 });
            assert_eq!(find(&text).len(), 1, "{pattern}");
            assert!(!mask(&text).contains(&RANDOM[..8]), "{pattern}");
            assert_eq!(mask(&text).len(), text.len());
        }
    }

    #[test]
    fn ignores_names_placeholders_and_hashes() {
        for text in [
            "\"API_KEY\": \"YOUR_DOCS_API_KEY_HERE\"",
            "\"API_KEY\": \"${env:SOME_RATHER_LONG_NAME}\"",
            "key: useAuthenticationProviderV2",
            "token: abcdefghijklmnop1234567890",
            "sk-learn-internationalization-helpers",
            "sk-xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx",
            "Fixed in 3f786850e387550fdab836ed7e6dc881de23001b.",
            "postgres://user:password@localhost/db",
            "key: ROO#TASK_20260105090000_A1B2",
            "https://github.com/a/mcp/blob/3f786850e387550fdab836ed7e6dc881de23001b/README.md",
        ] {
            assert_eq!(find(text), [], "{text}");
        }
    }

    #[test]
    fn an_id_in_any_url_is_masked_only_among_arguments() {
        let url = format!("https://example.com/d/{RANDOM}/edit");
        assert_eq!(find(&url), []);
        assert_eq!(mask_arguments([&*url].into_iter()), [url.replace(RANDOM, &"*".repeat(RANDOM.len()))]);
    }
}
