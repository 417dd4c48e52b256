//! Input texts, and places in them.

use std::sync::OnceLock;

use crate::codes::input;
use crate::text::diagnostic::{Diagnostic, Excerpt};
use crate::text::secret::lines::SecretLines;
use crate::text::yaml::json;
use crate::text::yaml::reindent::Reindented;

/// The largest input that is read, in bytes.
pub const MAX_BYTES: u64 = 1 << 30;

/// How many characters of a long line an excerpt shows on each side of the fault.
const EXCERPT_MARGIN: usize = 100;

/// How many characters lie between two of [`Lines::marks`].
const STRIDE: usize = 64;

/// Where a key or value was written.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Span {
    /// The position of the text among the sources that were read together.
    pub source: u32,
    /// From 1. It is 0 for data that came through a door and was never text.
    pub line: u32,
    /// From 1, in characters.
    pub column: u32,
    /// In characters, on that line.
    pub length: u32,
}

/// One input text and the name that diagnostics call it by.
#[derive(Debug)]
pub struct Source {
    name: String,
    text: String,
    lines: OnceLock<Lines>,
    secret_lines: OnceLock<SecretLines>,
    reindented: OnceLock<Option<Reindented>>,
}

#[derive(Debug)]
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
        let text = json::join_surrogates(text);
        Self {
            name: name.into(),
            text,
            lines: OnceLock::new(),
            secret_lines: OnceLock::new(),
            reindented: OnceLock::new(),
        }
    }

    /// Decodes UTF-8, or UTF-16 with a byte order mark.
    pub fn decode(name: impl Into<String>, bytes: Vec<u8>) -> Result<Self, Box<Diagnostic>> {
        let name = name.into();
        if bytes.len() as u64 > MAX_BYTES {
            return Err(Box::new(Self::too_large(&name)));
        }
        let bytes = match encoding_rs::Encoding::for_bom(&bytes) {
            Some((encoding, bom)) if encoding != encoding_rs::UTF_8 => {
                let text = encoding.decode_without_bom_handling_and_without_replacement(&bytes[bom..]);
                let damaged = || Diagnostic::new(&input::BAD_ENCODING, "the file is damaged UTF-16").in_file(&name);
                text.ok_or_else(damaged)?.into_owned().into_bytes()
            }
            _ => bytes,
        };
        match String::from_utf8(bytes) {
            Ok(text) => match text.find('\0') {
                None => Ok(Self::new(name, text)),
                Some(offset) => Err(undecodable(&name, &text.as_bytes()[..offset], "a zero byte")),
            },
            Err(error) => {
                let before = &error.as_bytes()[..error.utf8_error().valid_up_to()];
                Err(undecodable(&name, before, "a byte that is not UTF-8"))
            }
        }
    }

    /// The refusal of an input that is larger than [`MAX_BYTES`].
    pub fn too_large(name: &str) -> Diagnostic {
        Diagnostic::new(&input::LIMIT_EXCEEDED, "the file is larger than 1 GiB").help("split it").in_file(name)
    }

    /// The file's path as the user gave it, or a label such as `<stdin>`.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The decoded text.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The text as a strict parser takes it, if that is another one.
    pub(crate) fn reindented(&self) -> Option<&Reindented> {
        self.reindented.get_or_init(|| Reindented::of(&self.text)).as_ref()
    }

    /// The text of a line (from 1), without its line break.
    pub fn line(&self, number: u32) -> Option<&str> {
        let starts = &self.lines().starts;
        let index = (number as usize).checked_sub(1)?;
        let end = starts.get(index + 1).copied().unwrap_or(self.text.len());
        Some(self.text.get(*starts.get(index)?..end)?.trim_end_matches(['\r', '\n']))
    }

    pub(crate) fn secret_lines(&self) -> &SecretLines {
        self.secret_lines.get_or_init(|| SecretLines::of((1..).map_while(|number| self.line(number))))
    }

    /// The line that holds `span`, cut to the part around it where it is long. There is none where it would show a
    /// Secret's data or a password.
    pub fn excerpt(&self, span: Span) -> Option<Excerpt> {
        if self.secret_lines().contains(span.line as usize) { None } else { self.around(span) }
    }

    /// Like [`Source::excerpt`], for the reader's own use: it may be secret.
    pub(crate) fn around(&self, span: Span) -> Option<Excerpt> {
        let line = self.line(span.line)?;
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

fn undecodable(name: &str, before: &[u8], what: &str) -> Box<Diagnostic> {
    let before = String::from_utf8_lossy(before);
    let mut diagnostic = Diagnostic::new(&input::BAD_ENCODING, format!("the file holds {what}"))
        .help("save it as UTF-8, or as UTF-16 with a byte order mark")
        .in_file(name);
    diagnostic.line = u32::try_from(before.matches('\n').count() + 1).ok();
    diagnostic.column = u32::try_from(before.chars().rev().take_while(|&c| c != '\n').count() + 1).ok();
    Box::new(diagnostic)
}
