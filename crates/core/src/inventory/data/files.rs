//! Parses data files, and evaluates their values: all that Hiera and Ansible do alike.

use rustc_hash::{FxHashMap, FxHashSet};

use super::scalars;
use crate::codes::{Rule, Severity, input};
use crate::inventory::load::PassedOver;
use crate::inventory::unknown;
use crate::text::ciphertext::Cipher;
use crate::text::diagnostic::{Diagnostic, Place};
use crate::text::node::{Data, Entry, Node, Span};
use crate::text::path::Step;
use crate::text::secret;
use crate::text::source::{Dialect, Source};
use crate::text::wording::quoted;
use crate::text::yaml::{Fault, MAX_ALIASED_NODES, MAX_DEPTH, Parsed};

/// A file that the caller has read.
#[derive(Debug, Clone)]
pub struct File {
    /// What diagnostics call it.
    pub name: String,
    /// Its content.
    pub bytes: Vec<u8>,
}

/// The data files of one run, and what is wrong with the values that were taken from them.
#[derive(Default)]
pub(super) struct Files {
    pub(super) dialect: Dialect,
    pub(super) sources: Vec<Source>,
    pub(super) diagnostics: Vec<Diagnostic>,
    pub(super) unread: Vec<PassedOver>,
    /// The keys that Hiera converts to `Sensitive`.
    pub(super) sensitive_keys: FxHashSet<String>,
    /// The texts that references have taken from credentials, and that no diagnostic may show.
    pub(super) secrets: Vec<String>,
    /// By the span of a value. They count only if that value is used: the rest of a file is other people's.
    faults: FxHashMap<Span, Vec<Diagnostic>>,
    /// The values under Ansible's tag `!unsafe`, which holds no templates.
    literals: FxHashSet<Span>,
    /// The references that are being followed.
    following: Vec<String>,
    depth: usize,
    /// How many values references have added.
    pub(super) added: usize,
}

impl Files {
    pub(super) fn new(dialect: Dialect) -> Self {
        Self { dialect, ..Self::default() }
    }

    /// The one document of a file, which is null if the file is empty.
    pub(super) fn read(&mut self, file: File) -> Result<Node, Box<Diagnostic>> {
        self.parse(Source::decode(file.name, file.bytes)?)
    }

    pub(super) fn parse(&mut self, source: Source) -> Result<Node, Box<Diagnostic>> {
        let source = source.read_by(self.dialect);
        let Parsed { trees, error, .. } = Parsed::of(&source, u32::try_from(self.sources.len()).unwrap_or(u32::MAX));
        self.sources.push(source);
        if let Some(error) = error {
            // The line may hold anyone's secret, under any key.
            return Err(Diagnostic { excerpt: None, ..*error }.into());
        }
        let mut trees = trees.into_iter();
        let Some(tree) = trees.next() else { return Ok(Node::default()) };
        if let Some(second) = trees.next() {
            let message = "a second document starts here, and a data file has only one";
            let found = self.diagnostic(&input::INVALID_VALUE, second.root.span, message).help("remove the `---`");
            if self.dialect == Dialect::PyYaml {
                return Err(found.into());
            }
            let message = "a second document starts here, and Hiera reads only the first".to_owned();
            self.diagnostics.push(Diagnostic { severity: Severity::Warning, message, ..found });
        }
        tree.faults.into_iter().for_each(|fault| self.keep(fault, &tree.root));
        Ok(tree.root)
    }

    /// `root`, if it can be the top of a data file.
    pub(super) fn require_keys(&self, root: Node) -> Result<Node, Box<Diagnostic>> {
        if root.is_null() || root.as_map().is_some() {
            return Ok(root);
        }
        let message = format!("a data file maps keys to values, and this is {}", root.describe());
        Err(Diagnostic { excerpt: None, ..self.diagnostic(&input::INVALID_VALUE, root.span, message) }.into())
    }

    fn keep(&mut self, Fault { path, mut diagnostic, only_for_kubectl }: Fault, root: &Node) {
        let Some(node) = root.at(path.steps()).filter(|_| !only_for_kubectl) else { return };
        let line = self.sources.last().zip(diagnostic.line).and_then(|(source, line)| source.line(line));
        let skipped = diagnostic.column.unwrap_or(1).saturating_sub(1) as usize;
        let written: String = line.unwrap_or_default().chars().skip(skipped).take("!unsafe".len()).collect();
        if diagnostic.code == input::YAML_TAG.code && self.dialect == Dialect::PyYaml {
            if written == "!unsafe" {
                self.literals.insert(node.span);
            }
            if written == "!unsafe" || written.starts_with("!vault") {
                return;
            }
        }
        // Both tools go on with the last one.
        if diagnostic.code == input::DUPLICATE_KEY.code {
            diagnostic.severity = Severity::Warning;
        }
        // A key that a typo has garbled is never asked for.
        let is_garbled = |key: &str| !key.is_ascii() && (key.starts_with('\u{a0}') || key.contains("calicogen"));
        match path.steps() {
            [Step::Key(key)] if is_garbled(key) => self.diagnostics.push(diagnostic),
            _ => self.faults.entry(node.span).or_default().push(diagnostic),
        }
    }

    pub(super) fn is_literal(&self, node: &Node) -> bool {
        self.literals.contains(&node.span)
    }

