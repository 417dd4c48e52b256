//! Gathers the variables of Ansible hosts in Ansible's order of precedence, for the role `install`.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::{Value, json};

use super::facts::Facts;
use super::files::{File, Files};
use super::given::Given;
use super::hosts::{Hosts, Owner};
use super::variables::Variables;
use super::{keys, scalars};
use crate::inventory::load::{Category, PassedOver, ROLE_PREFIX};
use crate::inventory::parameters::{self, Door};
use crate::inventory::unknown;
use crate::text::ciphertext::Cipher;
use crate::text::diagnostic::Diagnostic;
use crate::text::node::{Data, Entry, Node, Span};
use crate::text::path::{Path, Step};
use crate::text::source::{Dialect, Source};

/// The files that may hold variables.
#[derive(Debug, Default)]
pub struct Sources<'a> {
    /// The files of the inventory itself, which only tell where its variables are written.
    pub inventory: Vec<File>,
    /// The files under group_vars and host_vars, for each folder that has those: the inventory's, then the playbook's.
    pub folders: Vec<Vec<(Owner<'a>, File)>>,
}

/// What a file under group_vars or host_vars holds.
enum Content {
    Variables(Node),
    Encrypted(PassedOver),
    Broken { error: Box<Diagnostic>, names_role: bool },
}

/// What the role gets on each of the hosts `names` that has variables for it. Hosts that get the same stand together.
///
/// The role cannot run without `calicogen_version`. So a host without it is left out if all its variables are also
/// those of hosts that have it, as a worker's are when they stand in group_vars/all.
pub fn given<'a>(
    hosts: &'a Hosts,
    names: &[&'a str],
    sources: Sources<'a>,
    facts: &Facts,
    merges_maps: &dyn Fn() -> bool,
) -> Vec<(Vec<&'a str>, Given)> {
    let mut all_files = VariableFiles::read(sources);
    let mut scopes: Vec<HostVariables<'_>> = names.iter().map(|name| all_files.scope(hosts, name, facts)).collect();
    let has_version = |scope: &HostVariables<'_>| scope.of_role().any(|pair| pair.key == "calicogen_version");
    let covered: FxHashSet<Span> = scopes
        .iter()
        .filter(|scope| has_version(scope))
        .flat_map(HostVariables::of_role)
        .map(|pair| pair.key_span)
        .collect();
    scopes.retain(|scope| {
        scope.names_role || has_version(scope) || scope.of_role().any(|pair| !covered.contains(&pair.key_span))
    });

    let mut evaluations = Evaluations { defaults: parameters::role_defaults(), ..Evaluations::default() };
    let mut misspelt: FxHashMap<(Span, String), Option<Diagnostic>> = FxHashMap::default();
    for HostVariables { host, layers, unread, broken, .. } in scopes {
        let files = &mut all_files.files;
        let (names, given) = evaluations.of(&layers, broken, files, merges_maps);
        names.push(host);
        for pair in layers.iter().filter_map(Node::as_map).flatten().filter(|pair| keys::is_nearly_ours(&pair.key)) {
            let judge = || keys::misspelt_variable(files, pair, files.sources.iter().map(Source::text));
            let found = misspelt.entry((pair.key_span, pair.key.to_string())).or_insert_with(judge);
            add_new(&mut given.diagnostics, found.clone());
        }
        add_new(&mut given.unread, unread);
    }
    evaluations.found
}

fn add_new<T: PartialEq>(list: &mut Vec<T>, items: impl IntoIterator<Item = T>) {
    for item in items {
        if !list.contains(&item) {
            list.push(item);
        }
    }
}

/// What the role gets on the hosts so far. Thousands may share a large inventory, which is evaluated once for all.
#[derive(Default)]
struct Evaluations<'a> {
    defaults: Node,
    found: Vec<(Vec<&'a str>, Given)>,
    /// The position in `found`, by the names that an evaluation has asked for and then by where those were set.
    by_origins: BTreeMap<BTreeSet<String>, FxHashMap<String, usize>>,
    by_values: FxHashMap<String, usize>,
}

impl<'a> Evaluations<'a> {
    /// The entry for a host that has these `layers` of variables, unless some of its files are `broken`.
    fn of(
        &mut self,
        layers: &[Node],
        broken: Vec<Diagnostic>,
        files: &mut Files,
        merges_maps: &dyn Fn() -> bool,
    ) -> &mut (Vec<&'a str>, Given) {
        let mut earlier = self.by_origins.iter().filter_map(|(names, known)| known.get(&origins(layers, names)));
        let position = if !broken.is_empty() {
            self.position(format!("{broken:?}"), || Given::refused(broken))
        } else if let Some(&position) = earlier.next() {
            position
        } else {
            self.evaluate(layers, files, merges_maps)
        };
        &mut self.found[position]
    }

