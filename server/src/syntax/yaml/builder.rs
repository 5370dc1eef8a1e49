//! Builds the tree from the events of `granit_parser`, and applies the rules of Roo's parser that granit lacks.

use std::borrow::Cow;
use std::sync::Arc;

use granit_parser::{ErrorKind, Event, Parser, ScalarStyle, StructureStyle, Tag};

use super::anchors::Anchors;
use super::{dialect, duplicates, js_yaml, scalars};
use crate::syntax::layout::{before_on_line, line_end, rest, skip_trivia};
use crate::syntax::rewritten::Rewritten;
use crate::syntax::{Entry, MAX_DEPTH, MAX_ERRORS, MAX_VALUES, Node, Style, SyntaxError, Value};
use crate::text::Span;

/// Options for one parse.
#[derive(Clone, Copy)]
pub struct ParseOptions {
    pub has_substitutes: bool,
    pub is_js_yaml: bool,
}

/// The result of one parse. Spans in `root` and `errors` refer to the original text, and offsets in `failure` to the
/// rewritten source.
pub struct Built {
    pub root: Option<Node>,
    /// The errors that do not stop the parse, such as duplicate keys.
    pub errors: Vec<SyntaxError>,
    pub failure: Option<Failure>,
}

/// Why and where a pass stopped.
pub struct Failure {
    pub cause: Cause,
    pub at: usize,
    /// The end of the last token that made it into the tree. granit reads ahead, so `at` may be well past it.
    pub read_to: usize,
    pub last_scalar: Span,
    /// The start of the outermost flow collection that was open.
    pub outermost_flow: Option<usize>,
}

#[derive(Debug)]
pub enum Cause {
    Granit(ErrorKind),
    Tab,
    /// A line of a quoted scalar or a flow collection, which starts at `opener`, is not indented enough.
    Dedented {
        opener: usize,
    },
    /// A block collection starts on the line of an empty key.
    EmptyKey,
    /// Several keys occur twice in one list item, so it is probably two items.
    MissingDash,
    UnknownAlias,
    TooManyAliases,
    TooDeep,
    TooManyValues,
    SecondDocument,
}

impl Cause {
    /// Whether the text exceeds a limit that also applies to JSON.
    pub fn is_size_limit(&self) -> bool {
        matches!(self, Self::TooDeep | Self::TooManyValues)
    }
}

#[derive(Clone, Copy)]
struct Collection {
    is_map: bool,
    is_flow: bool,
    start: usize,
    /// The column of a block collection's keys or dashes.
    column: usize,
}

struct Frame {
    collection: Collection,
    anchor: usize,
    anchor_mark: usize,
    /// The greatest height among the children.
    height: usize,
    /// A list's items, or a mapping's keys and values in alternation.
    children: Vec<Node>,
    /// The offset at which a mapping's first key occurs again.
    repeated_first_key: Option<usize>,
}

type Step<T = ()> = Result<T, (Cause, usize)>;

struct Builder<'a> {
    source: &'a Rewritten<'a>,
    text: &'a str,
    options: ParseOptions,
    /// The end of the last token.
    cursor: usize,
    last_scalar: Span,
    stack: Vec<Frame>,
    anchors: Anchors,
    root: Option<Node>,
    errors: Vec<SyntaxError>,
}

pub fn build(source: &Rewritten, options: ParseOptions) -> Built {
    let mut builder = Builder {
        source,
        text: source.text(),
        options,
        cursor: 0,
        last_scalar: Span::default(),
        stack: Vec::new(),
        anchors: Anchors::default(),
        root: None,
        errors: Vec::new(),
    };
    let failure = builder.run().err().map(|(cause, at)| {
        let outermost_flow =
            builder.stack.iter().find(|frame| frame.collection.is_flow).map(|frame| frame.collection.start);
        Failure {
            cause,
            at: source.text().floor_char_boundary(at),
            read_to: builder.cursor,
            last_scalar: builder.last_scalar,
            outermost_flow,
        }
    });
    while let Some(frame) = builder.stack.pop() {
        builder.finish(frame);
    }
    Built { root: builder.root, errors: builder.errors, failure }
}

