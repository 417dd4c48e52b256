//! Lints that compare policies with each other. They reason about selectors, so they need no list of pods, and they
//! speak only where the fault holds for whatever pods there are.

mod dns_cut_off;
mod facts;
mod hiding;
mod lifeline;
mod log_only;
mod scope;
mod subjects;
mod system_pods_cut_off;
mod unreachable;

use std::cell::OnceCell;

use calicogen_core::{Finding, Path, Project, Report, Rule};

use crate::model::{Model, Order, TierEnd};
use crate::objects::{Policy, PolicyKind, Stage, State};
use subjects::Subjects;

pub(crate) fn check(project: &Project, state: &State, report: &mut Report) {
    let order = Order::new(state);
    let context = Context { project, state, subjects: Subjects::new(&order), order: &order, model: OnceCell::new() };
    scope::check(&context, report);
    unreachable::check(&context, report);
    log_only::check(&context, report);
    dns_cut_off::check(&context, report);
    system_pods_cut_off::check(&context, report);
}

/// What the lints share. Policies go by their number in the order of evaluation.
struct Context<'a> {
    project: &'a Project,
    state: &'a State,
    order: &'a Order,
    subjects: Subjects<'a>,
    model: OnceCell<Model<'a>>,
}

impl<'a> Context<'a> {
    /// The policies that someone wrote.
    fn written(&self) -> impl Iterator<Item = (usize, &'a Policy)> + use<'a> {
        let numbered = self.order.policies.iter().enumerate();
        numbered.filter(|(_, placed)| placed.tier != Order::BUILT_IN).map(|(number, placed)| (number, &*placed.policy))
    }

    /// The written policies that pods can meet.
    fn for_pods(&self) -> impl Iterator<Item = (usize, &'a Policy)> + use<'a> {
        self.written().filter(|(_, policy)| policy.stage == Stage::Normal)
    }

    fn tier(&self, policy: usize) -> usize {
        self.order.policies[policy].tier
    }

    fn tier_end(&self, policy: usize) -> TierEnd {
        self.order.tiers[self.tier(policy)].1
    }

    fn model(&self) -> &Model<'a> {
        self.model.get_or_init(|| Model::new(self.state))
    }

    fn raise<'r>(
        &self,
        report: &'r mut Report,
        rule: &Rule,
        policy: &Policy,
        at: Path,
        message: String,
    ) -> &'r mut Finding {
        match policy.document.and_then(|number| self.project.documents.get(number)) {
            Some(document) => report.raise(rule, document, at, message),
            None => report.raise_at(rule, &policy.origin, at, message),
        }
    }
}

/// The field that says which pods a policy applies to.
fn subject_path(policy: &Policy) -> Path {
    Path::parse(match policy.key.kind {
        PolicyKind::Global if policy.subject.labels.is_none() && policy.subject.scope.is_some() => {
            "spec.namespaceSelector"
        }
        PolicyKind::Global | PolicyKind::Namespaced | PolicyKind::BuiltIn => "spec.selector",
        PolicyKind::Kubernetes => "spec.podSelector",
        PolicyKind::Cluster | PolicyKind::Admin | PolicyKind::BaselineAdmin => "spec.subject",
    })
}
