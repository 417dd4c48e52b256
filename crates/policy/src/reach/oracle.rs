//! Evaluates a question along every way that its connection may take.

use std::cell::OnceCell;

use calicogen_core::net::{Family, Protocol};
use calicogen_core::wording::listed;

use super::answer::{Answer, Verdict};
use super::assumptions::Assumptions;
use super::parties::PodsByName;
use super::question::{Question, ReachError, Target};
use super::trace::{Narrator, Trace};
use crate::model::{End, Model, Plan, Query, Route, Router, Shortlist};
use crate::objects::Direction;

/// How many routes are tried for one question. If there are more, it is undecided.
const MOST_ROUTES: usize = 20_000;

/// Answers any number of questions about one model.
#[derive(Debug)]
pub struct Oracle<'m> {
    model: &'m Model<'m>,
    router: Router<'m>,
    pods: PodsByName<'m>,
    assumptions: Assumptions<'m>,
    shortlist: OnceCell<Shortlist<'m>>,
}

/// One route between one pair of the parties that a question's two ends stand for.
struct Case {
    /// The names of the two parties.
    pair: [String; 2],
    family: Family,
    route: Route,
    verdict: Verdict,
}

/// The first case of a question, and how the others compare with it.
struct Finding {
    case: Case,
    rest: Rest,
}

enum Rest {
    /// There are none, or the first is undecided by itself.
    Nothing,
    Agree,
    Differs(Box<Case>),
    TooMany,
}

impl Finding {
    fn verdict(&self) -> Verdict {
        if matches!(self.rest, Rest::Nothing | Rest::Agree) { self.case.verdict } else { Verdict::Undecided }
    }
}

impl<'m> Oracle<'m> {
    /// Prepares for questions.
    pub fn new(model: &'m Model<'m>) -> Self {
        let (router, pods, assumptions) = (Router::new(model), PodsByName::new(model), Assumptions::new(model));
        Self { model, router, pods, assumptions, shortlist: OnceCell::new() }
    }

    /// The verdict and its reasons. A workload's is that of all its replicas, and undecided if they differ.
    pub fn ask(&self, question: &Question) -> Result<Answer, ReachError> {
        self.trace(question).map(|trace| trace.answer)
    }

    /// What [`Oracle::ask`] answers, with each hop of the way.
    pub fn trace(&self, question: &Question) -> Result<Trace, ReachError> {
        let plan = |own: &End, direction, _: &End| self.model.plan(own.endpoint, direction);
        let finding = self.evaluate(question, &plan).map_err(|error| self.with_suggestion(error))?;
        let (case, from, to) = (&finding.case, question.from.to_string(), question.to.to_string());
        let narrator = Narrator { model: self.model, router: &self.router, route: &case.route, from: &from, to: &to };
        let hops = narrator.hops();
        let [ingress, egress] = Direction::BOTH.map(|side| narrator.side(&hops, side));
        let mut notes = self.assumptions.notes(&case.route, case.family);
        notes.extend(self.assumptions.other_way(&case.route, &question.port));
        notes.extend(case.route.notes.iter().cloned());
        if case.verdict == Verdict::Undecided {
            notes.extend(narrator.remedies().into_iter().map(|remedy| format!("to decide it, {remedy}")));
        }
        notes.extend(comparison(&finding, question));
        let (verdict, port, ip_version) = (finding.verdict(), question.port.to_string(), case.family.version());
        Ok(Trace { answer: Answer { verdict, from, to, port, ip_version, egress, ingress, notes }, hops })
    }

    /// The verdict that [`Oracle::ask`] gives, at a small part of the cost. An error has no suggestion.
    pub(crate) fn verdict(&self, question: &Question) -> Result<Verdict, ReachError> {
        let shortlist = self.shortlist.get_or_init(|| Shortlist::new(self.model));
        let plan = |own: &End, direction, peer: &End| shortlist.plan(own.endpoint, direction, peer);
        self.evaluate(question, &plan).map(|finding| finding.verdict())
    }

    /// Checks that a question can be asked about `target`. An error has no suggestion.
    pub(crate) fn find(&self, target: &Target) -> Result<(), ReachError> {
        self.pods.parties(target, &self.router).map(drop)
    }

