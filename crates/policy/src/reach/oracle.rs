//! Evaluates a question along every way that its connection may take.

use std::cell::OnceCell;

use calicogen_core::net::{Family, Protocol};
use calicogen_core::wording::listed;

use super::answer::{Answer, Verdict};
use super::assumptions::Assumptions;
use super::parties::PodsByName;
use super::question::{Question, ReachError, Target};
use super::trace::{HopWriter, Trace};
use crate::model::{Model, PacketPath, PathFinder, Query, Shortlist};
use crate::objects::Direction;

/// How many paths are tried for one question. If there are more, it is undecided.
const MOST_PATHS: usize = 20_000;

/// Answers any number of questions about one model.
#[derive(Debug)]
pub struct Oracle<'m> {
    finder: PathFinder<'m>,
    pods: PodsByName<'m>,
    assumptions: Assumptions<'m>,
    shortlist: OnceCell<Shortlist<'m>>,
}

/// One path between one pair of the parties that a question's two ends stand for.
struct Case {
    /// The names of the two parties.
    pair: [String; 2],
    family: Family,
    path: PacketPath,
    verdict: Verdict,
}

/// The first case of a question, and how the others compare with it.
struct Evaluation {
    case: Case,
    rest: Rest,
}

/// How the other cases compare with the first.
enum Rest {
    /// There are none, or the first is undecided by itself.
    Nothing,
    Agree,
    Differs(Box<Case>),
    TooMany,
}

impl Evaluation {
    fn verdict(&self) -> Verdict {
        if matches!(self.rest, Rest::Nothing | Rest::Agree) { self.case.verdict } else { Verdict::Undecided }
    }
}

impl<'m> Oracle<'m> {
    /// Prepares for questions.
    pub fn new(model: &'m Model<'m>) -> Self {
        let (finder, pods, assumptions) = (PathFinder::new(model), PodsByName::new(model), Assumptions::new(model));
        Self { finder, pods, assumptions, shortlist: OnceCell::new() }
    }

    /// The verdict and its reasons. A workload's is that of all its replicas, and undecided if they differ.
    pub fn ask(&self, question: &Question) -> Result<Answer, ReachError> {
        self.trace(question).map(|trace| trace.answer)
    }

    /// What [`Oracle::ask`] answers, with each hop of the way.
    pub fn trace(&self, question: &Question) -> Result<Trace, ReachError> {
        let evaluation = self.evaluate(question, None).map_err(|error| self.with_suggestion(error))?;
        let (case, from, to) = (&evaluation.case, question.from.to_string(), question.to.to_string());
        let writer = HopWriter { finder: &self.finder, path: &case.path, from: &from, to: &to };
        let hops = writer.hops();
        let [ingress, egress] = Direction::BOTH.map(|side| writer.side(&hops, side));
        let mut notes = self.assumptions.notes(&case.path, case.family);
        notes.extend(self.assumptions.note_on_service(&case.path, &question.port));
        notes.extend(case.path.remarks.notes.iter().cloned());
        if case.verdict == Verdict::Undecided {
            notes.extend(writer.remedies().into_iter().map(|remedy| format!("to decide it, {remedy}")));
        }
        notes.extend(comparison(&evaluation, question));
        let (verdict, port, ip_version) = (evaluation.verdict(), question.port.to_string(), case.family.version());
        Ok(Trace { answer: Answer { verdict, from, to, port, ip_version, egress, ingress, notes }, hops })
    }

    /// The verdict that [`Oracle::ask`] gives, at a small part of the cost. An error has no suggestion.
    pub(crate) fn verdict(&self, question: &Question) -> Result<Verdict, ReachError> {
        let shortlist = self.shortlist.get_or_init(|| Shortlist::new(self.finder.model));
        self.evaluate(question, Some(shortlist)).map(|evaluation| evaluation.verdict())
    }

    /// Checks that a question can be asked about `target`. An error has no suggestion.
    pub(crate) fn find(&self, target: &Target) -> Result<(), ReachError> {
        self.pods.parties(target, &self.finder).map(drop)
    }

    /// Adds the nearest known name to the error about an unknown one. That compares it with every workload's.
    pub(crate) fn with_suggestion(&self, error: ReachError) -> ReachError {
        match error {
            ReachError::Unknown { name, .. } => ReachError::Unknown { nearest: self.pods.nearest(&name), name },
            other => other,
        }
    }

    /// Goes through the cases in the likeliest family that has any, until one has another verdict.
    fn evaluate(&self, question: &Question, shortlist: Option<&Shortlist<'m>>) -> Result<Evaluation, ReachError> {
        let sources = self.pods.parties(&question.from, &self.finder)?;
        let destinations = self.pods.parties(&question.to, &self.finder)?;
        let (traffic, source_port) = (&question.port, question.source_port);
        for family in self.families(question) {
            let (mut found, mut count) = (None::<Evaluation>, 0);
            for (from, to) in sources.iter().flat_map(|from| destinations.iter().map(move |to| (from, to))) {
                let query = Query { from: &from.query_end, to: &to.query_end, family, traffic, source_port, shortlist };
                for path in self.finder.paths(&query) {
                    let verdict = Verdict::of(&path.outcome(traffic));
                    count += usize::from(path.differs_by.is_some());
                    let case = || Case { pair: [from.name.clone(), to.name.clone()], family, path, verdict };
                    found = Some(match found {
                        _ if verdict == Verdict::Undecided => {
                            return Ok(Evaluation { case: case(), rest: Rest::Nothing });
                        }
                        None => Evaluation { case: case(), rest: Rest::Nothing },
                        Some(first) if first.case.verdict != verdict => {
                            return Ok(Evaluation { rest: Rest::Differs(Box::new(case())), ..first });
                        }
                        Some(first) if count > MOST_PATHS => return Ok(Evaluation { rest: Rest::TooMany, ..first }),
                        Some(first) => Evaluation { rest: Rest::Agree, ..first },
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
        let pools = self.finder.model.state.settings.pod_ranges.families();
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
fn comparison(Evaluation { case, rest }: &Evaluation, question: &Question) -> Option<String> {
    let with = |case: &Case| listed(&case.path.remarks.choices, "and");
    let outcome = |case: &Case| if case.verdict == Verdict::Allow { "allowed" } else { "denied" };
    let headline = |Case { pair: [from, to], verdict, family, .. }: &Case| {
        let family = if *family == Family::V6 { " over IPv6" } else { "" };
        format!("{verdict}: {from} -> {to} on {}{family}", question.port)
    };
    match rest {
        Rest::Differs(other) => Some(match other.path.differs_by {
            Some(unknown) => format!(
                "it is {} with {}, but {} with {}. It depends on {unknown}",
                outcome(case),
                with(case),
                outcome(other),
                with(other)
            ),
            None => format!("the replicas differ: {}, but {}", headline(case), headline(other)),
        }),
        Rest::TooMany => Some(format!("the packet may take more than {MOST_PATHS} ways; name one pod at each end")),
        _ if case.path.remarks.choices.is_empty() => None,
        Rest::Agree => Some(format!("the hops are those with {}; every other way has the same verdict", with(case))),
        Rest::Nothing => Some(format!("the hops are those with {}", with(case))),
    }
}
