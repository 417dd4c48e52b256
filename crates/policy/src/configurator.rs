//! Keeps renderers in step with a changing cluster.
//!
//! ```
//! use calicogen_core::Document;
//! use calicogen_policy::configurator::{Configurator, Options};
//! use calicogen_policy::objects::{Name, Object, Pod};
//! use calicogen_policy::render::{Format, Printer};
//!
//! let mut nftables = Vec::new();
//! let mut configurator = Configurator::new(Options::default());
//! configurator.register(Printer::new(Format::Nftables, &mut nftables));
//!
//! let mut transaction = configurator.resync();
//! transaction.put(Object::Pod(Pod { addresses: vec![[10, 0, 0, 7].into()], ..Pod::new(Name::new("shop", "api")) }));
//! transaction.read(&Document::unwritten(serde_json::json!({
//!     "apiVersion": "projectcalico.org/v3",
//!     "kind": "NetworkPolicy",
//!     "metadata": {"name": "api", "namespace": "shop"},
//!     "spec": {"ingress": [{"action": "Allow", "protocol": "TCP", "destination": {"ports": [3000]}}]},
//! })));
//! transaction.commit()?;
//!
//! drop(configurator);
//! assert!(String::from_utf8(nftables)?.contains("tcp dport 3000 accept"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

use std::error::Error;
use std::fmt;
use std::net::IpAddr;
use std::sync::Arc;

use calicogen_core::Document;

use crate::model::Model;
use crate::objects::{Name, Object, ObjectKey, Settings, State};
use crate::read::{Fault, Reader};
use crate::tables::{Change, Tables};

/// Why a renderer could not apply a change.
pub type RenderError = Box<dyn Error + Send + Sync>;

/// Something that puts tables into effect, such as a data plane.
pub trait Renderer: Send {
    /// What to call it in an error.
    fn name(&self) -> &str;

    /// Applies a change. After an error nothing is assumed about what it holds, and its next change is a resync.
    fn commit(&mut self, change: &Change) -> Result<(), RenderError>;
}

impl<R: Renderer + ?Sized> Renderer for &mut R {
    fn name(&self) -> &str {
        (**self).name()
    }

    fn commit(&mut self, change: &Change) -> Result<(), RenderError> {
        (**self).commit(change)
    }
}

/// How a [`Configurator`] works.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Options {
    /// Whether renderers commit at the same time, each on a thread that ends with the commit, or in turn.
    pub parallel: bool,
    /// An address that every pod with restricted ingress also accepts: see [`Tables::compile`].
    pub nat_loopback: Option<IpAddr>,
}

/// The renderers that failed in one commit, by name. The others have applied it.
#[derive(Debug)]
pub struct CommitError(pub Vec<(String, RenderError)>);

impl fmt::Display for CommitError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let failures: Vec<_> =
            self.0.iter().map(|(name, error)| format!("the renderer {name} failed: {error}")).collect();
        f.write_str(&failures.join("; "))
    }
}

impl Error for CommitError {}

struct Registered<'r> {
    renderer: Box<dyn Renderer + 'r>,
    /// Whether it is known to hold the tables of the last commit.
    in_step: bool,
}

impl Registered<'_> {
    fn commit(&mut self, change: &Change) -> Option<(String, RenderError)> {
        if change.is_empty() {
            return None;
        }
        self.in_step = false;
        let result = self.renderer.commit(change);
        self.in_step = result.is_ok();
        result.err().map(|error| (self.renderer.name().to_owned(), error))
    }
}

/// Matches a cluster's objects, compiles them to [`Tables`] on each commit, and hands every renderer what changed.
pub struct Configurator<'r> {
    options: Options,
    state: State,
    tables: Arc<Tables>,
    renderers: Vec<Registered<'r>>,
}

impl<'r> Configurator<'r> {
    /// A configurator without objects or renderers.
    pub fn new(options: Options) -> Self {
        Self { options, state: State::default(), tables: Arc::default(), renderers: Vec::new() }
    }

