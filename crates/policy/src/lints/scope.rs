//! Selectors that look for something where it cannot be.

use std::cell::OnceCell;

use calicogen_core::codes::verdicts::SELECTOR_IN_WRONG_SCOPE;
use calicogen_core::selector::Selector;
use calicogen_core::{Path, Report};
use rustc_hash::{FxHashMap, FxHashSet};

use super::context::{Context, subject_path};
use super::requirements::Requirements;
use crate::model::Selectable;
use crate::objects::{Direction, Policy, Selection, keys, reads};

/// `projectcalico.org/namespace`, as a namespace selector is rewritten.
const POD_LABEL_ON_NAMESPACE: &str = "pcns.projectcalico.org/namespace";

/// One selector in the wrong scope.
struct ScopeMistake {
    /// `selector` or `namespaceSelector`.
    field: &'static str,
    message: String,
    help: String,
}

impl ScopeMistake {
    fn in_selector(message: impl Into<String>, help: impl Into<String>) -> Self {
        Self { field: "selector", message: message.into(), help: help.into() }
    }
}

pub(super) fn check(context: &Context<'_>, report: &mut Report) {
    let mut search = Search { context, elsewhere: FxHashMap::default(), with_own_dns: OnceCell::new() };
    for (_, policy) in context.written() {
        let mut raise = |path: Path, mistake: ScopeMistake| {
            context.raise(report, &SELECTOR_IN_WRONG_SCOPE, policy, path, mistake.message).help(mistake.help);
        };
        if let Some(mistake) = misplaced_label(&policy.subject, policy) {
            let is_calico = policy.key.kind.is_calico();
            raise(if is_calico { Path::parse("spec").join(mistake.field) } else { subject_path(policy) }, mistake);
        }
        for direction in Direction::BOTH {
            for rule in policy.rules(direction) {
                for (side, key) in rule.sides().into_iter().zip(["source", "destination"]) {
                    let Some(mistake) = side.selection.as_ref().and_then(|selection| search.mistake(selection, policy))
                    else {
                        continue;
                    };
                    let path = match policy.key.kind.is_calico() {
                        true => rule.path(direction).join(key).join(mistake.field),
                        false => rule.path(direction).join(direction.own_and_peer("from", "to").1),
                    };
                    raise(path, mistake);
                }
            }
        }
    }
}

/// A test of a label that only the other kind of object has, or of a namespace that the policy cannot see.
fn misplaced_label(selection: &Selection, policy: &Policy) -> Option<ScopeMistake> {
    if selection.scope.as_ref().is_some_and(|scope| reads(scope, |key| key == POD_LABEL_ON_NAMESPACE)) {
        let message = format!("`{}` is a label of pods, and no namespace has it", keys::NAMESPACE);
        let help = format!("write `{}`", keys::METADATA_NAME);
        return Some(ScopeMistake { field: "namespaceSelector", message, help });
    }
    // Few selectors have any of these keys, so one look for them all goes first.
    let is_suspect = |key: &str| matches!(key, keys::METADATA_NAME | keys::NAME | keys::NAMESPACE);
    let labels = selection.labels.as_deref().filter(|labels| reads(labels, is_suspect))?;
    if let Some(key) = [keys::METADATA_NAME, keys::NAME].into_iter().find(|&key| reads(labels, |it| it == key)) {
        // Some tools put this label on the sets and hosts that they make.
        let may_be_a_set = key == keys::NAME && selection != &policy.subject;
        let message = format!("`{key}` is a label of namespaces, and no pod has it");
        return (!may_be_a_set).then(|| ScopeMistake::in_selector(message, "test it in a `namespaceSelector`"));
    }
    let scope = Selection { scope: selection.scope.clone(), ..Selection::default() };
    let (requirements, namespace) = (Requirements::of(&scope), policy.key.name.namespace()?);
    let message = format!("the selector asks for another namespace, but sees only `{namespace}`");
    let help = "a rule reaches other namespaces with a `namespaceSelector`; only a global policy applies to them";
    let looks_elsewhere = requirements.namespace() == Some(namespace) && requirements.decide(labels) == Some(false);
    looks_elsewhere.then(|| ScopeMistake::in_selector(message, help))
}

