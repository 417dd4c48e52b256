//! Evaluates a question at both ends of its connection.

use std::cell::OnceCell;

use calicogen_core::net::{Family, Protocol};

use super::answer::{Answer, Side, Verdict};
use super::assumptions::Assumptions;
use super::parties::{Party, PodsByName};
use super::question::{Question, ReachError, Target};
use crate::model::{Cause, End, Model, Packets, Plan, Shortlist, Walk};
use crate::objects::Direction;

/// Answers any number of questions about one model.
#[derive(Debug)]
pub struct Oracle<'m> {
    model: &'m Model<'m>,
    pods: PodsByName<'m>,
    assumptions: Assumptions<'m>,
    shortlist: OnceCell<Shortlist<'m>>,
}

/// One pair of the parties that a question's two ends stand for.
struct Pair<'a> {
    from: &'a Party<'a>,
    to: &'a Party<'a>,
    packets: Packets<'a>,
}

impl<'m> Oracle<'m> {
    /// Prepares for questions.
    pub fn new(model: &'m Model<'m>) -> Self {
        Self { model, pods: PodsByName::new(model), assumptions: Assumptions::new(model), shortlist: OnceCell::new() }
    }

    /// The verdict and its reasons. A workload's is that of all its replicas, and undecided if they differ.
    pub fn ask(&self, question: &Question) -> Result<Answer, ReachError> {
        let answers = self.each_pair(question, |pair| self.answer(pair), |answer| answer.verdict);
        let (mut answer, differing) = answers.map_err(|error| self.with_suggestion(error))?;
        if let Some(other) = differing {
            let note = format!("the replicas differ: {}, but {}", answer.headline(), other.headline());
            answer.notes.push(note);
            answer.verdict = Verdict::Undecided;
        }
        (answer.from, answer.to) = (question.from.to_string(), question.to.to_string());
        Ok(answer)
    }

    /// The verdict that [`Oracle::ask`] gives, at a small part of the cost. An error has no suggestion.
    pub(crate) fn verdict(&self, question: &Question) -> Result<Verdict, ReachError> {
        let shortlist = self.shortlist.get_or_init(|| Shortlist::new(self.model));
        let of_pair = |pair: &Pair<'_>| {
            let [ingress, egress] =
                self.walks(pair, |own, direction, peer| shortlist.plan(own.endpoint, direction, peer));
            Verdict::of(&ingress).min(Verdict::of(&egress))
        };
        let (verdict, differing) = self.each_pair(question, of_pair, |&verdict| verdict)?;
        Ok(if differing.is_some() { Verdict::Undecided } else { verdict })
    }

    /// Checks that a question can be asked about `target`. An error has no suggestion.
    pub(crate) fn find(&self, target: &Target) -> Result<(), ReachError> {
        self.pods.parties(target).map(drop)
    }

    /// Adds the nearest known name to the error about an unknown one. That compares it with every workload's.
    pub(crate) fn with_suggestion(&self, error: ReachError) -> ReachError {
        match error {
            ReachError::Unknown { name, .. } => ReachError::Unknown { nearest: self.pods.nearest(&name), name },
            other => other,
        }
    }

    /// Evaluates the pairs in the likeliest family that has any. Gives the first result, and one with another verdict.
    fn each_pair<T>(
        &self,
        question: &Question,
        evaluate: impl Fn(&Pair<'_>) -> T,
        verdict: impl Fn(&T) -> Verdict,
    ) -> Result<(T, Option<T>), ReachError> {
        let (sources, destinations) = (self.pods.parties(&question.from)?, self.pods.parties(&question.to)?);
        for family in self.families(question) {
            let pairs = sources.iter().flat_map(|from| destinations.iter().map(move |to| (from, to)));
            let mut results = pairs.filter_map(|(from, to)| {
                let (source, destination) = (&from.end(self.model, family)?, &to.end(self.model, family)?);
                let (traffic, source_port) = (&question.port, question.source_port);
                Some(evaluate(&Pair {
                    from,
                    to,
                    packets: Packets { source, destination, family, traffic, source_port },
                }))
            });
            if let Some(first) = results.next() {
                let differing = results.find(|other| verdict(other) != verdict(&first));
                return Ok((first, differing));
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

    /// What happens on ingress and on egress. `plan` is given an end, its direction and its peer.
    fn walks(&self, pair: &Pair<'_>, plan: impl Fn(&End, Direction, &End) -> Plan) -> [Walk; 2] {
        let Pair { from, to, packets } = pair;
        Direction::BOTH.map(|direction| {
            let (own, peer) = direction.own_and_peer(packets.source, packets.destination);
            let (own_party, peer_party) = direction.own_and_peer(from, to);
            // A node's packets skip its pods' ingress, and those between the two skip the node's host endpoint.
            let on_own_node = own_party.is_node_of(peer_party)
                || (direction == Direction::Ingress && peer_party.is_node_of(own_party));
            if from.is_same_pod(to) {
                Walk::exempt(Cause::OwnAddress, packets.traffic)
            } else if on_own_node && own.endpoint.is_some() {
                Walk::exempt(Cause::OwnNode, packets.traffic)
            } else {
                self.model.walk(&plan(own, direction, peer), packets)
            }
        })
    }

    fn answer(&self, pair: &Pair<'_>) -> Answer {
        let walks = self.walks(pair, |own, direction, _| self.model.plan(own.endpoint, direction));
        let [ingress, egress] = walks.map(|walk| Side::new(self.model, &walk));
        Answer {
            verdict: egress.verdict.min(ingress.verdict),
            from: pair.from.name.clone(),
            to: pair.to.name.clone(),
            port: pair.packets.traffic.to_string(),
            ip_version: pair.packets.family.version(),
            egress,
            ingress,
            notes: self.assumptions.notes(&pair.packets),
        }
    }
}
