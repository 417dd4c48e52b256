//! The fields that say where Puppet or Ansible has read a request's data, so that findings can name those places.

use std::path::PathBuf;

use calicogen_core::inventory::data::places::{HieraFiles, Marks};
use calicogen_core::{Node, Source};
use serde::Deserialize;

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Places {
    /// The files of the node's hierarchy, the highest level first.
    hiera_files: Vec<PathBuf>,
    /// They count for the values that none of those files has.
    places: Marked,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
struct Marked {
    files: Vec<String>,
    inventory: Marks,
    /// Of `class_parameters` or `role_variables`.
    parameters: Marks,
}

impl Places {
    pub(super) fn read(&self) -> Placer<'_> {
        // A file that cannot be read gives no places, and the run does not depend on those.
        let files = self.hiera_files.iter().filter_map(|path| crate::data::file(path).ok());
        Placer { hiera: HieraFiles::read(files.collect()), marked: &self.places }
    }
}

pub(super) struct Placer<'a> {
    hiera: HieraFiles,
    marked: &'a Marked,
}

impl Placer<'_> {
    /// The files that the places name.
    pub(super) fn sources(&self) -> Vec<Source> {
        self.hiera.sources.iter().cloned().chain(Marks::sources(&self.marked.files)).collect()
    }

    pub(super) fn parameters(&self, parameters: &Node) -> Node {
        self.place(parameters, HieraFiles::put_on_parameters, &self.marked.parameters)
    }

    pub(super) fn inventory(&self, inventory: &Node) -> Node {
        self.place(inventory, HieraFiles::put_on_inventory, &self.marked.inventory)
    }

    fn place(&self, value: &Node, in_hiera: fn(&HieraFiles, &Node) -> Node, marks: &Marks) -> Node {
        let value = if self.hiera.sources.is_empty() { value.clone() } else { in_hiera(&self.hiera, value) };
        if self.marked.files.is_empty() { value } else { marks.put_on(&value, self.hiera.sources.len()) }
    }
}
