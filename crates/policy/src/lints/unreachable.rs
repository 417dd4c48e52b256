//! Rules and policies that no packet reaches.

use calicogen_core::codes::verdicts::{UNREACHABLE_POLICY, UNREACHABLE_RULE};
use calicogen_core::selector::Selector;
use calicogen_core::{Path, Report};
use smallvec::SmallVec;

use super::context::{Context, subject_path};
use super::requirements::Requirements;
use super::rule_index::{PolicyRule, RuleIndex};
use super::shadowing::is_catch_all;
use super::subjects::{ByNamespace, Covering};
use crate::model::TierEnd;
use crate::objects::{self, Action, Direction, Policy, PolicyKind, Selection, rule_path};

pub(super) fn check(context: &Context<'_>, report: &mut Report) {
    let passing = Direction::BOTH.map(|direction| {
        let passes = |policy: &Policy| policy.rules(direction).iter().any(|rule| rule.action == Action::Pass);
        context.subjects.by_namespace(context.for_pods().filter(|(_, policy)| passes(policy)).map(|(number, _)| number))
    });
    for (number, policy) in context.written() {
        if report_contradictions(context, policy, report) {
            continue;
        }
        let covering = context.subjects.covering(number);
        for (direction, passing) in Direction::BOTH.into_iter().zip(&passing) {
            let search = Search { context, number, policy, direction, covering: &covering, passing };
            if !policy.rules(direction).is_empty() && !search.behind_a_tier(report) {
                search.behind_rules(report);
            }
        }
    }
}

/// Reports the selectors that nothing can match, and gives whether there is one.
fn report_contradictions(context: &Context<'_>, policy: &Policy, report: &mut Report) -> bool {
    let help = "`&&` asks for both tests at once; for either, write `||` or `key in {'a', 'b'}`";
    let before = report.count();
    if contradicts_itself(&policy.subject) {
        let message = "the policy applies to nothing: no labels can pass all the tests of its selector".to_owned();
        context.raise(report, &UNREACHABLE_POLICY, policy, subject_path(policy), message).help(help);
    }
    for direction in Direction::BOTH {
        let never_matches = |rule: &&objects::Rule| {
            rule.sides().iter().filter_map(|side| side.selection.as_ref()).any(contradicts_itself)
        };
        for rule in policy.rules(direction).iter().filter(never_matches) {
            let message = "a peer of this rule never matches: no labels can pass all the tests of its selector";
            context.raise(report, &UNREACHABLE_RULE, policy, rule.path(direction), message.to_owned()).help(help);
        }
    }
    report.count() > before
}

/// A selector at odds with its scope is in the wrong one, which is another fault.
fn contradicts_itself(selection: &Selection) -> bool {
    selection.terms().any(|term| matches!(term, Selector::And(_)) && Requirements::of_term(term).are_impossible())
}

fn can_shadow(context: &Context<'_>, earlier: usize, later: usize) -> bool {
    let (first, second) = (context.order.policy(earlier), context.order.policy(later));
    // Kubernetes policies only add up, and a host's forwarded packets skip the policies that are not for them.
    let both_add_up = first.key.kind == PolicyKind::Kubernetes && second.key.kind == PolicyKind::Kubernetes;
    let order_is_known = context.tier(earlier) == context.tier(later) || context.tier_end(later) != TierEnd::Unknown;
    order_is_known && !both_add_up && (first.applies_on_forward || !second.applies_on_forward)
}

/// One direction of one policy.
struct Search<'c, 's, 'a> {
    context: &'c Context<'a>,
    number: usize,
    policy: &'a Policy,
    direction: Direction,
    covering: &'c Covering<'s, 'a>,
    passing: &'c ByNamespace<'a>,
}

impl<'a> Search<'_, '_, 'a> {
    /// Whether one of our pods' packets may leave the tier of `other` by a Pass in a policy up to `last`.
    fn may_be_passed(&self, other: usize, last: usize) -> bool {
        let matters = |passer| self.context.tier(passer) == self.context.tier(other) && passer <= last;
        self.context.subjects.may_overlap(self.number, self.passing, matters)
    }

    fn behind_a_tier(&self, report: &mut Report) -> bool {
        let context = self.context;
        let closes = |other: usize| {
            context.tier_end(other) == TierEnd::Deny
                && context.order.policy(other).governs(self.direction)
                && can_shadow(context, other, self.number)
                && self.covering.includes(other)
                && !self.may_be_passed(other, usize::MAX)
        };
        let Some(other) = self.covering.first(0..context.in_tier_of(self.number).start, closes) else { return false };
        let other = context.order.policy(other);
        let (direction, tier) = (self.direction, &other.tier);
        let message = format!("these {direction} rules are never reached: the earlier tier `{tier}` passes nothing on");
        context
            .raise(report, &UNREACHABLE_POLICY, self.policy, self.path_of("tier"), message)
            .label(other.place(&Path::parse("spec.tier")), format!("{} selects the same pods", other.key))
            .help(format!("end that policy's {direction} with `action: Pass`, or give the tier `defaultAction: Pass`"));
        true
    }

