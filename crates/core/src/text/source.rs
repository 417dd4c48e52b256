//! Input texts, and places in them.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use crate::text::node::Span;
use crate::text::secret::lines::SecretLines;

/// The largest input that is read, in bytes.
pub const MAX_BYTES: u64 = 1 << 30;

/// How many characters of a long line an excerpt shows on each side of the fault.
const EXCERPT_MARGIN: usize = 100;

/// How many characters lie between two of [`Lines::marks`].
const STRIDE: usize = 64;

/// A piece of one line of the input.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Excerpt {
    /// The line, or the part around the fault where the line is long.
    pub text: String,
    /// The bytes of `text` to underline.
    pub highlight: Range<usize>,
}

/// The YAML library that reads a data file in a real run.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Dialect {
    /// Ruby's, for Hiera.
    #[default]
    Psych,
    /// Python's, for Ansible.
    PyYaml,
}

/// One input text and the name that diagnostics call it by.
#[derive(Debug, Clone)]
pub struct Source {
    name: String,
    /// Shared, because each host of an Ansible inventory has a copy of the data files.
    text: Arc<String>,
    /// The encoding that its byte order mark named, if it had one.
    pub(super) marked_encoding: Option<&'static encoding_rs::Encoding>,
    /// Set for a data file. Its values come typed and filled in, as a door's do, and only their places are the file's.
    pub(crate) dialect: Option<Dialect>,
    lines: OnceLock<Lines>,
    secret_lines: OnceLock<SecretLines>,
}

#[derive(Debug, Clone)]
struct Lines {
    starts: Vec<usize>,
    /// The offset of every [`STRIDE`]th character, so that finding a column does not read a long line from its start.
    marks: Vec<usize>,
}

impl Source {
    /// A source from text that is already decoded.
    pub fn new(name: impl Into<String>, text: impl Into<String>) -> Self {
        let mut text = text.into();
        // Files joined with `cat` carry a byte order mark at the start of a later line too.
        if text.contains('\u{feff}') {
            text = text.trim_start_matches('\u{feff}').replace("\n\u{feff}", "\n");
        }
        Self {
            name: name.into(),
            text: text.into(),
            marked_encoding: None,
            dialect: None,
            lines: OnceLock::new(),
            secret_lines: OnceLock::new(),
        }
    }

    /// Makes this a data file.
    pub(crate) fn read_by(self, dialect: Dialect) -> Self {
        Self { dialect: Some(dialect), ..self }
    }

    /// The file's path as the user gave it, or a label such as `<stdin>`.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The decoded text.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The text of a line (from 1), without its line break.
    pub fn line(&self, number: u32) -> Option<&str> {
        let starts = &self.lines().starts;
        let index = (number as usize).checked_sub(1)?;
        let end = starts.get(index + 1).copied().unwrap_or(self.text.len());
        Some(self.text.get(*starts.get(index)?..end)?.trim_end_matches(['\r', '\n']))
    }

    /// The byte of the text at which `span` starts.
    pub fn offset(&self, span: Span) -> Option<usize> {
        let line_start = *self.lines().starts.get((span.line as usize).checked_sub(1)?)?;
        Some(self.advance(line_start, (span.column as usize).checked_sub(1)?))
    }

    pub(crate) fn secret_lines(&self) -> &SecretLines {
        self.secret_lines.get_or_init(|| SecretLines::of((1..).map_while(|number| self.line(number))))
    }

    /// The line that holds `span`, cut to the part around it where it is long. There is none where it would show a
    /// Secret's data or a password.
    pub fn excerpt(&self, span: Span) -> Option<Excerpt> {
        let line = self.line(span.line).filter(|_| !self.secret_lines().contains(span.line as usize))?;
        let line_start = self.lines().starts[span.line as usize - 1];
        let offset =
            |from: usize, characters: usize| (self.advance(line_start + from, characters) - line_start).min(line.len());
        let before = (span.column as usize).saturating_sub(1);
        let skipped = before.saturating_sub(EXCERPT_MARGIN);
        let first = offset(0, skipped);
        let start = offset(first, before - skipped);
        let end = offset(start, (span.length as usize).clamp(1, 20 * EXCERPT_MARGIN));
        let last = offset(end, EXCERPT_MARGIN);
        Some(Excerpt { text: line[first..last].to_owned(), highlight: start - first..end - first })
    }

    /// The offset that lies so many characters after `from`, or the end of the text.
    fn advance(&self, from: usize, characters: usize) -> usize {
        let marks = &self.lines().marks;
        let before = marks.partition_point(|&mark| mark <= from).saturating_sub(1);
        let Some(&mark) = marks.get(before) else { return self.text.len() };
        let wanted = before * STRIDE + self.text[mark..from].chars().count() + characters;
        let Some(&mark) = marks.get(wanted / STRIDE) else { return self.text.len() };
        self.text[mark..].char_indices().nth(wanted % STRIDE).map_or(self.text.len(), |(offset, _)| mark + offset)
    }

    fn lines(&self) -> &Lines {
        self.lines.get_or_init(|| {
            let bytes = self.text.as_bytes();
            let ends_line = |at: usize| bytes[at] == b'\n' || (bytes[at] == b'\r' && bytes.get(at + 1) != Some(&b'\n'));
            let later = (0..bytes.len()).filter(|&at| ends_line(at)).map(|at| at + 1);
            let starts: Vec<usize> = std::iter::once(0).chain(later).collect();
            Lines { marks: self.text.char_indices().step_by(STRIDE).map(|(at, _)| at).collect(), starts }
        })
    }
}