    fn evaluate(&mut self, layers: &[Node], files: &mut Files, merges_maps: &dyn Fn() -> bool) -> usize {
        files.added = 0;
        let mut asked = BTreeSet::new();
        let (parameters, inventories) =
            Variables { files, layers, defaults: &self.defaults, merges_maps, asked: &mut asked }.of_role();
        // As text, because the order of an inventory's entries is that of its manifests.
        let named = parameters.iter().map(|(name, value)| json!([name, value.to_value()]));
        let values = named.chain(inventories.iter().map(Node::to_value)).collect::<Value>().to_string();
        let position = self.position(values, || Given::new(Door::Ansible, files, parameters, inventories));
        let given = &mut self.found[position].1;
        add_new(&mut given.diagnostics, files.diagnostics.drain(..));
        add_new(&mut given.secrets, files.secrets.drain(..));
        let origins = origins(layers, &asked);
        self.by_origins.entry(asked).or_default().insert(origins, position);
        position
    }

    fn position(&mut self, values: String, given: impl FnOnce() -> Given) -> usize {
        *self.by_values.entry(values).or_insert_with(|| {
            self.found.push((Vec::new(), given()));
            self.found.len() - 1
        })
    }
}

/// A key that is equal for two hosts if they get each of `names`, and each suffixed variable, from the same places.
fn origins(layers: &[Node], names: &BTreeSet<String>) -> String {
    let pairs = layers.iter().filter_map(Node::as_map).flatten();
    let counts = |pair: &&Entry| names.contains(pair.key.as_str()) || pair.key.starts_with(keys::SUFFIXED);
    // What was never written in a file is told by its value.
    let origin =
        |pair: &'_ Entry| (pair.key.clone(), pair.key_span, (pair.key_span.line == 0).then(|| pair.value.to_value()));
    format!("{:?}", pairs.filter(counts).map(origin).collect::<Vec<_>>())
}

/// The variables of one host.
struct HostVariables<'a> {
    host: &'a str,
    layers: Vec<Node>,
    unread: Vec<PassedOver>,
    broken: Vec<Diagnostic>,
    /// Whether one of the broken files has a variable of the role.
    names_role: bool,
}

impl HostVariables<'_> {
    /// The variables that are meant for the role `install`. Those of the role `binary` are on any host.
    fn of_role(&self) -> impl Iterator<Item = &Entry> {
        let pairs = self.layers.iter().filter_map(Node::as_map).flatten();
        pairs.filter(|pair| pair.key.starts_with(ROLE_PREFIX) && !pair.key.starts_with("calicogen_binary"))
    }
}

/// All the files, each parsed once.
struct VariableFiles<'a> {
    files: Files,
    /// The maps of variables in the inventory's own YAML files, by the name of their group or host.
    inline: FxHashMap<String, Vec<Node>>,
    /// How many of the sources are the inventory's own.
    inventory_files: usize,
    folders: Vec<FxHashMap<Owner<'a>, Vec<Content>>>,
}

impl<'a> VariableFiles<'a> {
    fn read(sources: Sources<'a>) -> Self {
        let mut files = Files::new(Dialect::PyYaml);
        let mut inline: FxHashMap<String, Vec<Node>> = FxHashMap::default();
        for file in sources.inventory {
            files.read(file).unwrap_or_default().visit(&mut Path::root(), &mut |path, node| match path.steps() {
                [.., Step::Key(group), Step::Key(key)] if key == "vars" => {
                    inline.entry(group.to_string()).or_default().push(node.clone())
                }
                [.., Step::Key(key), Step::Key(host)] if key == "hosts" => {
                    inline.entry(host.to_string()).or_default().push(node.clone())
                }
                _ => {}
            });
        }
        let inventory_files = files.sources.len();
        let mut folders = Vec::new();
        for folder in sources.folders {
            let mut contents: FxHashMap<Owner<'_>, Vec<Content>> = FxHashMap::default();
            folder
                .into_iter()
                .for_each(|(owner, file)| contents.entry(owner).or_default().push(content(&mut files, file)));
            folders.push(contents);
        }
        Self { files, inline, inventory_files, folders }
    }

