//! Puts the steps of a walk into words, with the lines that they come from.

use std::fmt;

use calicogen_core::Path;
use calicogen_core::wording::{escaped, first_few};
use serde::Serialize;

use super::doubt::Doubt;
use super::order::{Order, TierEnd};
use super::plan::Cause;
use super::resolved::Model;
use super::walk::Step;
use crate::objects::{PolicyKind, Profiles, rule_path};

/// How many of the policies behind the end of a tier are named in its text.
pub(crate) const POLICIES_NAMED: usize = 3;

/// A policy, or one of its rules, and where it was written.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Source {
    /// `Kind/name`, or `Kind/namespace/name`.
    pub policy: String,
    /// The rule's field in a manifest or its key in an inventory; `None` for the policy as a whole.
    pub rule: Option<String>,
    /// The file, unless the policy came from a cluster or through a door.
    pub file: Option<String>,
    /// From 1.
    pub line: Option<u32>,
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.policy)?;
        if let Some(rule) = &self.rule {
            write!(f, ", rule {rule}")?;
        }
        match (&self.file, self.line) {
            (Some(file), Some(line)) => write!(f, " ({file}:{line})"),
            _ => Ok(()),
        }
    }
}

/// One thing that happened to a connection at one end.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Reason {
    /// `allow`, `deny`, `pass` or `log`.
    pub action: &'static str,
    /// The tier that it happened in.
    pub tier: Option<String>,
    /// The rule that matched, or at the end of a tier the policies that select the endpoint.
    pub sources: Vec<Source>,
    /// Set if it only may have happened.
    pub doubt: Option<Doubt>,
    /// All of the above but the action, in one line.
    pub text: String,
}

impl Model<'_> {
    pub(crate) fn reason(&self, step: &Step) -> Reason {
        let (tier, sources) = match &step.cause {
            &Cause::Rule { policy, direction, position } if self.order.policies[policy].tier != Order::BUILT_IN => (
                Some(self.order.policies[policy].tier),
                vec![self.source(policy, Some(rule_path(direction, position)))],
            ),
            Cause::EndOfTier(in_tier) => {
                (Some(in_tier.tier), in_tier.policies.iter().map(|&policy| self.source(policy, None)).collect())
            }
            _ => (None, Vec::new()),
        };
        let tier = tier.map(|tier| self.order.tiers[tier].0.to_string());
        let mut text = self.wording(&step.cause, &sources);
        if let Some(tier) = &tier {
            text = format!("tier {tier}: {text}");
        }
        let is_explained = matches!(step.cause, Cause::UnseenEndpoint | Cause::ExternalName | Cause::HostPort)
            || matches!(&step.cause, Cause::EndOfTier(in_tier) if in_tier.is_ambiguous);
        if let Some(doubt) = step.doubt.filter(|_| !is_explained) {
            text = format!("{text}; {doubt}");
        }
        Reason { action: step.action.as_str(), tier, sources, doubt: step.doubt, text: escaped(text) }
    }

    fn source(&self, policy: usize, rule: Option<Path>) -> Source {
        let policy = self.order.policy(policy);
        let place = policy.place(rule.as_ref().unwrap_or(&Path::root()));
        // An inventory's rule may render as several, so only the written path has the index that its author sees.
        let steps = place.path.steps();
        let rule = rule.map(|_| Path::from_iter(steps[steps.len().saturating_sub(2)..].iter().cloned()).to_string());
        Source { policy: policy.key.to_string(), rule, file: place.file, line: place.line }
    }

    fn wording(&self, cause: &Cause, sources: &[Source]) -> String {
        let sources = first_few(sources.iter().map(Source::to_string), POLICIES_NAMED);
        let fixed = match cause {
            &Cause::Rule { policy, .. } if self.order.policy(policy).key.kind != PolicyKind::BuiltIn => return sources,
            Cause::Rule { .. } => "Calico drops VXLAN and IP-in-IP from pods, ahead of all policy",
            Cause::EndOfTier(in_tier) if in_tier.is_ambiguous => {
                return format!("{sources} may govern this direction, depending on how it is applied; give it `types`");
            }
            Cause::EndOfTier(in_tier) if in_tier.end == TierEnd::Pass => {
                return format!("no rule decides, and the tier passes; selected by {sources}");
            }
            Cause::EndOfTier(_) => return format!("no rule allows it; selected by {sources}"),
            Cause::HostProfiles(Profiles::None) => "no tier decided, and the host endpoint has no profile",
            Cause::HostProfiles(_) => "no tier decided, so the host endpoint's profile does",
            _ => return cause.to_string(),
        };
        fixed.to_owned()
    }
}
