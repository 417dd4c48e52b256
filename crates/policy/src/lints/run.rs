//! Runs every lint.

use calicogen_core::{Project, Report};

use super::context::Context;
use super::{dns_cut_off, log_only, scope, service_ports, system_pods_cut_off, unreachable};
use crate::model::Order;
use crate::objects::State;

pub(crate) fn check(project: &Project, state: &State, report: &mut Report) {
    let order = Order::new(state);
    let context = Context::new(project, state, &order);
    scope::check(&context, report);
    unreachable::check(&context, report);
    log_only::check(&context, report);
    service_ports::check(&context, report);
    dns_cut_off::check(&context, report);
    system_pods_cut_off::check(&context, report);
}
