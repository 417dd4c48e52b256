//! Tells Hiera data and Ansible variables from the other inputs. Such a file is only one layer of what a node gets, so
//! it is never rendered.

use super::passed_over::{Category, PassedOver, folder_name};
use super::{resemblance, settings};
use crate::codes::inventory::NO_INPUT;
use crate::inventory::parameters::Door;
use crate::inventory::render::Section;
use crate::text::diagnostic::Diagnostic;
use crate::text::node::{Entry, Node};
use crate::text::path::{Path, Step};
use crate::text::source::Source;
use crate::text::yaml::Parsed;

/// How the Hiera keys of the class `calicogen::install` start.
pub(crate) const CLASS_PREFIX: &str = "calicogen::install::";
/// How the variables of the role `install` start.
pub(crate) const ROLE_PREFIX: &str = "calicogen_";

/// A file with keys for the class or variables for the role.
#[derive(Debug)]
pub struct DataFile {
    pub(crate) source: Source,
    pub(crate) door: Door,
    pub(super) in_folder: bool,
}

/// What a text turns out to be, if it is no inventory and no manifest.
pub(super) enum DataOwner {
    Ours(Door),
    /// It is data for other classes or roles, whose keys may happen to be an inventory's.
    Others(PassedOver),
}

impl DataFile {
    /// Whose data a text is, if it is anyone's. A file that the user has named is not taken for other people's.
    pub(super) fn owner_of(source: &Source, in_folder: bool) -> Option<DataOwner> {
        let text = source.text();
        let may_be_others = in_folder && (lies_among_variables(source.name()) || has_class_key(text));
        if !may_be_others && !text.contains("calicogen::") && !text.contains(ROLE_PREFIX) {
            return None;
        }
        let Parsed { trees, error, .. } = Parsed::of(source, 0);
        let roots = || trees.iter().map(|tree| &tree.root);
        let pairs = || roots().filter_map(Node::as_map).flatten();
        // Where the syntax is broken, the lines have to show it.
        let is_unread = error.is_some() || roots().any(|root| root.as_str().is_some());
        let keys = || pairs().map(|pair| pair.key.as_str()).chain(text.lines().filter(|_| is_unread));
        let has = |prefix| keys().any(|key| key.trim_start_matches(['"', '\'', '“', '‘']).starts_with(prefix));
        if pairs().any(|pair| pair.key == "apiVersion") {
            None
        } else if has("calicogen::") || pairs().any(may_be_looked_up) {
            Some(DataOwner::Ours(Door::Puppet))
        } else if has(ROLE_PREFIX) || roots().any(|root| !role_scopes(root).is_empty()) {
            Some(DataOwner::Ours(Door::Ansible))
        } else if !may_be_others || (error.is_none() && pairs().all(fits_inventory)) {
            None
        } else {
            let may_be_ours = error.is_some() || pairs().any(resemblance::is_our_section);
            let category = if may_be_ours { Category::Unread } else { Category::Foreign };
            let reason = match has_class_key(text) {
                true => "it holds Hiera data, with no key `calicogen::...`",
                false => "it holds Ansible variables, and none is called `calicogen_...`",
            };
            let entry = PassedOver::file(source.name(), category, reason);
            if !pairs().any(|pair| pair.key.starts_with("calico_") || pair.key.contains("calico::")) {
                return Some(DataOwner::Others(entry));
            }
            let how = "run `calicogen import --live | calicogen validate -` on the cluster that comes of it".to_owned();
            Some(DataOwner::Others(entry.advise(
                "other installer's data file",
                folder_name(std::path::Path::new(source.name()).parent()),
                how,
            )))
        }
    }

    /// What diagnostics call it.
    pub fn name(&self) -> &str {
        self.source.name()
    }

    /// Its entry among what is passed over, and the error if the user has named it.
    pub(super) fn passed_over(&self) -> (PassedOver, Option<Diagnostic>) {
        let (what, flag) = match self.door {
            Door::Puppet => ("Hiera data", "--hiera"),
            Door::Ansible => ("Ansible variables", "--ansible-inventory"),
        };
        let holds_objects = ["::inventory", "_inventory"].iter().any(|key| self.source.text().contains(key));
        let category = if holds_objects { Category::Unread } else { Category::Foreign };
        let entry = PassedOver::file(self.name(), category, format!("it holds {what}, which only {flag} renders"));
        let error = Diagnostic::new(&NO_INPUT, format!("this file holds {what}, and is no inventory by itself"));
        let help = format!("use {flag} in its place, to get all that the node gets; `validate` checks the file alone");
        (entry, (!self.in_folder).then(|| error.in_file(self.name()).help(help)))
    }
}

/// The maps that set a variable of the role: the top of a variables file, or those of a playbook or an inventory.
pub(crate) fn role_scopes(root: &Node) -> Vec<&Node> {
    let mut scopes = Vec::new();
    root.visit(&mut Path::root(), &mut |path, node| {
        let is_scope = match path.steps() {
            [] => true,
            [.., Step::Key(key)] if key == "vars" => true,
            [.., Step::Key(key), _] => key == "hosts" || key == "roles",
            _ => false,
        };
        if is_scope && node.pairs().iter().any(|entry| entry.key.starts_with(ROLE_PREFIX)) {
            scopes.push(node);
        }
    });
    scopes
}

/// Whether a pair of Hiera data holds what `calicogen::lookup` would be asked for, to judge by its key and its value.
pub(crate) fn may_be_looked_up(pair: &Entry) -> bool {
    let inner = pair.value.pairs();
    pair.key.contains("::")
        && pair.key.contains("calico")
        && inner.iter().all(fits_inventory)
        && inner.iter().any(|entry| Section::is_key(&entry.key))
}

fn fits_inventory(pair: &Entry) -> bool {
    let is_misshapen = Section::is_key(&pair.key)
        && (pair.value.as_list().is_some() || pair.value.as_str().is_some_and(|text| text.contains('{')));
    (settings::is_inventory_key(&pair.key) && !is_misshapen) || pair.key.starts_with("x-") || pair.key == "parameters"
}

/// Whether Ansible reads variables from a file of this name.
fn lies_among_variables(name: &str) -> bool {
    let folders: Vec<&str> = name.rsplit('/').skip(1).collect();
    let of_role = folders.iter().position(|folder| matches!(*folder, "defaults" | "vars"));
    folders.iter().any(|folder| matches!(*folder, "group_vars" | "host_vars"))
        || of_role.is_some_and(|at| folders[at..].iter().skip(2).any(|folder| *folder == "roles"))
}

/// Whether a line starts with a key such as `ntp::servers`.
fn has_class_key(text: &str) -> bool {
    let is_name = |part: &str| {
        part.starts_with(|c: char| c.is_ascii_lowercase())
            && part.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
    };
    let is_class_key = |key: &str| key.contains("::") && key.split("::").all(is_name);
    text.contains("::")
        && text
            .lines()
            .any(|line| line.split(' ').next().and_then(|key| key.strip_suffix(':')).is_some_and(is_class_key))
}
