//! Looks the parameters of `calicogen::install` up as Puppet does.

use regex::Regex;
use rustc_hash::FxHashSet;

use super::facts::Facts;
use super::files::{Evaluator, File, Files, part_of};
use super::given::{Given, layered};
use super::hierarchy::{Hierarchy, Location, as_text, missing_fact, references, segments};
use super::keys;
use super::strategy::Strategy;
use crate::codes::{Severity, data, inventory};
use crate::inventory::load::{CLASS_PREFIX, Category, DataFile, PassedOver, may_be_looked_up};
use crate::inventory::parameters::Door;
use crate::inventory::unknown;
use crate::text::diagnostic::Diagnostic;
use crate::text::node::{Data, Entry, Node, Span};
use crate::text::placeholder;
use crate::text::source::Dialect;
use crate::text::wording::{did_you_mean, quoted};

const LOOKUP_OPTIONS: [&str; 2] = ["merge", "convert_to"];
const LOOKUP_KEY: &str = "calicogen::install::lookup_key";

/// What the class gets from the files that exist at each level of a `hierarchy`.
///
/// `lookup_key` replaces the class's parameter of that name.
pub fn given(hierarchy: Hierarchy, levels: Vec<Vec<File>>, facts: &Facts, lookup_key: Option<&str>) -> Given {
    let mut files = Files::new(Dialect::Psych);
    let mut broken = Vec::new();
    let mut root = |file| {
        let root = files.read(file).and_then(|root| files.require_keys(root));
        root.map_err(|error| broken.push(*error)).unwrap_or_default()
    };
    let level = |(found, locations): (Vec<File>, &Vec<Location>)| {
        let mut roots: Vec<Node> = found.into_iter().map(&mut root).collect();
        // A path counts as a place to look even if there is no such file.
        let paths = locations.iter().filter(|location| !location.is_glob).count();
        roots.resize(roots.len().max(paths), Node::default());
        roots
    };
    let levels: Vec<Vec<Node>> = levels.into_iter().zip(&hierarchy.levels).map(level).collect();
    if !broken.is_empty() {
        return Given::refused(broken);
    }
    let has_all_levels = hierarchy.unread.is_empty();
    files.unread = hierarchy.unread;
    let mut lookup = Lookup { files, levels: &levels, facts: Some(facts), has_all_levels, asked: FxHashSet::default() };
    if lookup_key.is_none() && !lookup.pairs().any(|pair| pair.key.starts_with(CLASS_PREFIX)) {
        let (severity, message) = match lookup.files.sources.len() {
            0 => (Severity::Error, "no level of the hierarchy has a file for this node".to_owned()),
            _ => (Severity::Warning, format!("no level has a key `{CLASS_PREFIX}...`, so the class gets its defaults")),
        };
        let found = Diagnostic::new(&inventory::NO_INPUT, message).help("check the facts, and `datadir` in hiera.yaml");
        lookup.files.diagnostics.push(Diagnostic { severity, ..found });
    }
    lookup.given(lookup_key.as_slice())
}

/// What one file, whose document is `root`, shows by itself. One of those `beside` it may name a key to look up.
pub(super) fn alone(files: Files, root: Node, beside: &[DataFile]) -> Given {
    let lookup =
        Lookup { files, levels: &[vec![root]], facts: None, has_all_levels: false, asked: FxHashSet::default() };
    let is_named = |key: &str| {
        let values = beside.iter().flat_map(|file| file.source.text().split(LOOKUP_KEY).skip(1));
        values
            .filter_map(|rest| rest.split_whitespace().nth(1))
            .any(|value| value.trim_matches(['"', '\'', ',']) == key)
    };
    let maps = lookup.pairs().filter(|pair| pair.value.as_map().is_some()).map(|pair| pair.key.as_str());
    let is_looked_up = |key: &&str| *key == "calicogen::inventory" || (key.contains("calico") && is_named(key));
    let keys: Vec<&str> = maps.filter(is_looked_up).collect();
    lookup.given(&keys)
}

struct Lookup<'a> {
    files: Files,
    /// The top of each file, by level.
    levels: &'a [Vec<Node>],
    /// There are none for a file that is read alone.
    facts: Option<&'a Facts>,
    /// Whether a key that is not found is sure to be unset.
    has_all_levels: bool,
    /// The keys that have been looked up.
    asked: FxHashSet<String>,
}

impl<'a> Lookup<'a> {
    fn pairs(&self) -> impl Iterator<Item = &'a Entry> + use<'a> {
        self.levels.iter().flatten().filter_map(Node::as_map).flatten()
    }