    /// Adds the nearest known name to the error about an unknown one. That compares it with every workload's.
    pub(crate) fn with_suggestion(&self, error: ReachError) -> ReachError {
        match error {
            ReachError::Unknown { name, .. } => ReachError::Unknown { nearest: self.pods.nearest(&name), name },
            other => other,
        }
    }

    /// Goes through the cases in the likeliest family that has any, until one has another verdict.
    fn evaluate(
        &self,
        question: &Question,
        plan: &dyn Fn(&End, Direction, &End) -> Plan,
    ) -> Result<Finding, ReachError> {
        let sources = self.pods.parties(&question.from, &self.router)?;
        let destinations = self.pods.parties(&question.to, &self.router)?;
        let (traffic, source_port) = (&question.port, question.source_port);
        for family in self.families(question) {
            let (mut found, mut count) = (None::<Finding>, 0);
            for (from, to) in sources.iter().flat_map(|from| destinations.iter().map(move |to| (from, to))) {
                let query = Query { from: &from.terminal, to: &to.terminal, family, traffic, source_port, plan };
                for route in self.router.routes(&query) {
                    let (maybe_allowed, maybe_denied) = route.outcome(traffic);
                    let verdict = Verdict::of_sets(&maybe_allowed, &maybe_denied);
                    count += usize::from(route.differs_by.is_some());
                    let case = || Case { pair: [from.name.clone(), to.name.clone()], family, route, verdict };
                    found = Some(match found {
                        _ if verdict == Verdict::Undecided => return Ok(Finding { case: case(), rest: Rest::Nothing }),
                        None => Finding { case: case(), rest: Rest::Nothing },
                        Some(first) if first.case.verdict != verdict => {
                            return Ok(Finding { rest: Rest::Differs(Box::new(case())), ..first });
                        }
                        Some(first) if count > MOST_ROUTES => return Ok(Finding { rest: Rest::TooMany, ..first }),
                        Some(first) => Finding { rest: Rest::Agree, ..first },
                    });
                }
            }
            if let Some(found) = found {
                return Ok(found);
            }
        }
        Err(ReachError::NoCommonFamily)
    }

    /// The families that the question leaves open, the likelier first.
    fn families(&self, question: &Question) -> Vec<Family> {
        let pools = self.model.state.settings.pod_ranges.families();
        let ipv6_only = pools == Family::V6.into();
        let mut families = if ipv6_only { vec![Family::V6, Family::V4] } else { vec![Family::V4, Family::V6] };
        let implied = match *question.port.protocols() {
            [Protocol::ICMP] => Some(Family::V4),
            [Protocol::ICMPV6] => Some(Family::V6),
            _ => None,
        };
        families.retain(|&family| [implied, question.family].into_iter().flatten().all(|asked| asked == family));
        families
    }
}

/// Says which case is shown, and what sets apart one that has another verdict.
fn comparison(Finding { case, rest }: &Finding, question: &Question) -> Option<String> {
    let with = |case: &Case| listed(&case.route.suppositions, "and");
    let outcome = |case: &Case| if case.verdict == Verdict::Allow { "allowed" } else { "denied" };
    let headline = |Case { pair: [from, to], verdict, family, .. }: &Case| {
        let family = if *family == Family::V6 { " over IPv6" } else { "" };
        format!("{verdict}: {from} -> {to} on {}{family}", question.port)
    };
    match rest {
        Rest::Differs(other) => Some(match other.route.differs_by {
            Some(unknown) => format!(
                "it is {} with {}, but {} with {}. It depends on {unknown}",
                outcome(case),
                with(case),
                outcome(other),
                with(other)
            ),
            None => format!("the replicas differ: {}, but {}", headline(case), headline(other)),
        }),
        Rest::TooMany => Some(format!("the packet may take more than {MOST_ROUTES} ways; name one pod at each end")),
        _ if case.route.suppositions.is_empty() => None,
        Rest::Agree => Some(format!("the hops are those with {}; every other way has the same verdict", with(case))),
        Rest::Nothing => Some(format!("the hops are those with {}", with(case))),
    }
}
