//! Places inside a text that stands as one value in a file, such as YAML or JSON in a block scalar.

use std::sync::Arc;

use crate::text::node::{Data, Entry, Node, Span};
use crate::text::source::Source;

/// Where the lines of such a text stand in its file.
pub(crate) struct Embedding {
    value: Span,
    /// The lines above the text and the columns left of it. `None` if it is quoted or folded, and so has no lines of
    /// its own.
    offset: Option<(u32, u32)>,
}

impl Embedding {
    pub(crate) fn of(source: Option<&Source>, value: &Node) -> Self {
        let text = value.as_str().unwrap_or_default();
        let indentation_below = |above: u32| {
            let filled = (above + 1..).zip(text.lines()).filter(|(_, line)| !line.trim().is_empty());
            let mut margins = filled.map(|(number, line)| source?.line(number)?.strip_suffix(line));
            let first = margins.next()?.filter(|margin| margin.trim().is_empty())?;
            margins.all(|margin| margin == Some(first)).then_some((above, u32::try_from(first.len()).ok()?))
        };
        // A block scalar's span starts at its header or at its first line that is not blank.
        let blank = (0..).zip(text.lines()).find(|(_, line)| !line.trim().is_empty()).map_or(0, |(count, _)| count);
        let candidates = [value.span.line.saturating_sub(blank + 1), value.span.line];
        Self { value: value.span, offset: candidates.into_iter().find_map(indentation_below) }
    }

    /// The place in the file of a span in the text.
    pub(crate) fn span(&self, inner: Span) -> Span {
        self.offset.map_or(self.value, |(lines, columns)| Span {
            source: self.value.source,
            line: inner.line.saturating_add(lines),
            column: inner.column.saturating_add(columns),
            length: inner.length,
        })
    }

    /// A tree that was read from the text, with its places in the file.
    pub(crate) fn node(&self, inner: &Node) -> Node {
        let entry = |entry: &Entry| Entry {
            key_span: self.span(entry.key_span),
            value: self.node(&entry.value),
            ..entry.clone()
        };
        let data = match &inner.data {
            Data::List(items) => Data::List(items.iter().map(|item| self.node(item)).collect()),
            Data::Map(entries) => Data::Map(entries.iter().map(entry).collect::<Arc<[Entry]>>()),
            scalar => scalar.clone(),
        };
        Node { data, span: self.span(inner.span) }
    }
}
