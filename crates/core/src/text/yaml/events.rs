//! The parser's events, each with its place in the text as the user wrote it.

use saphyr_parser::{Event, Marker, Parser, StrInput};

use super::reindent::Reindented;
use super::{json, syntax};
use crate::text::diagnostic::Diagnostic;
use crate::text::source::{Source, Span};

pub(super) struct Events<'a> {
    source: &'a Source,
    source_index: u32,
    parser: Parser<'a, StrInput<'a>>,
    /// How many events the parser has given.
    count: usize,
    /// The lines above the piece that the parser is in.
    lines_above: usize,
    later_pieces: std::vec::IntoIter<json::Piece<'a>>,
    /// The text that the parser reads instead of the source's, once it has refused that.
    reindented: Option<&'a Reindented>,
}

impl<'a> Events<'a> {
    pub(super) fn new(source: &'a Source, source_index: u32) -> Self {
        let mut later_pieces = json::pieces(source.text()).into_iter();
        let parser = Parser::new_from_str(later_pieces.next().map_or(source.text(), |first| first.text));
        Self { source, source_index, parser, count: 0, lines_above: 0, later_pieces, reindented: None }
    }

    pub(super) fn next(&mut self) -> Result<(Event<'a>, Span), Box<Diagnostic>> {
        let (event, marks) = match self.parser.next_event() {
            Some(Ok(next)) => next,
            Some(Err(_)) if self.resume_reindented() => return self.next(),
            Some(Err(error)) => {
                return Err(Box::new(syntax::explain(self.source, error.info(), self.span(error.marker(), 1))));
            }
            None => return Ok((Event::StreamEnd, Span::default())),
        };
        self.count += 1;
        let (start, end) = (marks.start, marks.end);
        let length = if end.line() == start.line() { end.col().saturating_sub(start.col()) } else { usize::MAX };
        Ok((event, self.span(&start, length)))
    }

    /// After the end of a stream, goes on to the next of several JSON values, and says whether there is one.
    pub(super) fn next_piece(&mut self) -> bool {
        let Some(piece) = self.later_pieces.next() else { return false };
        (self.parser, self.lines_above) = (Parser::new_from_str(piece.text), piece.lines_above);
        true
    }

    /// Brings a parser of the reindented text to where this one is, and says whether there was such a text to try.
    #[cold]
    fn resume_reindented(&mut self) -> bool {
        let Some(reindented) = self.source.reindented().filter(|_| self.reindented.is_none()) else { return false };
        (self.parser, self.reindented) = (Parser::new_from_str(&reindented.text), Some(reindented));
        (0..self.count).all(|_| matches!(self.parser.next_event(), Some(Ok(_))))
    }

    fn span(&self, start: &Marker, length: usize) -> Span {
        let small = |number: usize| u32::try_from(number).unwrap_or(u32::MAX);
        let padding = self.reindented.map_or(0, |reindented| reindented.padding(start.line()));
        Span {
            source: self.source_index,
            line: small(start.line() + self.lines_above),
            column: small(start.col().saturating_sub(padding) + 1),
            length: small(length),
        }
    }
}
