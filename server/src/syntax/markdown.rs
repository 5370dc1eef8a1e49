//! Markdown: links and code blocks.
