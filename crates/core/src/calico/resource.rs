//! One projectcalico.org resource, parsed once for the checks and for the policy model.

use super::directions::Direction;
use super::document::Document;
use super::field::Field;
use super::kind::Kind;
use super::kind_row::Class;
use super::net::{Cidr, CidrError};
use super::policy::Policy;
use super::policy_rule::PolicyRule;
use super::project::Project;
use super::selector_field::{Owner, ParsedSelector};
use crate::codes::{Layer, Release};

/// One resource under one release.
#[derive(Debug)]
pub struct Resource<'a> {
    /// What findings are reported on.
    pub document: &'a Document,
    /// The document's kind.
    pub kind: Kind,
    /// The release to check against.
    pub release: Release,
    /// The cursor at `spec`.
    pub spec: Field<'a>,
    /// The selectors among the fields of `spec`.
    pub spec_selectors: Vec<ParsedSelector<'a>>,
    /// Whether such a field holds something other than a text.
    pub has_malformed_selector: bool,
    /// A policy's ingress rules, then its egress rules.
    pub rules: Vec<PolicyRule<'a>>,
    /// The texts among a network set's `nets`, each with its index. A bare address stands for itself.
    pub nets: Vec<(usize, Result<Cidr, CidrError>)>,
}

impl<'a> Resource<'a> {
    /// Parses `document`, which is of `kind`.
    pub fn new(document: &'a Document, kind: Kind, release: Release) -> Self {
        let spec = document.spec();
        let (mut spec_selectors, mut has_malformed_selector) = (Vec::new(), false);
        for field in kind.row().selectors.iter().map(|key| spec.get(key)).filter(Field::is_present) {
            has_malformed_selector |= field.is_set() && field.as_str().is_none();
            spec_selectors.extend(ParsedSelector::of(field, Owner::Spec));
        }
        let (mut rules, mut nets) = (Vec::new(), Vec::new());
        if kind.is_policy() {
            let [ingress, egress] = Direction::BOTH.map(|direction| Policy::of(&document.value).parse_rules(direction));
            rules = ingress.chain(egress).collect();
        } else if kind == Kind::KubeControllersConfiguration {
            let templates = spec.dig("controllers.node.hostEndpoint.templates").items();
            spec_selectors
                .extend(templates.filter_map(|template| ParsedSelector::of(template.get("nodeSelector"), Owner::Spec)));
        } else if kind.row().class == Class::NetworkSet {
            let listed = spec.get("nets").as_list().iter().enumerate();
            nets.extend(listed.filter_map(|(index, net)| Some((index, Cidr::parse_or_address(net.as_str()?)))));
        }
        Self { document, kind, release, spec, spec_selectors, has_malformed_selector, rules, nets }
    }

    /// Parses a project's resources one at a time, each with its index among the documents.
    pub fn all(project: &'a Project) -> impl Iterator<Item = (usize, Self)> {
        project.documents.iter().enumerate().filter_map(|(index, document)| {
            let kind = document.calico_kind().filter(|kind| !kind.is_operator())?;
            Some((index, Self::new(document, kind, project.release())))
        })
    }

    /// The settings of a resource that is a policy.
    pub fn policy(&self) -> Policy<'a> {
        Policy::of(&self.document.value)
    }

    /// Every selector: those of `spec`, then those of the rules.
    pub fn selectors(&self) -> impl Iterator<Item = &ParsedSelector<'a>> {
        self.spec_selectors.iter().chain(self.rules.iter().flat_map(|rule| &rule.selectors))
    }

    /// A policy's `selector` of nothing but spaces that Calico joins with another. It puts the text in brackets, where
    /// it no longer parses, and Felix ignores the whole policy. See libcalico-go/lib/backend/syncersv1/updateprocessors.
    pub fn fatal_blank_selector(&self) -> Option<&Field<'a>> {
        let is_set = |selector: &&ParsedSelector<'a>| !selector.text.is_empty();
        let is_blank = |selector: &&ParsedSelector<'a>| {
            selector.field.name() == "selector" && is_set(selector) && selector.text.trim().is_empty()
        };
        let of_spec = self.spec_selectors.iter().find(is_blank);
        let of_spec =
            of_spec.filter(|_| self.kind.is_namespaced() || self.spec_selectors.iter().filter(is_set).count() > 1);
        let of_rules = self.rules.iter().flat_map(|rule| {
            rule.selectors.iter().filter(is_blank).filter(move |selector| {
                let Owner::Rule(side) = selector.owner else { return false };
                let is_joined = |key| rule.side(side).get(key).is_set();
                self.kind.is_namespaced() || is_joined("namespaceSelector") || is_joined("serviceAccounts")
            })
        });
        of_spec.into_iter().chain(of_rules).next().map(|selector| &selector.field)
    }

    /// The layer of a fault that the CRD refuses from release `first` on. Before that release, Calico's validator does.
    pub fn crd_since(&self, first: Release) -> Layer {
        if self.release >= first && self.spec.is_present() { Layer::Crd } else { Layer::Calico }
    }

    /// The fields of `spec` at `paths` that have a value. In a path, `[]` stands for each item of a list and `*` for
    /// each key of a map: `communities[].name`, `*[].cidr`.
    pub fn fields(&self, paths: &[&'a str]) -> Vec<Field<'a>> {
        let mut found = Vec::new();
        for path in paths {
            collect(self.spec.clone(), path, &mut found);
        }
        found
    }

    /// Like [`Resource::fields`], for the fields that hold a text.
    pub fn texts(&self, paths: &[&'a str]) -> impl Iterator<Item = (Field<'a>, &'a str)> + use<'a> {
        self.fields(paths).into_iter().filter_map(|field| field.as_str().map(|text| (field, text)))
    }

    /// Like [`Resource::texts`], for optional fields, where Calico takes an empty text as none. It checks an empty
    /// item of a list like any other.
    pub fn set_texts(&self, paths: &[&'a str]) -> Vec<(Field<'a>, &'a str)> {
        let of_path = |path: &&'a str| self.texts(&[path]).filter(|(_, text)| !text.is_empty() || path.ends_with("[]"));
        paths.iter().flat_map(|path| of_path(path).collect::<Vec<_>>()).collect()
    }

    /// The rules that have more than `action`, `protocol`, `source` and `destination`.
    pub fn detailed_rules(&self) -> impl Iterator<Item = &PolicyRule<'a>> {
        self.rules.iter().filter(|rule| rule.has_more)
    }
}

fn collect<'a>(field: Field<'a>, path: &'a str, found: &mut Vec<Field<'a>>) {
    if !field.is_present() {
        return;
    }
    let path = path.strip_prefix('.').unwrap_or(path);
    if path.is_empty() {
        found.push(field);
    } else if let Some(rest) = path.strip_prefix("[]") {
        field.items().for_each(|item| collect(item, rest, found));
    } else if let Some(rest) = path.strip_prefix('*') {
        field.entries().for_each(|(_, entry)| collect(entry, rest, found));
    } else {
        let (key, rest) = path.split_at(path.find(['.', '[']).unwrap_or(path.len()));
        collect(field.get(key), rest, found);
    }
}
