//! The variables of one Ansible host, with their plain references filled in.

use std::collections::BTreeSet;

use super::files::{Evaluator, Files, part_of};
use super::keys::{self, SUFFIXED};
use crate::inventory::load::{ROLE_PREFIX, deeply};
use crate::inventory::unknown;
use crate::text::node::{Data, Entry, Node, Span};
use crate::text::wording::quoted;

const TEMPLATE: &str = "only Ansible can fill in this template";
/// After a dot, Jinja finds these methods of a dictionary before its keys.
const METHODS: [&str; 9] = ["items", "keys", "values", "get", "update", "copy", "pop", "clear", "setdefault"];

pub(super) struct Variables<'a> {
    pub(super) files: &'a mut Files,
    /// Maps of variables. The later one wins.
    pub(super) layers: &'a [Node],
    /// What a name stands for if no layer has it.
    pub(super) defaults: &'a Node,
    /// Whether `hash_behaviour` is `merge`. It is asked only if that matters.
    pub(super) merges_maps: &'a dyn Fn() -> bool,
    /// The names that have been asked for, and so all that the outcome depends on.
    pub(super) asked: &'a mut BTreeSet<String>,
}

impl<'a> Variables<'a> {
    pub(super) fn pairs(&self) -> impl Iterator<Item = &'a Entry> + use<'a> {
        self.layers.iter().filter_map(Node::as_map).flatten()
    }

    /// The role's variables that have a bearing on the manifests, and its inventories in the order that they merge in.
    pub(super) fn of_role(&mut self) -> (Vec<(String, Node)>, Vec<Node>) {
        let mut suffixed: Vec<&str> = self.pairs().map(|pair| pair.key.as_str()).collect();
        suffixed.retain(|name| name.starts_with(SUFFIXED));
        suffixed.sort_unstable();
        suffixed.dedup();
        let mut value = |name: &str| {
            let written = self.written(name)?;
            Some(self.evaluate(&written, false)).filter(|value| !value.is_null())
        };
        let names = keys::ROLE.map(|name| format!("{ROLE_PREFIX}{name}"));
        let parameters = names.into_iter().filter_map(|name| value(&name).map(|value| (name, value))).collect();
        (parameters, ["calicogen_inventory"].into_iter().chain(suffixed).filter_map(value).collect())
    }

    /// A variable as it is written.
    fn written(&mut self, name: &str) -> Option<Node> {
        self.asked.insert(name.to_owned());
        let values = self.layers.iter().filter_map(|layer| layer.entry(name)).map(|pair| pair.value.clone());
        values.reduce(|lower, higher| {
            let both = lower.as_map().and(higher.as_map()).is_some();
            if both && (self.merges_maps)() { deeply(&[&lower, &higher]).unwrap_or(higher) } else { higher }
        })
    }

    /// The value of a reference such as `site.pools[0]`. Only the part that it names is evaluated.
    fn reference(&mut self, expression: &str, span: Span) -> Node {
        let Some((name, segments)) = reference(expression) else { return unknown::value(TEMPLATE, span) };
        let elsewhere = || unknown::value(&format!("{} is not set here", quoted(expression)), span);
        self.follow(expression, span, |this| {
            let Some(mut node) = this.written(name).or_else(|| this.defaults.get(name).cloned()) else {
                return elsewhere();
            };
            let mut is_final = false;
            for segment in segments {
                is_final |= this.files.is_literal(&node);
                if node.as_str().is_some() && !is_final {
                    (node, is_final) = (this.evaluate(&node, false), true);
                }
                if unknown::is(&node) {
                    return node;
                }
                let Some(part) = part_of(&node, segment).cloned() else { return elsewhere() };
                node = part;
            }
            let value = if unknown::is_within(&node) { node } else { this.evaluate(&node, is_final) };
            if value.span.line == 0 { Node { span, ..value } } else { value }
        })
    }
}

impl Evaluator for Variables<'_> {
    const FILLS_KEYS: bool = false;

    fn files(&mut self) -> &mut Files {
        self.files
    }

    fn fill(&mut self, text: &str, span: Span) -> Node {
        if text.contains("{%") || text.contains("{#") {
            return unknown::value(TEMPLATE, span);
        }
        let (mut filled, mut rest) = (String::new(), text);
        while let Some((before, opened)) = rest.split_once("{{") {
            let Some((expression, after)) = opened.split_once("}}") else { return unknown::value(TEMPLATE, span) };
            let expression = expression.trim();
            let value = string_literal(expression)
                .map_or_else(|| self.reference(expression, span), |text| Node::text(text, span));
            if unknown::is(&value) || (rest.len() == text.len() && before.is_empty() && after.is_empty()) {
                return value;
            }
            filled.push_str(before);
            match &value.data {
                Data::Bool(flag) => filled.push_str(if *flag { "True" } else { "False" }),
                // With a line break after it, a number stays one in some releases of Ansible.
                Data::Number(number) if after != "\n" => filled.push_str(&number.to_string()),
                Data::Text(part) => filled.push_str(part),
                _ => return unknown::value(TEMPLATE, span),
            }
            rest = after;
        }
        Node::text(&(filled + rest), span)
    }
}

/// The text of an expression such as `'{'`, which is how a brace is kept from starting a template.
fn string_literal(expression: &str) -> Option<&str> {
    unquoted(expression).filter(|text| !text.contains('\\'))
}

fn unquoted(text: &str) -> Option<&str> {
    let between = |quote| text.strip_prefix(quote)?.strip_suffix(quote).filter(|inside| !inside.contains(quote));
    ['\'', '"'].into_iter().find_map(between)
}

/// The variable and the further segments of an expression that is only a reference.
fn reference(expression: &str) -> Option<(&str, Vec<&str>)> {
    fn word(text: &str) -> Option<(&str, &str)> {
        let length = text.find(|c: char| !c.is_ascii_alphanumeric() && c != '_').unwrap_or(text.len());
        (length > 0).then(|| text.split_at(length))
    }
    let (name, mut rest) = word(expression)?;
    let mut segments = Vec::new();
    while !rest.is_empty() {
        let (segment, after) = match rest.strip_prefix('.') {
            Some(dotted) => word(dotted).filter(|(key, _)| !METHODS.contains(key))?,
            None => {
                let (inside, after) = rest.strip_prefix('[')?.split_once(']')?;
                (unquoted(inside).or(inside.parse::<usize>().ok().map(|_| inside))?, after)
            }
        };
        segments.push(segment);
        rest = after;
    }
    Some((name, segments))
}
