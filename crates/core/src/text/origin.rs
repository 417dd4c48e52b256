//! Turns a path in a document into the key and line that the user wrote.

use std::fmt;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use compact_str::CompactString;
use rustc_hash::FxHashMap;

use crate::text::diagnostic::Place;
use crate::text::node::{Data, Entry, Node, Span};
use crate::text::packed::Packed;
use crate::text::path::{Path, Step};
use crate::text::secret;
use crate::text::source::Source;

/// For a rendered document: the written key that each rendered path came from. The longest match counts.
pub(crate) type Moves = FxHashMap<Path, Path>;

/// Renders an entry again, to learn its [`Moves`].
type Trace = dyn Fn(&Origin) -> Moves + Send + Sync;

struct LazyMoves<T: ?Sized = Trace> {
    moves: OnceLock<Moves>,
    /// Whether the written keys are an inventory's, and not the document's own.
    is_rendered: bool,
    trace: T,
}

/// What the user wrote.
#[derive(Clone)]
enum Written {
    Tree(Node),
    /// Always a map.
    Packed(Arc<Packed>),
}

/// Up to this many keys, a map is searched from its start.
const SMALL_MAP: usize = 64;

/// What the origins of one tree have in common.
struct Shared {
    sources: Arc<[Source]>,
    /// By a large map's address. Without these, placing a fault at each of its keys would take quadratic time.
    indexes: Mutex<FxHashMap<usize, KeyIndex>>,
}

struct KeyIndex {
    /// Keeps the address from being used again.
    _map: Arc<[Entry]>,
    positions: FxHashMap<CompactString, usize>,
}

impl Shared {
    /// Like [`Node::child`].
    fn child<'n>(&self, node: &'n Node, step: &Step) -> Option<(Span, &'n Node)> {
        let (map, key) = match (&node.data, step) {
            (Data::Map(map), Step::Key(key)) if map.len() > SMALL_MAP => (map, key),
            _ => return node.child(step),
        };
        let mut indexes = self.indexes.lock().unwrap_or_else(PoisonError::into_inner);
        let index = indexes.entry(map.as_ptr().addr()).or_insert_with(|| KeyIndex {
            _map: map.clone(),
            positions: map.iter().map(|entry| entry.key.clone()).zip(0..).collect(),
        });
        let entry = map.get(*index.positions.get(key)?)?;
        Some((entry.key_span, &entry.value))
    }
}

/// Where a document, or a part of an inventory, was written.
#[derive(Clone)]
pub struct Origin {
    id: u64,
    shared: Arc<Shared>,
    prefix: Path,
    key_span: Span,
    written: Written,
    moves: Option<Arc<LazyMoves>>,
}

fn fresh_id() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(0);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

impl Origin {
    /// The origin of a whole tree that was read from `sources`.
    pub fn new(sources: Arc<[Source]>, node: Node) -> Self {
        let shared = Arc::new(Shared { sources, indexes: Mutex::default() });
        Self {
            id: fresh_id(),
            shared,
            prefix: Path::root(),
            key_span: node.span,
            written: Written::Tree(node),
            moves: None,
        }
    }

    /// The origin of data that nobody wrote, such as an object from a cluster. Its places have a path and no line.
    pub fn unwritten() -> Self {
        Self::new(Arc::default(), Node::default())
    }

    /// The origin of `node`, which stands under `step` at `key_span`.
    #[must_use]
    pub fn child(&self, step: impl Into<Step>, key_span: Span, node: &Node) -> Self {
        let (shared, prefix) = (self.shared.clone(), self.prefix.join(step));
        Self { id: fresh_id(), shared, prefix, key_span, written: Written::Tree(node.clone()), moves: None }
    }

    /// The origin of the value under `key`, unless that is absent or null.
    pub fn get(&self, key: &str) -> Option<Self> {
        let entry = self.node().entry(key).filter(|entry| !entry.value.is_null())?;
        Some(self.child(key, entry.key_span, &entry.value))
    }

    /// The key and origin of each pair of a map.
    pub fn entries(&self) -> impl Iterator<Item = (&str, Self)> {
        let entries = self.node().pairs().iter();
        entries.map(|entry| (entry.key.as_str(), self.child(entry.key.as_str(), entry.key_span, &entry.value)))
    }

    /// The origin of each item of a list.
    pub fn items(&self) -> impl Iterator<Item = Self> {
        let items = self.node().items().iter();
        items.enumerate().map(|(index, item)| self.child(index, item.span, item))
    }

    /// Moves each value out of the map under `key` and passes its origin on, so that it is freed once that is dropped.
    /// The keys stay, with a null each.
    pub(crate) fn drain_entries(&mut self, key: &str, mut take: impl FnMut(&str, Self)) {
        let prefix = self.prefix.join(key);
        let Written::Tree(node) = &mut self.written else { return };
        let Some(Node { data: Data::Map(entries), .. }) = node.get_mut(key) else { return };
        for Entry { key, key_span, value, .. } in Arc::make_mut(entries) {
            let (shared, prefix, written) =
                (self.shared.clone(), prefix.join(key.as_str()), Written::Tree(std::mem::take(value)));
            take(key, Self { id: fresh_id(), shared, prefix, key_span: *key_span, written, moves: None });
        }
    }

