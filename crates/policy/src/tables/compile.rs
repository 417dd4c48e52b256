//! Builds each distinct table once, from chains that are each built once.

use std::net::IpAddr;
use std::sync::Arc;

use calicogen_core::net::Family;
use rustc_hash::FxHashMap;

use super::entries::entries;
use super::sets::Sets;
use super::shorten::{is_shadowed, shorten};
use super::types::{Chain, Entry, Filter, Id, PodTables, Table, Tables, TierChains};
use crate::model::{Model, Order, Plan, TierEnd};
use crate::objects::{Action, Direction, Name, PolicyKey, PolicyKind};
use crate::sets::Addresses;

impl Tables {
    /// Compiles the tables of every pod.
    ///
    /// With `nat_loopback`, a pod whose ingress is restricted also accepts that address: the one that a data plane
    /// gives a pod's connection to itself through a Service. Calico has no such rule.
    pub fn compile(model: &Model<'_>, nat_loopback: Option<IpAddr>) -> Self {
        let mut compiler = Compiler {
            model,
            loopback: nat_loopback.map(loopback_chain),
            sets: Sets::new(model),
            whole_chains: FxHashMap::default(),
            links: FxHashMap::default(),
            tables: Self::default(),
        };
        let mut by_policies = FxHashMap::default();
        let mut pods = Vec::new();
        for (selectable, pod) in model.pods() {
            let [ingress, egress] = *by_policies.entry(model.policy_list(selectable).0).or_insert_with(|| {
                Direction::BOTH.map(|direction| compiler.table(&model.plan(Some(selectable), direction)))
            });
            pods.push((pod.name.clone(), PodTables { addresses: pod.addresses.clone(), ingress, egress }));
        }
        let mut tables = compiler.tables;
        // Of a pod and a template with one name, the pod counts.
        tables.pods = pods.into_iter().rev().collect();
        let used = tables.chains.values().flat_map(|chain| &chain.entries).flat_map(Entry::sets);
        tables.sets = used.map(|id| (id, compiler.sets.by_id[&id].clone())).collect();
        tables
    }
}

type NamedChain = (Id, Arc<Chain>);

/// A policy after a given run of policies. Tables that start alike share these, and with them the work.
#[derive(Clone)]
struct Link {
    number: usize,
    /// What is left of the policy there.
    chain: Option<NamedChain>,
}

/// The entries that have decided packets before the present point of a table.
#[derive(Default)]
struct Earlier(Vec<(Arc<Chain>, usize)>);

impl Earlier {
    fn nearest_first(&self) -> impl Iterator<Item = &Entry> {
        self.0.iter().rev().flat_map(|(chain, count)| chain.entries[..*count].iter().rev())
    }

    /// A passed packet skips the rest of its tier, so from the first Pass on, entries hide nothing in later tiers.
    /// Gives whether there was a Pass.
    fn leave_tier(&mut self) -> bool {
        let first_pass = self.0.iter().enumerate().find_map(|(index, (chain, count))| {
            Some((index, chain.entries[..*count].iter().position(|entry| entry.action == Action::Pass)?))
        });
        if let Some((index, position)) = first_pass {
            self.0.truncate(index + 1);
            self.0[index].1 = position;
        }
        first_pass.is_some()
    }
}

struct Compiler<'m> {
    model: &'m Model<'m>,
    loopback: Option<NamedChain>,
    sets: Sets<'m>,
    whole_chains: FxHashMap<(usize, Direction), Arc<Chain>>,
    links: FxHashMap<(Option<usize>, usize, Direction), Link>,
    tables: Tables,
}