    /// Adds a renderer beside the others. Its first change is a resync.
    pub fn register(&mut self, renderer: impl Renderer + 'r) {
        self.renderers.push(Registered { renderer: Box::new(renderer), in_step: false });
    }

    /// Starts a transaction that leaves what it does not mention as it is.
    pub fn transaction(&mut self) -> Transaction<'_, 'r> {
        Transaction { configurator: self, resync: false, settings: None, edits: Vec::new(), reader: Reader::default() }
    }

    /// Starts a transaction that replaces every object, and makes every renderer start afresh. The settings stay.
    pub fn resync(&mut self) -> Transaction<'_, 'r> {
        Transaction { resync: true, ..self.transaction() }
    }

    /// The objects as of the last commit.
    pub fn state(&self) -> &State {
        &self.state
    }

    /// The tables as of the last commit.
    pub fn tables(&self) -> &Arc<Tables> {
        &self.tables
    }

    fn publish(&mut self) -> Result<(), CommitError> {
        let tables = Tables::compile(&Model::new(&self.state), self.options.nat_loopback);
        let needed = |in_step| self.renderers.iter().any(|registered| registered.in_step == in_step);
        let step = needed(true).then(|| Change::between(Some(&self.tables), &tables));
        let whole = needed(false).then(|| Change::between(None, &tables));
        self.tables = Arc::new(tables);

        let commit = |registered: &mut Registered<'r>| {
            let change = if registered.in_step { &step } else { &whole };
            registered.commit(change.as_ref()?)
        };
        let failures: Vec<_> = if self.options.parallel {
            std::thread::scope(|scope| {
                let threads: Vec<_> =
                    self.renderers.iter_mut().map(|renderer| scope.spawn(|| commit(renderer))).collect();
                let results = threads.into_iter().map(|thread| thread.join());
                results.filter_map(|result| result.unwrap_or_else(|panic| std::panic::resume_unwind(panic))).collect()
            })
        } else {
            self.renderers.iter_mut().filter_map(commit).collect()
        };
        if failures.is_empty() { Ok(()) } else { Err(CommitError(failures)) }
    }
}

enum Edit {
    Put(Box<Object>),
    Remove(ObjectKey),
}

/// Edits that take effect together on [`Transaction::commit`], and not at all if the transaction is dropped.
#[must_use = "nothing happens before the commit"]
pub struct Transaction<'c, 'r> {
    configurator: &'c mut Configurator<'r>,
    resync: bool,
    settings: Option<Settings>,
    edits: Vec<Edit>,
    reader: Reader,
}

impl Transaction<'_, '_> {
    /// Adds an object, in place of any with the same key.
    pub fn put(&mut self, object: Object) {
        self.edits.push(Edit::Put(Box::new(object)));
    }

    /// Adds the object in a document, if verdicts depend on it, and gives the faults that [`Reader::read`] found.
    pub fn read(&mut self, document: &Document) -> &[Fault] {
        if let Some(object) = self.reader.read(document) {
            self.put(object);
        }
        self.reader.faults()
    }

    /// Removes an object, if it is there.
    pub fn remove(&mut self, key: ObjectKey) {
        self.edits.push(Edit::Remove(key));
    }

    /// Removes a pod, if it is there.
    pub fn remove_pod(&mut self, name: Name) {
        self.remove(ObjectKey::Pod(name));
    }

    /// Replaces what holds for the whole cluster.
    pub fn configure(&mut self, settings: Settings) {
        self.settings = Some(settings);
    }

    /// Applies the edits in their order. Every renderer gets its change, even if another fails.
    pub fn commit(self) -> Result<(), CommitError> {
        let Configurator { state, renderers, .. } = &mut *self.configurator;
        let settings = self.settings.unwrap_or_else(|| state.settings.clone());
        if self.resync {
            *state = State::default();
            renderers.iter_mut().for_each(|registered| registered.in_step = false);
        }
        state.settings = settings;
        for edit in self.edits {
            match edit {
                Edit::Put(object) => state.put(*object),
                Edit::Remove(key) => state.remove(&key),
            }
        }
        self.configurator.publish()
    }
}
