//! The ordered policies that every lint goes through.

use std::cell::OnceCell;
use std::ops::Range;

use calicogen_core::{Finding, Path, Project, Report, Rule};

use super::subjects::Subjects;
use crate::model::{Model, Order, TierEnd};
use crate::objects::{Policy, PolicyKind, Stage, State};

/// What the lints share. Policies go by their number in the order of evaluation.
pub(super) struct Context<'a> {
    pub(super) project: &'a Project,
    pub(super) state: &'a State,
    pub(super) order: &'a Order,
    pub(super) subjects: Subjects<'a>,
    model: OnceCell<Model<'a>>,
}

impl<'a> Context<'a> {
    pub(super) fn new(project: &'a Project, state: &'a State, order: &'a Order) -> Self {
        Self { project, state, order, subjects: Subjects::new(order), model: OnceCell::new() }
    }

    /// The policies that someone wrote.
    pub(super) fn written(&self) -> impl Iterator<Item = (usize, &'a Policy)> + use<'a> {
        self.order.numbered().filter(|(_, policy)| policy.key.kind != PolicyKind::BuiltIn)
    }

    /// The written policies that pods can meet.
    pub(super) fn for_pods(&self) -> impl Iterator<Item = (usize, &'a Policy)> + use<'a> {
        self.written().filter(|(_, policy)| policy.stage == Stage::Normal)
    }

    pub(super) fn tier(&self, policy: usize) -> usize {
        self.order.policies[policy].tier
    }

    /// The numbers of the policies in the same tier as `policy`.
    pub(super) fn in_tier_of(&self, policy: usize) -> Range<usize> {
        let (tier, policies) = (self.tier(policy), &self.order.policies);
        policies.partition_point(|other| other.tier < tier)..policies.partition_point(|other| other.tier <= tier)
    }

    pub(super) fn tier_end(&self, policy: usize) -> TierEnd {
        self.order.tiers[self.tier(policy)].1
    }

    pub(super) fn model(&self) -> &Model<'a> {
        self.model.get_or_init(|| Model::new(self.state))
    }

    pub(super) fn raise<'r>(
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
pub(super) fn subject_path(policy: &Policy) -> Path {
    Path::parse(match policy.key.kind {
        PolicyKind::Global if policy.subject.labels.is_none() && policy.subject.scope.is_some() => {
            "spec.namespaceSelector"
        }
        PolicyKind::Global | PolicyKind::Namespaced | PolicyKind::BuiltIn => "spec.selector",
        PolicyKind::Kubernetes => "spec.podSelector",
        PolicyKind::Cluster | PolicyKind::Admin | PolicyKind::BaselineAdmin => "spec.subject",
    })
}
