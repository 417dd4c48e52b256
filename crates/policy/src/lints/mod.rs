//! Lints that compare policies with each other. They reason about selectors, so they need no list of pods, and they
//! speak only where the fault holds for whatever pods there are.

mod context;
mod dns_cut_off;
mod essential_traffic;
mod log_only;
mod requirements;
mod rule_index;
mod scope;
mod service_ports;
mod shadowing;
mod subjects;
mod system_pods_cut_off;
mod unreachable;

use calicogen_core::{Project, Report};
pub(crate) use requirements::implies;

use crate::model::Order;
use crate::objects::State;

pub(crate) fn check(project: &Project, state: &State, report: &mut Report) {
    let order = Order::new(state);
    let context = context::Context::new(project, state, &order);
    scope::check(&context, report);
    unreachable::check(&context, report);
    log_only::check(&context, report);
    service_ports::check(&context, report);
    dns_cut_off::check(&context, report);
    system_pods_cut_off::check(&context, report);
}