struct Search<'c, 'a> {
    context: &'c Context<'a>,
    /// For each selector: a set or host that it matches, unless it matches a pod too.
    elsewhere: FxHashMap<&'a Selector, Option<Selectable<'a>>>,
    /// The namespaces in which a policy applies to pods with the label of the cluster's DNS.
    with_own_dns: OnceCell<FxHashSet<&'a str>>,
}

impl<'a> Search<'_, 'a> {
    fn mistake(&mut self, selection: &'a Selection, policy: &Policy) -> Option<ScopeMistake> {
        misplaced_label(selection, policy)
            .or_else(|| misplaced_dns(selection, policy).filter(|_| !self.has_own_dns(policy)))
            .or_else(|| self.missed_object(selection))
    }

    fn has_own_dns(&self, policy: &Policy) -> bool {
        let namespaces = self.with_own_dns.get_or_init(|| {
            let for_dns = self.context.written().filter(|(_, it)| asks_for_dns(&Requirements::of(&it.subject)));
            for_dns.filter_map(|(_, it)| it.key.name.namespace()).collect()
        });
        policy.key.name.namespace().is_some_and(|namespace| namespaces.contains(namespace))
    }

    /// A set or a host that the labels match and the scope hides, while nothing in scope is known to match.
    fn missed_object(&mut self, selection: &'a Selection) -> Option<ScopeMistake> {
        let (context, state) = (self.context, self.context.state);
        if (state.network_sets.is_empty() && state.hosts.is_empty()) || selection.rest.is_some() {
            return None;
        }
        let labels = selection.labels.as_deref().filter(|labels| !labels.matches(&|_| None))?;
        let model = context.model();
        let missed = (*self.elsewhere.entry(labels).or_insert_with(|| set_or_host(context, selection, labels)))?;
        let name = missed.name();
        let may_be_in_scope = name.namespace().is_some() && selection.reads_namespace_labels();
        if may_be_in_scope || model.select(selection).next().is_some() {
            return None;
        }
        let (kind, fix) = match (missed, name.namespace()) {
            (_, Some(namespace)) => ("NetworkSet", format!("{} == '{namespace}'", keys::METADATA_NAME)),
            (Selectable::Host(_), None) => ("HostEndpoint", "global()".to_owned()),
            (_, None) => ("GlobalNetworkSet", "global()".to_owned()),
        };
        let message = format!("the selector's labels match the {kind} `{name}`, but that is outside the rule's scope");
        Some(ScopeMistake::in_selector(message, format!("write `namespaceSelector: {fix}` beside it")))
    }
}

/// A set or a host that `labels` match in any scope, unless a pod or a policy's subject has those labels too.
fn set_or_host<'a>(context: &Context<'a>, selection: &Selection, labels: &Selector) -> Option<Selectable<'a>> {
    let unscoped = Selection { scope: None, ..selection.clone() };
    let found: Vec<_> = context.model().select(&unscoped).collect();
    let first = *found.first()?;
    let mut namespaced = context.written().filter(|(_, policy)| policy.subject.scope.is_some());
    let are_pod_labels = found.iter().any(|selectable| matches!(selectable, Selectable::Pod(_)))
        || namespaced.any(|(number, _)| context.subjects.requirements(number).decide(labels) == Some(true));
    (!are_pod_labels).then_some(first)
}

fn asks_for_dns(requirements: &Requirements<'_>) -> bool {
    requirements.equalities().any(|label| label == ("k8s-app", "kube-dns"))
}

fn misplaced_dns(selection: &Selection, policy: &Policy) -> Option<ScopeMistake> {
    let namespace = policy.key.name.namespace().filter(|&namespace| namespace != "kube-system")?;
    let requirements = Requirements::of(selection);
    if requirements.namespace() != Some(namespace) || !asks_for_dns(&requirements) {
        return None;
    }
    let message = format!("the cluster's DNS pods are in kube-system, but the selector sees only `{namespace}`");
    Some(ScopeMistake::in_selector(message, "add a `namespaceSelector` for kube-system beside it"))
}
