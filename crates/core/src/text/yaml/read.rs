//! Reads the documents of a source, in JSON or in YAML.

use std::marker::PhantomData;

use serde_json::Value;

use super::tree::{Builder, Size, Tree};
use super::{events, json};
use crate::text::diagnostic::Diagnostic;
use crate::text::source::Source;

/// All that one source holds.
pub(crate) struct Parsed {
    /// Its documents up to the error, without the empty ones.
    pub(crate) trees: Vec<Tree>,
    pub(crate) error: Option<Box<Diagnostic>>,
    pub(crate) size: Size,
}

impl Parsed {
    /// Spans name `source` by `source_index`.
    pub(crate) fn of(source: &Source, source_index: u32) -> Self {
        let mut builder = Builder::new(source);
        // YAML in flow style starts as JSON does. kubectl, too, takes for YAML whatever turns out not to be JSON.
        let ended = json::read(&mut builder, source_index).unwrap_or_else(|| {
            builder = Builder::new(source);
            events::read(&mut builder, source_index)
        });
        let (mut trees, mut error) = (builder.trees, ended.err());

        // Where the syntax is broken, no line can be told for sure from a Secret's data.
        let faults = trees.iter_mut().flat_map(|tree| &mut tree.faults).map(|fault| &mut fault.diagnostic);
        for diagnostic in faults.chain(error.as_deref_mut()).filter(|_| source.secret_lines().holds_secret()) {
            diagnostic.excerpt = None;
            diagnostic.labels.iter_mut().for_each(|label| label.place.excerpt = None);
        }
        Self { trees, error, size: builder.size }
    }
}

/// The documents of one source, without the empty ones. An error ends them.
pub struct Reader<'a> {
    trees: std::vec::IntoIter<Tree>,
    error: Option<Box<Diagnostic>>,
    source: PhantomData<&'a Source>,
}

impl<'a> Reader<'a> {
    /// Reads `source`. Spans name it by `source_index`.
    pub fn new(source: &'a Source, source_index: u32) -> Self {
        let Parsed { trees, error, .. } = Parsed::of(source, source_index);
        Self { trees: trees.into_iter(), error, source: PhantomData }
    }
}

impl Iterator for Reader<'_> {
    type Item = Result<Tree, Box<Diagnostic>>;

    fn next(&mut self) -> Option<Self::Item> {
        self.trees.next().map(Ok).or_else(|| self.error.take().map(Err))
    }
}

/// The documents of a file as kubectl reads them, for callers that need no places.
pub fn read_values(name: &str, bytes: Vec<u8>) -> Result<Vec<Value>, Box<Diagnostic>> {
    let source = Source::decode(name, bytes)?;
    Reader::new(&source, 0).map(|tree| Ok(tree?.root.to_value())).collect()
}