    /// Adds the way to learn what the renderer moved where. That is only done when a place is asked for.
    #[must_use]
    pub(crate) fn with_moves(mut self, trace: impl Fn(&Self) -> Moves + Send + Sync + 'static) -> Self {
        self.moves = Some(Arc::new(LazyMoves { moves: OnceLock::new(), is_rendered: true, trace }));
        self
    }

    /// The origin of a document that was made of this tree: each of its paths, and the written path that it came from.
    pub(crate) fn with_fixed_moves(&self, moves: &[(&str, &str)]) -> Self {
        let moves: Moves = moves.iter().map(|&(from, to)| (from.into(), to.into())).collect();
        let fixed = LazyMoves { moves: moves.into(), is_rendered: false, trace: |_: &Self| Moves::default() };
        Self { id: fresh_id(), moves: Some(Arc::new(fixed)), ..self.clone() }
    }

    /// The origin of a tree that stands in this one's place, such as what a text holds.
    pub(crate) fn with_node(&self, node: Node) -> Self {
        Self { id: fresh_id(), written: Written::Tree(node), moves: None, ..self.clone() }
    }

    pub(crate) fn source(&self, span: Span) -> Option<&Source> {
        self.shared.sources.get(span.source as usize)
    }

    /// Gives up the nodes of a document that has its value, and keeps what it takes to make them again.
    pub(crate) fn pack(&mut self) {
        if let Written::Tree(node @ Node { data: Data::Map(_), .. }) = &self.written {
            self.written = Written::Packed(Arc::new(Packed::new(node)));
        }
    }

    /// The tree as it was written.
    pub fn node(&self) -> &Node {
        match &self.written {
            Written::Tree(node) => node,
            Written::Packed(packed) => packed.node(),
        }
    }

    /// The place of the value at `path`. For a list, a map or a null that is the place of its key. For a value that is
    /// absent, it is that of the nearest parent that exists.
    pub fn place(&self, path: &Path) -> Place {
        self.locate(&self.written_path(path), false)
    }

    /// The place of the last key of `path`.
    pub fn key_place(&self, path: &Path) -> Place {
        self.locate(&self.written_path(path), true)
    }

    /// What the user wrote for the value at `path`, if anything.
    pub fn written(&self, path: &Path) -> Option<&Node> {
        let path = self.written_path(path);
        path.steps().iter().try_fold(self.node(), |node, step| self.shared.child(node, step).map(|(_, child)| child))
    }

    /// The place of a span in one of the sources, under a written path.
    pub(crate) fn place_of_span(&self, span: Span, path: &Path) -> Place {
        let path = self.prefix.concat(path.steps());
        Place { path, ..Place::of_span(self.source(span), span) }
    }

    /// Whether the value at `span` is as a file has it. One from a door or a data file has been through Hiera or Jinja.
    pub(crate) fn is_as_written(&self, span: Span) -> bool {
        span.line > 0 && self.shared.sources.get(span.source as usize).is_none_or(|source| source.dialect.is_none())
    }

    pub(crate) fn key_span(&self) -> Span {
        self.key_span
    }

    pub(crate) fn id(&self) -> u64 {
        self.id
    }

    /// Whether this is an entry of an inventory, whose keys differ from its document's.
    pub(crate) fn is_rendered(&self) -> bool {
        self.moves.as_ref().is_some_and(|moves| moves.is_rendered)
    }

    /// The path in what was written for a path in the document.
    pub(crate) fn written_path(&self, path: &Path) -> Path {
        let steps = path.steps();
        let moved = |lazy: &Arc<LazyMoves>| {
            let moves = lazy.moves.get_or_init(|| (lazy.trace)(&Self { moves: None, ..self.clone() }));
            (0..=steps.len()).rev().find_map(|length| Some(moves.get(&steps[..length])?.concat(&steps[length..])))
        };
        self.moves.as_ref().and_then(moved).unwrap_or_else(|| path.clone())
    }

    fn locate(&self, path: &Path, at_key: bool) -> Place {
        // Every document that is passed over is asked for its place, which is no reason to unpack it.
        if path.steps().is_empty() && matches!(self.written, Written::Packed(_)) {
            return self.place_of_span(self.key_span, path);
        }
        let place = self.locate_openly(path, at_key);
        let in_password = || secret::password_in_key(self.node(), path).map(|(_, shown)| shown);
        match secret::path_into_data(self.node(), path).or_else(in_password) {
            Some(shown) => Place { path: self.prefix.concat(shown.steps()), excerpt: None, ..place },
            None => place,
        }
    }

    fn locate_openly(&self, path: &Path, at_key: bool) -> Place {
        let (mut key_span, mut node) = (self.key_span, self.node());
        for step in path.steps() {
            match self.shared.child(node, step) {
                Some(child) => (key_span, node) = child,
                None => return self.place_of_span(key_span, path),
            }
        }
        let by_key = at_key || matches!(node.data, Data::Null | Data::List(_) | Data::Map(_));
        self.place_of_span(if by_key { key_span } else { node.span }, path)
    }
}

impl Default for Origin {
    fn default() -> Self {
        Self::unwritten()
    }
}

impl fmt::Debug for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Origin").field("prefix", &self.prefix).field("span", &self.key_span).finish_non_exhaustive()
    }
}