    fn scope(&self, hosts: &'a Hosts, host: &'a str, facts: &Facts) -> HostVariables<'a> {
        let mut scope =
            HostVariables { host, layers: Vec::new(), unread: Vec::new(), broken: Vec::new(), names_role: false };
        let owners = hosts.owners(host);
        let (groups, itself) = owners.split_at(owners.len() - 1);
        let (all, others) = groups.split_at(groups.len().min(1));
        for (inline, with_files) in [(groups, all), (&[][..], others), (itself, itself)] {
            scope.layers.extend(inline.iter().map(|&owner| self.inline_variables(hosts, owner)));
            let of_folder = |folder: &'_ FxHashMap<Owner<'a>, Vec<Content>>, scope: &mut HostVariables<'a>| {
                for content in with_files.iter().filter_map(|owner| folder.get(owner)).flatten() {
                    match content {
                        Content::Variables(node) => scope.layers.push(node.clone()),
                        Content::Encrypted(entry) => scope.unread.push(entry.clone()),
                        Content::Broken { error, names_role } => {
                            scope.broken.push(Diagnostic::clone(error));
                            scope.names_role |= names_role;
                        }
                    }
                }
            };
            self.folders.iter().for_each(|folder| of_folder(folder, &mut scope));
        }
        let mut group_names: Vec<&str> = others.iter().map(|owner| owner.name()).collect();
        group_names.sort_unstable();
        // Each fact is a variable, and stands under `ansible_facts` without its prefix.
        let pairs = facts.0.pairs().iter();
        let bare: serde_json::Map<_, _> =
            pairs.map(|pair| (pair.key.trim_start_matches("ansible_").to_owned(), pair.value.to_value())).collect();
        let magic = json!({
            "ansible_facts": bare,
            "inventory_hostname": host,
            "inventory_hostname_short": if host.parse::<std::net::IpAddr>().is_ok() { Some(host) } else { host.split('.').next() },
            "group_names": group_names,
        });
        scope.layers.extend([Node::from(&magic), facts.0.clone()]);
        scope
    }

    /// The variables that the inventory's own sources set, each as it is written there if that can be found.
    fn inline_variables(&self, hosts: &Hosts, owner: Owner<'_>) -> Node {
        let written = self.inline.get(owner.name()).map_or(&[][..], Vec::as_slice);
        let variable = |(name, listed): (&String, &Value)| {
            let value = from_listing(listed, Span::default(), &Node::text);
            let is_it = |pair: &&Entry| scalars::reads_as(&pair.value, &value, Dialect::PyYaml, |_| false);
            written.iter().filter_map(|map| map.entry(name)).find(is_it).cloned().unwrap_or_else(|| {
                let span = self.assignment(owner, name).unwrap_or_default();
                let untrusted = |text: &str, span| match ["{{", "{%", "{#"].iter().any(|mark| text.contains(mark)) {
                    true => unknown::value("an inventory plugin has set this template", span),
                    false => Node::text(text, span),
                };
                Entry::new(name, span, from_listing(listed, span, &untrusted))
            })
        };
        Data::Map(hosts.variables(owner).into_iter().flatten().map(variable).collect()).into()
    }

    /// Where an INI file sets a variable of the role: on the host's line, or under `[GROUP:vars]`.
    fn assignment(&self, owner: Owner<'_>, name: &str) -> Option<Span> {
        let sources = (0..).zip(&self.files.sources[..self.inventory_files]).filter(|_| name.starts_with(ROLE_PREFIX));
        let heading = format!("[{}:vars]", owner.name());
        sources.into_iter().find_map(|(index, source)| {
            let mut section = "";
            (1..).zip(source.text().lines()).find_map(|(number, line)| {
                section = if line.starts_with('[') { line.trim_end() } else { section };
                let is_owners = match owner {
                    Owner::Group(_) => section == heading && line.trim_start().starts_with(name),
                    Owner::Host(host) => line.split_whitespace().next() == Some(host),
                };
                let is_set = |at: &usize| line[at + name.len()..].trim_start().starts_with('=');
                let at = line.match_indices(name).map(|(at, _)| at).find(is_set).filter(|_| is_owners)?;
                Some(Span::new(index, number, line[..at].chars().count() + 1, name.len()))
            })
        })
    }
}

fn content(files: &mut Files, file: File) -> Content {
    let name = file.name.clone();
    let names_role = String::from_utf8_lossy(&file.bytes).contains(ROLE_PREFIX);
    let root = files.read(file).and_then(|root| match root.as_str().and_then(Cipher::of) {
        Some(_) => Ok(None),
        None => files.require_keys(root).map(Some),
    });
    match root {
        Ok(Some(root)) => Content::Variables(root),
        Ok(None) => Content::Encrypted(PassedOver::file(&name, Category::Unread, "it is encrypted")),
        Err(error) => Content::Broken { error, names_role },
    }
}

/// A value that `ansible-inventory` has printed, all at `span`. `untrusted` makes the texts that it marks as unsafe.
fn from_listing(value: &Value, span: Span, untrusted: &dyn Fn(&str, Span) -> Node) -> Node {
    let marked = |mark: &str| value.get(mark).and_then(Value::as_str);
    if let Some(text) = marked("__ansible_unsafe") {
        return untrusted(text, span);
    }
    let data = match (marked("__ansible_vault"), value) {
        (Some(ciphertext), _) => Data::Text(ciphertext.into()),
        (_, Value::Array(items)) => Data::List(items.iter().map(|item| from_listing(item, span, untrusted)).collect()),
        (_, Value::Object(map)) => Data::Map(
            map.iter().map(|(key, value)| Entry::new(key, span, from_listing(value, span, untrusted))).collect(),
        ),
        _ => Node::from(value).data,
    };
    Node { data, span }
}