impl Compiler<'_> {
    fn table(&mut self, plan: &Plan) -> Option<Id> {
        let mut tiers = self.tiers(plan);
        let denies = |id: &Id| self.tables.chains[id].entries.iter().any(|entry| entry.action == Action::Deny);
        if let Some((id, chain)) = self.loopback.clone().filter(|_| plan.direction == Direction::Ingress)
            && tiers.iter().any(|tier| tier.drops_rest || tier.chains.iter().any(denies))
        {
            self.tables.chains.insert(id, chain);
            tiers.insert(0, TierChains { name: Order::BUILT_IN_NAME.into(), chains: vec![id], drops_rest: false });
        }
        let table = Some(Table { direction: plan.direction, tiers }).filter(|table| !table.tiers.is_empty())?;
        let id = table_id(&table);
        self.tables.tables.entry(id).or_insert_with(|| Arc::new(table));
        Some(id)
    }

    fn tiers(&mut self, plan: &Plan) -> Vec<TierChains> {
        let mut tiers = Vec::new();
        let mut earlier = Earlier::default();
        let mut previous = None;
        for in_tier in &plan.tiers {
            let mut chains = Vec::new();
            for &policy in in_tier.policies.iter() {
                let link = self.link(previous, policy, plan.direction, &earlier);
                previous = Some(link.number);
                if let Some((id, chain)) = link.chain {
                    chains.push(id);
                    earlier.0.push((chain.clone(), chain.entries.len()));
                }
            }
            let has_rest = !is_shadowed(&Entry::any(Action::Deny), earlier.nearest_first(), &self.sets);
            let drops_rest = has_rest && in_tier.end != TierEnd::Pass;
            if drops_rest || !chains.is_empty() {
                tiers.push(TierChains { name: self.model.order.tiers[in_tier.tier].0.clone(), chains, drops_rest });
            }
            let has_pass = earlier.leave_tier();
            if !has_pass && (drops_rest || !has_rest) {
                break;
            }
        }
        tiers
    }

    fn link(&mut self, previous: Option<usize>, policy: usize, direction: Direction, earlier: &Earlier) -> Link {
        if let Some(link) = self.links.get(&(previous, policy, direction)) {
            return link.clone();
        }
        let whole = self.whole_chain(policy, direction);
        let is_hidden = |entry| is_shadowed(entry, earlier.nearest_first(), &self.sets);
        let hidden: Vec<usize> = (0..whole.entries.len()).filter(|&index| is_hidden(&whole.entries[index])).collect();
        let chain = (hidden.len() < whole.entries.len()).then(|| {
            // Pods for which earlier policies hide the same entries share this variant of the chain.
            let id = Id::of(format!("{} {direction} without {hidden:?}", whole.policy));
            (id, self.tables.chains.entry(id).or_insert_with(|| without(&whole, &hidden)).clone())
        });
        let link = Link { number: self.links.len(), chain };
        self.links.insert((previous, policy, direction), link.clone());
        link
    }

    fn whole_chain(&mut self, number: usize, direction: Direction) -> Arc<Chain> {
        let policy = self.model.order.policy(number);
        let build = || {
            let all = policy.rules(direction).iter().flat_map(|rule| entries(rule, &mut self.sets)).collect();
            Arc::new(Chain { policy: policy.key.clone(), direction, entries: shorten(all, &self.sets) })
        };
        self.whole_chains.entry((number, direction)).or_insert_with(build).clone()
    }
}

fn without(whole: &Arc<Chain>, hidden: &[usize]) -> Arc<Chain> {
    if hidden.is_empty() {
        return whole.clone();
    }
    let kept = whole.entries.iter().enumerate().filter(|(index, _)| hidden.binary_search(index).is_err());
    let entries = kept.map(|(_, entry)| entry.clone()).collect();
    Arc::new(Chain { policy: whole.policy.clone(), direction: whole.direction, entries })
}

fn table_id(table: &Table) -> Id {
    let mut purpose = table.direction.key().as_bytes().to_vec();
    for tier in &table.tiers {
        purpose.extend(format!("\n{:?} {} {}\n", tier.name, tier.drops_rest, tier.chains.len()).bytes());
        purpose.extend(tier.chains.iter().flat_map(|id| id.0.to_be_bytes()));
    }
    Id::of(purpose)
}

fn loopback_chain(address: IpAddr) -> NamedChain {
    let policy = PolicyKey { name: Name::global("nat-loopback"), kind: PolicyKind::BuiltIn, staged: false };
    let source = Filter { nets: Some(Addresses::between(address, address)), ..Filter::default() };
    let entry = Entry { families: Family::of(address).into(), source, rules: vec![0], ..Entry::any(Action::Allow) };
    (Id::of(policy.to_string()), Arc::new(Chain { policy, direction: Direction::Ingress, entries: vec![entry] }))
}