impl Builder<'_> {
    fn run(&mut self) -> Step {
        // granit's strict indentation is stricter than Roo's, so `dialect` checks indentation instead.
        let parser_options = granit_parser::options! {
            emit_comments: false,
            emit_unresolved_aliases: true,
            flow_nesting_limit: MAX_DEPTH,
            block_nesting_limit: MAX_DEPTH,
        };
        let mut values = 0;
        for event in Parser::new_from_str_with_options(self.text, parser_options) {
            let (event, span) = event.map_err(|error| {
                let cause = match error.kind() {
                    ErrorKind::RecursionLimitExceeded => Cause::TooDeep,
                    kind => Cause::Granit(kind.clone()),
                };
                (cause, error.marker().byte_offset().unwrap_or(self.cursor))
            })?;
            values += usize::from(event.is_node());
            if values > MAX_VALUES {
                return Err((Cause::TooManyValues, self.cursor));
            }
            self.event(event, span.byte_range().map_or(Span::at(self.cursor), Span::from))?;
        }
        Ok(())
    }

    fn event(&mut self, event: Event, span: Span) -> Step {
        if let Some(tag) = event.tag().filter(|tag| self.options.is_js_yaml && !js_yaml::knows(tag)) {
            let written = tag.original();
            let start = rest(self.text, self.cursor).find(&written).map_or(span.start, |at| self.cursor + at);
            let place = Span::new(start, self.text.floor_char_boundary(start + written.len()));
            self.report(place, "an unquoted `!` starts a tag, and this one is unknown; put the text in quotes");
        }
        match event {
            Event::DocumentStart { .. } if self.root.is_some() => return Err((Cause::SecondDocument, span.start)),
            Event::DocumentStart { explicit: true, .. } => self.cursor = span.end,
            Event::DocumentEnd { .. } if span.text(self.text) == "..." => {
                let next = skip_trivia(self.text, span.end);
                if next < self.text.len() {
                    return Err((Cause::SecondDocument, next));
                }
            }
            Event::Scalar { value, style, anchor_id, tag, .. } => {
                self.scalar(value, style, anchor_id, tag.as_deref(), span)?
            }
            Event::Alias { anchor_id, .. } => self.alias(anchor_id, span)?,
            Event::UnresolvedAlias { .. } => return Err((Cause::UnknownAlias, span.start)),
            Event::SequenceStart { style, anchor_id, .. } => self.open(false, style, anchor_id, span)?,
            Event::MappingStart { style, anchor_id, .. } => self.open(true, style, anchor_id, span)?,
            Event::SequenceEnd { .. } | Event::MappingEnd { .. } => self.close(span)?,
            _ => {}
        }
        Ok(())
    }

    fn report(&mut self, span: Span, message: &str) {
        if self.errors.len() < MAX_ERRORS {
            self.errors.push(SyntaxError::new(self.source.original(span), message));
        }
    }

    /// Moves past the `-`, `?`, `:` or `,` that introduces the next node. granit does not report them.
    fn skip_indicator(&mut self) -> Step {
        let Some(parent) = self.stack.last() else { return Ok(()) };
        let Collection { is_map, is_flow, .. } = parent.collection;
        let is_value = is_map && parent.children.len() % 2 == 1;
        let next = skip_trivia(self.text, self.cursor);
        if !is_flow && !is_value && dialect::follows_tab(self.text, next) {
            return Err((Cause::Tab, next));
        }
        let is_indicator = match rest(self.text, next).as_bytes() {
            [b':', ..] => is_value,
            [b',', ..] => is_flow && !is_value,
            [b'-', ..] => !is_flow && !is_map,
            [b'?'] | [b'?', b' ' | b'\t' | b'\r' | b'\n', ..] => is_map && !is_value,
            _ => false,
        };
        if is_indicator {
            self.cursor = next + 1;
            if rest(self.text, self.cursor).starts_with('#') {
                return Err((Cause::Granit(ErrorKind::CommentNotSeparated), self.cursor));
            }
        }
        Ok(())
    }

    /// The end of the next `count` node properties (anchors and tags), or the cursor if there are none.
    fn properties_end(&self, count: usize) -> usize {
        (0..count).fold(self.cursor, |end, _| {
            let next = skip_trivia(self.text, end);
            let tail = rest(self.text, next);
            let length = tail.find([' ', '\t', '\r', '\n', ',', ']', '}']).unwrap_or(tail.len());
            if tail.starts_with(['&', '!']) { next + length } else { end }
        })
    }

    fn scalar(&mut self, text: Cow<str>, style: ScalarStyle, anchor: usize, tag: Option<&Tag>, span: Span) -> Step {
        self.skip_indicator()?;
        let properties = usize::from(anchor != 0) + usize::from(tag.is_some());
        let (style, span) = match style {
            ScalarStyle::Plain { .. } if span.is_empty() => (Style::Plain, Span::at(self.properties_end(properties))),
            ScalarStyle::Plain { .. } => (Style::Plain, span),
            ScalarStyle::SingleQuoted { .. } => (Style::SingleQuoted, span),
            ScalarStyle::DoubleQuoted { .. } => (Style::DoubleQuoted, span),
            _ => (Style::Block, self.block_scalar_span(properties, span)?),
        };
        self.last_scalar = span;
        if style != Style::Block {
            self.check_indentation(span)?;
        }
        let text = if self.options.has_substitutes { dialect::restore(&text).into() } else { text };
        // A `#` after a lone CR ends a plain scalar but does not start a comment.
        if self.options.has_substitutes && style == Style::Plain && text.contains("\r#") {
            return Err((Cause::Granit(ErrorKind::CommentNotSeparated), span.start));
        }
        let column = self.stack.last().map_or(0, |parent| parent.collection.column);
        let cut_off =
            if style == Style::Block { dialect::final_block_scalar(self.text, span, column, &text) } else { None };
        let text = cut_off.map_or(text, Cow::Owned);
        let text = if span.is_empty() { "" } else { &text };
        let value = if self.options.is_js_yaml && style == Style::Plain && tag.is_none() {
            js_yaml::resolve(text)
        } else {
            scalars::resolve(text, style == Style::Plain, tag)
        };
        if self.options.is_js_yaml && self.options.has_substitutes && js_yaml::has_control(span.text(self.text), style)
        {
            self.report(span, "this text holds a control character; remove it");
        }
        self.anchors.define(anchor, &value, 0, self.anchors.mark());
        self.cursor = span.end;
        self.add(span, value, style, 0);
        Ok(())
    }

    /// The span from the header to the end of the last non-blank line. granit's omits the header and includes blank
    /// lines.
    fn block_scalar_span(&self, properties: usize, content: Span) -> Step<Span> {
        let next = self.text.len() - rest(self.text, content.end).trim_start_matches([' ', '\r', '\n']).len();
        if rest(self.text, next).starts_with('\t') {
            return Err((Cause::Tab, next));
        }
        let start = skip_trivia(self.text, self.properties_end(properties));
        let header = rest(self.text, start).bytes().take_while(|byte| b"|>+-123456789".contains(byte)).count();
        let body = Span::new(line_end(self.text, start), content.end);
        Ok(match body.text(self.text).trim_end_matches([' ', '\r', '\n']).len() {
            0 => Span::new(start, start + header),
            length => Span::new(start, line_end(self.text, body.start + length)),
        })
    }

    fn alias(&mut self, anchor: usize, span: Span) -> Step {
        self.skip_indicator()?;
        let (value, height) = self.anchors.resolve(anchor).ok_or((Cause::TooManyAliases, span.start))?;
        if self.stack.len() + height > MAX_DEPTH {
            return Err((Cause::TooDeep, span.start));
        }
        self.cursor = span.end;
        self.add(span, value, Style::Alias, height);
        Ok(())
    }

    fn open(&mut self, is_map: bool, style: StructureStyle, anchor: usize, span: Span) -> Step {
        self.skip_indicator()?;
        if self.stack.len() == MAX_DEPTH {
            return Err((Cause::TooDeep, span.start));
        }
        let is_flow =
            style == StructureStyle::Flow || self.stack.last().is_some_and(|parent| parent.collection.is_flow);
        // For a list that is not indented, granit reports a start after the first dash.
        let start = if is_flow || is_map { span.start } else { skip_trivia(self.text, self.properties_end(2)) };
        let column = if is_flow { 0 } else { before_on_line(self.text, start).len() };
        let key = self.stack.last().filter(|parent| parent.collection.is_map).and_then(|parent| parent.children.last());
        if !is_flow
            && key.is_some_and(|key| key.span.is_empty())
            && !Span::new(self.cursor, start).text(self.text).contains('\n')
        {
            return Err((Cause::EmptyKey, self.cursor.saturating_sub(1)));
        }
        if anchor != 0 && is_flow && self.properties_end(2) > start {
            return Err((Cause::Granit(ErrorKind::ExpectedWhitespace), start));
        }
        self.cursor = if is_flow && span.len() == 1 { span.end } else { start };
        let collection = Collection { is_map, is_flow, start, column };
        self.stack.push(Frame {
            collection,
            anchor,
            anchor_mark: self.anchors.mark(),
            height: 0,
            children: Vec::new(),
            repeated_first_key: None,
        });
        Ok(())
    }

    fn close(&mut self, span: Span) -> Step {
        let Some(frame) = self.stack.pop() else { return Ok(()) };
        let (Collection { is_flow, start, .. }, repeated_first_key) = (frame.collection, frame.repeated_first_key);
        if is_flow && !span.is_empty() {
            self.cursor = span.end;
        }
        let indentation = if is_flow { self.check_indentation(Span::new(start, self.cursor)) } else { Ok(()) };
        let is_item = self.stack.last().is_some_and(|parent| !parent.collection.is_map && !parent.collection.is_flow);
        let repeats = self.finish(frame);
        match repeated_first_key {
            Some(at) if is_item && !is_flow && repeats > 1 => Err((Cause::MissingDash, at)),
            _ => indentation,
        }
    }

    /// Checks the continuation lines of a scalar or a flow collection whose parent is a block collection.
    fn check_indentation(&self, span: Span) -> Step {
        let Some(Frame { collection: parent, .. }) = self.stack.last() else { return Ok(()) };
        if parent.is_flow || self.options.is_js_yaml {
            return Ok(());
        }
        match dialect::dedented_line(self.text, span, parent.column) {
            Some(at) => Err((Cause::Dedented { opener: span.start }, at)),
            None => Ok(()),
        }
    }

    /// Adds a collection that ends at the cursor to its parent, and returns the number of its duplicate keys.
    fn finish(&mut self, frame: Frame) -> usize {
        let Collection { is_map, is_flow, start, .. } = frame.collection;
        let span = Span::new(start, self.cursor.max(start));
        let mut repeats = 0;
        let value = if is_map {
            let entries = entries(&frame.children);
            let mut found = duplicates::repeats(&entries);
            found.retain(|entry| !(self.options.is_js_yaml && &*entry.name == js_yaml::MERGE));
            repeats = found.len();
            let reported = found.into_iter().take(MAX_ERRORS - self.errors.len());
            self.errors.extend(reported.map(duplicates::error));
            Value::Map(entries)
        } else {
            Value::List(frame.children.into())
        };
        self.anchors.define(frame.anchor, &value, frame.height + 1, frame.anchor_mark);
        self.add(span, value, if is_flow { Style::Flow } else { Style::Block }, frame.height + 1);
        repeats
    }

    fn add(&mut self, span: Span, value: Value, style: Style, height: usize) {
        let node = Node { span: self.source.original(span), value, style };
        let Some(parent) = self.stack.last_mut() else {
            self.root = Some(node);
            return;
        };
        let is_key = parent.collection.is_map && parent.children.len() % 2 == 0;
        if is_key && parent.children.first().and_then(Node::as_str).is_some_and(|first| Some(first) == node.as_str()) {
            parent.repeated_first_key.get_or_insert(span.start);
        }
        parent.height = parent.height.max(height);
        parent.children.push(node);
    }
}

/// Pairs keys with values. The last key lacks its value if the pass stopped there.
fn entries(children: &[Node]) -> Arc<[Entry]> {
    let entry = |pair: &[Node]| {
        let key = pair[0].clone();
        let missing = || Node { span: Span::at(key.span.end), value: Value::Null, style: Style::Plain };
        Entry { name: scalars::property_name(&key), value: pair.get(1).cloned().unwrap_or_else(missing), key }
    };
    children.chunks(2).map(entry).collect()
}