    /// Any `lookup_keys` replace the class's parameter.
    fn given(mut self, lookup_keys: &[&str]) -> Given {
        for pair in self.pairs() {
            self.files.diagnostics.extend(keys::misspelt_key(&self.files, pair));
        }
        let mut parameters = Vec::new();
        for (name, type_) in keys::CLASS {
            let key = format!("{CLASS_PREFIX}{name}");
            // An undef leaves the default in force.
            let Some(value) = type_.and_then(|_| self.merged(&key)).filter(|value| !value.is_null()) else { continue };
            let objection = type_.and_then(|type_| type_.objection(&key, &value));
            let value = objection.map(|message| self.files.refuse(value.span, message)).unwrap_or(value);
            parameters.push((name.to_owned(), value));
        }
        let mut take = |name: &str| parameters.extract_if(.., |(key, _)| key == name).next().map(|(_, value)| value);
        let mut inventories: Vec<Node> = take("inventory").into_iter().collect();
        let written_key = take("lookup_key").filter(|_| lookup_keys.is_empty());
        for key in lookup_keys.iter().map(|&key| Node::from(Data::Text(key.into()))).chain(written_key) {
            inventories.extend(self.every_level(&key));
        }
        self.note_unused();
        Given::new(Door::Puppet, &mut self.files, parameters, inventories)
    }

    /// Names each key that seems to hold an inventory and was not asked for. A profile may pass it on.
    fn note_unused(&mut self) {
        for pair in self.pairs().filter(|pair| may_be_looked_up(pair) && !self.asked.contains(pair.key.as_str())) {
            let reason = format!("{} may hold an inventory, which --hiera with --lookup-key adds", quoted(&pair.key));
            self.files.unread.push(PassedOver::at(self.files.place(pair.key_span), Category::Unread, reason));
        }
    }

    /// What `calicogen::lookup` gives for `key`.
    fn every_level(&mut self, key: &Node) -> Vec<Node> {
        let Some(name) = key.as_str().filter(|_| !unknown::is(key)) else { return vec![key.clone()] };
        self.asked.insert(name.to_owned());
        let found: Vec<&Entry> = self.pairs().filter(|pair| pair.key == name).collect();
        if found.is_empty() && self.has_all_levels {
            return vec![self.files.refuse(key.span, format!("no level has the key {}", quoted(name)))];
        }
        let levels: Vec<Node> = found.iter().rev().map(|pair| self.evaluate(&pair.value, false)).collect();
        if levels.iter().any(unknown::is_within) {
            return levels;
        }
        vec![layered(&levels).unwrap_or_else(|(span, message)| self.files.refuse(span, message))]
    }

    /// The value of a key without dots, merged as `lookup_options` says.
    fn merged(&mut self, key: &str) -> Option<Node> {
        self.pairs().find(|pair| pair.key == key)?;
        self.asked.insert(key.to_owned());
        let strategy = match self.strategy(key) {
            Ok(strategy) => strategy,
            Err(value) => return Some(value),
        };
        if strategy == Strategy::First {
            return self.pairs().find(|pair| pair.key == key).map(|pair| self.evaluate(&pair.value, false));
        }
        // The files of one level are merged with each other first.
        let among = |places: usize, value| if places == 1 { strategy.single(value) } else { value };
        let mut by_level = Vec::new();
        for level in self.levels {
            let found = level.iter().filter_map(|root| root.entry(key));
            let values: Vec<Node> = found.map(|pair| self.evaluate(&pair.value, false)).collect();
            by_level.extend(self.reduce(&strategy, values).map(|value| among(level.len(), value)));
        }
        self.reduce(&strategy, by_level).map(|value| strategy.finish(among(self.levels.len(), value)))
    }

    fn reduce(&mut self, strategy: &Strategy, values: Vec<Node>) -> Option<Node> {
        values.into_iter().reduce(|higher, lower| {
            let span = lower.span;
            strategy.merge(higher, lower).unwrap_or_else(|message| self.files.refuse(span, message))
        })
    }