    pub(super) fn place(&self, span: Span) -> Place {
        Place::of_span(self.sources.get(span.source as usize), span)
    }

    pub(super) fn diagnostic(&self, rule: &Rule, span: Span, message: impl Into<String>) -> Diagnostic {
        Diagnostic::new(rule, message).at(self.place(span))
    }

    /// Adds a diagnostic about what stands at `span`.
    pub(super) fn report(&mut self, rule: &Rule, span: Span, message: impl Into<String>) -> &mut Diagnostic {
        self.diagnostics.push_mut(self.diagnostic(rule, span, message))
    }

    /// Reports an error about the value at `span`, and gives an unknown value to use in its place.
    pub(super) fn refuse(&mut self, span: Span, message: impl Into<String>) -> Node {
        self.report(&input::INVALID_VALUE, span, message);
        unknown::quiet(span)
    }

    /// Notes the `value` of a reference to `name`, if that is a credential.
    pub(super) fn note_if_secret(&mut self, name: &str, value: &Node) {
        // A boolean, such as `use_token`, is only a switch.
        if value.as_bool().is_none() && (secret::names_credential(name) || self.sensitive_keys.contains(name)) {
            self.secrets.extend(value.scalar_text().map(String::from));
        }
    }

    /// Counts `nodes` that a reference adds, and says whether all is still within the limits.
    pub(super) fn has_room(&mut self, nodes: usize, span: Span) -> bool {
        let had_room = self.added <= MAX_ALIASED_NODES;
        self.added = if self.depth > MAX_DEPTH { usize::MAX } else { self.added.saturating_add(nodes) };
        if had_room && self.added > MAX_ALIASED_NODES {
            let message = "references to other keys add more than 1 million values, or nest more than 128 deep";
            self.report(&input::LIMIT_EXCEEDED, span, message);
        }
        self.added <= MAX_ALIASED_NODES
    }
}

/// One tool's way to fill in the references in its data.
pub(super) trait Evaluator: Sized {
    /// Whether references in the keys of maps are filled in too.
    const FILLS_KEYS: bool;

    fn files(&mut self) -> &mut Files;

    /// The value of a text that may have references.
    fn fill(&mut self, text: &str, span: Span) -> Node;

    /// A written value, typed and filled in. A key that is no text to the tool keeps [`Entry::plain_key`].
    fn evaluate(&mut self, node: &Node, is_literal: bool) -> Node {
        let (files, span) = (self.files(), node.span);
        if !files.has_room(usize::from(!files.following.is_empty()), span) {
            return unknown::quiet(span);
        }
        files.diagnostics.extend(files.faults.get(&span).into_iter().flatten().cloned());
        let (dialect, is_literal) = (files.dialect, is_literal || files.is_literal(node));
        files.depth += 1;
        let data = match &node.data {
            Data::Plain(text) => scalars::resolve(text, dialect),
            Data::List(items) => Data::List(items.iter().map(|item| self.evaluate(item, is_literal)).collect()),
            Data::Map(entries) => Data::Map(entries.iter().map(|entry| self.pair(entry, is_literal)).collect()),
            other => other.clone(),
        };
        self.files().depth -= 1;
        let Data::Text(text) = &data else { return Node { data, span } };
        match Cipher::of(text) {
            Some(cipher) => unknown::value(&cipher.message().replace(" still", ""), span),
            None if is_literal => Node { data, span },
            None => self.fill(text, span),
        }
    }

    fn pair(&mut self, entry: &Entry, is_literal: bool) -> Entry {
        let dialect = self.files().dialect;
        let plain_key = entry.plain_key && !matches!(scalars::resolve(&entry.key, dialect), Data::Text(_));
        let mut pair = Entry { plain_key, value: self.evaluate(&entry.value, is_literal), ..entry.clone() };
        if Self::FILLS_KEYS && entry.key.contains('{') {
            let key = self.fill(&entry.key, entry.key_span);
            match key.as_str().filter(|_| !unknown::is(&key)) {
                Some(text) => pair.key = text.into(),
                None if unknown::is(&key) => pair.value = key,
                None => pair.plain_key = true,
            }
        }
        pair
    }

    /// Does `work` for the reference `name` at `span`, unless that is going round in a circle.
    fn follow(&mut self, name: &str, span: Span, work: impl FnOnce(&mut Self) -> Node) -> Node {
        let files = self.files();
        if files.following.iter().any(|earlier| earlier == name) {
            return files.refuse(span, format!("{} refers to itself", quoted(name)));
        }
        if !files.has_room(1, span) {
            return unknown::quiet(span);
        }
        files.following.push(name.to_owned());
        files.depth += 1;
        let value = work(self);
        let files = self.files();
        files.depth -= 1;
        files.following.pop();
        files.note_if_secret(name, &value);
        let size = value.as_str().map_or(0, |text| text.len() / 16);
        if files.has_room(size, span) { value } else { unknown::quiet(span) }
    }
}

/// The part of a value that one segment of a reference names: a key, or a position in a list.
pub(super) fn part_of<'n>(node: &'n Node, segment: &str) -> Option<&'n Node> {
    match &node.data {
        Data::List(items) => items.get(segment.parse::<usize>().ok()?),
        _ => node.entry(segment).map(|entry| &entry.value),
    }
}
