//! The record of the files and documents that were passed over.

use std::fmt;
use std::sync::{Arc, OnceLock};

use serde::Serialize;

use crate::calico::document::Document;
use crate::text::diagnostic::Place;
use crate::text::path::Path;

/// Why something was passed over. The most serious comes first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Category {
    /// It might hold objects or settings of ours, which were not read. This stops a prune.
    Unread,
    /// It is another tool's, or a copy under another extension.
    Foreign,
    /// It is a manifest of a kind that the command has no use for.
    OtherKind,
    /// It is hidden, or neither YAML nor JSON by its name, and was not opened.
    NotAnInput,
}

/// A file, or a document in one, that has no part in the result.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct PassedOver {
    /// The file or folder, as diagnostics name it.
    pub file: String,
    /// Where the document or key stands, if the rest of the file was read.
    pub line: Option<u32>,
    /// The reason, for programs.
    pub category: Category,
    /// The reason, for people.
    pub reason: String,
    /// Whether it might change what is written, and so stops every write as well as a prune.
    #[serde(skip)]
    pub stops_writes: bool,
    /// Whether the file was read to its end, and what is missing is the rest that may have been cut off.
    #[serde(skip)]
    pub may_be_cut_off: bool,
    /// Whether it is one value of a data file, which only a real Puppet or Ansible run could know.
    #[serde(skip)]
    pub is_unknown_value: bool,
    /// How to check it all the same. `reason` ends with that too.
    #[serde(skip)]
    pub advice: Option<Advice>,
}

/// How to check something that another tool must finish first. Entries with the same advice share one note.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Advice {
    /// Whether it shows no sign of Calico or of a policy. Such advice is named last.
    pub is_unrelated: bool,
    /// What it is, such as "template".
    pub noun: &'static str,
    /// What to do, such as to run a command.
    pub how: String,
    /// The folder or the file that it lies in.
    pub folder: String,
}

impl PassedOver {
    /// A whole file or folder.
    pub fn file(file: &str, category: Category, reason: impl Into<String>) -> Self {
        Self {
            file: file.to_owned(),
            line: None,
            category,
            reason: reason.into(),
            stops_writes: false,
            may_be_cut_off: false,
            is_unknown_value: false,
            advice: None,
        }
    }

    /// The document or value at a place.
    pub(crate) fn at(place: Place, category: Category, reason: impl Into<String>) -> Self {
        Self { line: place.line, ..Self::file(&place.file.unwrap_or_default(), category, reason) }
    }

    pub(super) fn advise(self, noun: &'static str, folder: String, how: String) -> Self {
        let reason = format!("{}; to check it, {how}", self.reason);
        Self { reason, advice: Some(Advice { is_unrelated: false, noun, how, folder }), ..self }
    }

    /// Adds the advice for something that an unknown tool fills in, such as a "template".
    #[must_use]
    #[doc(hidden)]
    pub fn to_be_filled_in(self, noun: &'static str) -> Self {
        let folder = folder_name(std::path::Path::new(&self.file).parent());
        self.advise(noun, folder, "pipe the filled-in text into `calicogen validate -`".to_owned())
    }

    /// A manifest of a kind that the command has no use for.
    pub fn manifest(document: &Document) -> Self {
        let place = document.place(Path::root());
        let reason = match (document.kind_name(), document.name()) {
            ("", _) => "it has no `kind`".to_owned(),
            (kind, "") => format!("{kind} is another kind"),
            _ => format!("{} is of another kind", document.resource()),
        };
        let file = place.file.unwrap_or_else(|| DATA.to_owned());
        Self { line: place.line, ..Self::file(&file, Category::OtherKind, reason) }
    }
}

/// What stands for the file of data that came through a door.
pub(super) const DATA: &str = "<data>";

impl fmt::Display for PassedOver {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.line {
            Some(line) => write!(f, "{}:{line}: {}", self.file, self.reason),
            None => write!(f, "{}: {}", self.file, self.reason),
        }
    }
}

/// A handle on what one [`super::Inputs`] passes over, which can still be read once loading has consumed the inputs.
#[derive(Debug, Clone, Default)]
pub struct PassedOverLog(Arc<OnceLock<Vec<PassedOver>>>);

impl PassedOverLog {
    /// By category and file. There are none until the inputs are loaded. Manifests of other kinds are not among them,
    /// since it depends on the command which of those count.
    pub fn entries(&self) -> &[PassedOver] {
        self.0.get().map_or(&[], Vec::as_slice)
    }

    pub(super) fn record(&self, mut entries: Vec<PassedOver>) {
        entries.sort_by(|a, b| (a.category, &a.file, a.line).cmp(&(b.category, &b.file, b.line)));
        entries.dedup();
        self.0.get_or_init(|| entries);
    }
}

/// A folder as advice names it.
pub(super) fn folder_name(folder: Option<&std::path::Path>) -> String {
    folder
        .filter(|folder| !folder.as_os_str().is_empty())
        .map_or_else(|| ".".to_owned(), |folder| folder.display().to_string())
}