    /// How a key is merged. If that cannot be known, the error is an unknown value to use for the key.
    fn strategy(&mut self, key: &str) -> Result<Strategy, Node> {
        let tables = self.pairs().filter(|pair| pair.key == "lookup_options" && !pair.value.is_null());
        let tables: Vec<Node> = tables.map(|pair| pair.value.clone()).collect();
        let table = self.reduce(&Strategy::Hash, tables).unwrap_or_default();
        let mut options = table.get(key);
        for pattern in table.pairs().iter().filter(|entry| entry.key.starts_with('^')) {
            let start = pattern.key[1..].split(|c: char| !c.is_alphanumeric()).next().unwrap_or_default();
            match Regex::new(&pattern.key) {
                _ if options.is_some() => break,
                Ok(regex) => options = regex.is_match(key).then_some(&pattern.value),
                Err(_) if key.starts_with(start) => {
                    return Err(unknown::value("only Ruby can match this pattern", pattern.key_span));
                }
                Err(_) => {}
            }
        }
        let Some(options) = options.map(|options| self.evaluate(options, false)) else { return Ok(Strategy::First) };
        if unknown::is_within(&options) {
            return Err(unknown::value("the way to merge this key is not known", options.span));
        }
        let Some(pairs) = options.as_map() else {
            let message = format!("a key's `lookup_options` are a map, and this is {}", options.describe());
            return Err(self.files.refuse(options.span, message));
        };
        for pair in pairs.iter().filter(|pair| !LOOKUP_OPTIONS.contains(&pair.key.as_str())) {
            let message = format!("there is no lookup option {}, so Puppet passes over it", quoted(&pair.key));
            self.files.report(&data::UNKNOWN_PARAMETER, pair.key_span, message).help =
                did_you_mean(&pair.key, LOOKUP_OPTIONS);
        }
        if let Some(type_) = options.get("convert_to") {
            if !type_.as_str().is_some_and(|name| name.starts_with("Sensitive")) {
                return Err(unknown::value("only Puppet can convert this key", type_.span));
            }
            self.files.sensitive_keys.insert(key.to_owned());
        }
        let Some(merge) = options.get("merge") else { return Ok(Strategy::First) };
        Strategy::parse(merge).map_err(|message| self.files.refuse(merge.span, message))
    }

    /// What `lookup` and `alias` give.
    fn key(&mut self, key: &str, span: Span) -> Node {
        let segments = segments(key);
        let (&first, rest) = segments.split_first().unwrap_or((&key, &[]));
        self.follow(first, span, |this| {
            let found = this.merged(first).and_then(|value| {
                let part = |node, segment: &&str| if unknown::is(node) { Some(node) } else { part_of(node, segment) };
                rest.iter().try_fold(&value, part).cloned()
            });
            found.inspect(|value| this.files.note_if_secret(key, value)).unwrap_or_else(|| {
                if !this.has_all_levels {
                    return unknown::value(&format!("{} is set elsewhere", quoted(key)), span);
                }
                let message = format!("no level has the key {}, so Hiera takes it as empty", quoted(key));
                this.files.report(&data::UNSET_REFERENCE, span, message);
                Node::text("", span)
            })
        })
    }

    fn variable(&mut self, name: &str, span: Span) -> Node {
        match self.facts.map(|facts| facts.variable(&segments(name))) {
            Some(Some(value)) => Node { data: value.data.clone(), span },
            Some(None) if !name.trim_start_matches("::").contains("::") => {
                missing_fact(&mut self.files, name, span);
                unknown::quiet(span)
            }
            _ => unknown::value(&format!("only Puppet knows the variable {}", quoted(name)), span),
        }
    }
}

impl Evaluator for Lookup<'_> {
    const FILLS_KEYS: bool = true;

    fn files(&mut self) -> &mut Files {
        &mut self.files
    }

    fn fill(&mut self, text: &str, mut span: Span) -> Node {
        if self.facts.is_none() {
            // By itself a file does not show the `knockout_prefix`, nor whether another tool fills it in.
            if text.starts_with("--") && !text.starts_with("---") {
                return unknown::quiet(span);
            }
            if !text.contains("%{") && placeholder::find(text).is_some() {
                return unknown::value("this is a template", span);
            }
        }
        let (mut filled, mut done) = (String::new(), 0);
        for (range, inside) in references(text) {
            let is_whole = range.len() == text.len();
            filled.push_str(&text[std::mem::replace(&mut done, range.end)..range.start]);
            let mut value = match function(inside) {
                None if inside.is_empty() => continue,
                None => self.variable(inside, span),
                Some(("scope", name)) => self.variable(name, span),
                Some(("literal", literal)) => Node::text(literal, span),
                Some(("lookup" | "hiera", key)) => self.key(key, span),
                Some(("alias", key)) if is_whole => return self.key(key, span),
                Some(("alias", _)) => self.files.refuse(span, "an `alias` must be the whole text"),
                Some((other, _)) => self.files.refuse(span, format!("Hiera has no function {}", quoted(other))),
            };
            // Hiera also interpolates the text that an interpolation gives.
            if let Some(again) = value.as_str().filter(|again| again.contains("%{") && !unknown::is(&value)) {
                value = self.follow(inside, span, |this| this.fill(again, span));
            }
            match as_text(&value) {
                _ if unknown::is(&value) => return value,
                Some(part) => filled.push_str(&part),
                None => return unknown::value("this puts a list or a map into a text", span),
            }
            if is_whole {
                span = value.span;
            }
        }
        Node::text(&(filled + &text[done..]), span)
    }
}

/// The name and argument of a call such as `lookup('key')`.
pub(super) fn function(inside: &str) -> Option<(&str, &str)> {
    let (name, argument) = inside.strip_suffix(')')?.split_once('(')?;
    let unquoted = |quote| argument.strip_prefix(quote)?.strip_suffix(quote);
    Some((name, ['\'', '"'].into_iter().find_map(unquoted)?))
}