    fn behind_rules(&self, report: &mut Report) {
        let rules = self.policy.rules(self.direction);
        let own = RuleIndex::new(rules.iter().map(|rule| (self.number, rule)));
        let shadowing = |rule| self.in_earlier_policy(rule).or_else(|| self.in_own_policy(&own, rule));
        let shadowing_rules: SmallVec<[Option<PolicyRule<'a>>; 8]> = rules.iter().map(shadowing).collect();
        // A rule that only repeats the action of another policy's rule is harmless, unless that one matches everything.
        let matters = |rule: &objects::Rule, (other, shadowing): PolicyRule<'_>| {
            other == self.number || shadowing.action != rule.action || is_catch_all(shadowing)
        };
        let hidden = || rules.iter().zip(&shadowing_rules).filter_map(|(rule, shadowing)| Some((rule, (*shadowing)?)));
        let Some((_, first)) = hidden().find(|&(rule, shadowing)| matters(rule, shadowing)) else { return };
        if shadowing_rules.iter().all(|shadowing| shadowing.is_some_and(|(other, _)| other != self.number)) {
            return self.report_policy(first, report);
        }
        // One written rule may have become several, and is hidden only if they all are.
        let written: Vec<Path> = rules.iter().map(|rule| self.policy.place(&rule.path(self.direction)).path).collect();
        let mut start = 0;
        for parts in written.chunk_by(|a, b| a == b) {
            let (rule, of_parts) = (&rules[start], &shadowing_rules[start..start + parts.len()]);
            start += parts.len();
            if let Some(shadowing) = of_parts[0].filter(|&shadowing| matters(rule, shadowing))
                && of_parts.iter().all(Option::is_some)
            {
                self.report_rule(rule, shadowing, report);
            }
        }
    }

    fn in_earlier_policy(&self, rule: &'a objects::Rule) -> Option<PolicyRule<'a>> {
        let context = self.context;
        let is_final = |other: usize| {
            can_shadow(context, other, self.number)
                && self.covering.includes(other)
                && (context.tier(other) == context.tier(self.number) || !self.may_be_passed(other, other))
        };
        let first = |rules: &RuleIndex<'a>| rules.first_shadowing(rule, |(other, _)| other < self.number, is_final);
        self.covering.earlier_rules(self.direction).filter_map(first).min_by_key(|&(other, _)| other)
    }

    fn in_own_policy(&self, own: &RuleIndex<'a>, rule: &'a objects::Rule) -> Option<PolicyRule<'a>> {
        // The rules of a Kubernetes policy only add up.
        let own = Some(own).filter(|_| self.policy.key.kind != PolicyKind::Kubernetes)?;
        own.first_shadowing(rule, |(_, other)| other.position < rule.position, |_| true)
    }

    fn report_policy(&self, (other, shadowing): PolicyRule<'_>, report: &mut Report) {
        let same_tier = self.context.tier(other) == self.context.tier(self.number);
        let (other, direction) = (self.context.order.policy(other), self.direction);
        let message =
            format!("these {direction} rules are never reached: {} comes first and decides their packets", other.key);
        let help = match (same_tier, self.policy.key.kind) {
            (false, _) => "narrow that rule, or make it a Pass",
            (true, PolicyKind::Kubernetes) => {
                "Kubernetes policies stand at order 1000: give the other policy a higher one"
            }
            (true, _) => "lower orders come first, and a policy without one comes last",
        };
        let path = self.path_of(if same_tier { "order" } else { "tier" });
        self.context
            .raise(report, &UNREACHABLE_POLICY, self.policy, path, message)
            .label(other.place(&shadowing.path(direction)), "this rule matches first")
            .help(help);
    }

    fn report_rule(&self, rule: &objects::Rule, (other, shadowing): PolicyRule<'_>, report: &mut Report) {
        let is_own = other == self.number;
        let other = self.context.order.policy(other);
        let whose = if is_own { "an earlier rule".to_owned() } else { format!("a rule of {}", other.key) };
        let help = match (shadowing.action == rule.action, is_own) {
            (true, _) => "remove this rule, which changes nothing; the earlier one is the one in force",
            (false, true) => "the first match is final: put the narrower rule first",
            (false, false) => "lower orders come first: move this rule to a policy that precedes the other",
        };
        let message = format!("this rule is never reached: {whose} decides every packet that it matches");
        self.context
            .raise(report, &UNREACHABLE_RULE, self.policy, rule_path(self.direction, rule.position), message)
            .label(other.place(&shadowing.path(self.direction)), "this rule matches first")
            .help(help);
    }

    /// Calico's `order` or `tier`; for the other kinds, the rules.
    fn path_of(&self, field: &str) -> Path {
        Path::parse("spec").join(if self.policy.key.kind.is_calico() { field } else { self.direction.key() })
    }
}
