//! Whether one rule leaves no packet for another, judged by their selectors and not by any pod.

use super::requirements::Requirements;
use crate::objects::{Action, Rule, Selection, Side};
use crate::sets::Addresses;

/// Whether a rule decides every packet.
pub(super) fn is_catch_all(rule: &Rule) -> bool {
    shadows(rule, &Rule::new(rule.action, 0))
}

/// Whether a packet that `rule` matches is sure to meet no later rule.
pub(super) fn decides(rule: &Rule) -> bool {
    rule.action != Action::Log && rule.doubt().is_none()
}

/// A rule that matches no packet, or that could not be read, has a finding of its own.
pub(super) fn can_be_shadowed(rule: &Rule) -> bool {
    !rule.traffic.is_empty() && !rule.is_unreadable
}

/// Whether `earlier` is sure to decide every packet that `later` matches.
pub(super) fn shadows(earlier: &Rule, later: &Rule) -> bool {
    earlier.traffic.covers(&later.traffic)
        && decides(earlier)
        && earlier.families.covers(later.families)
        && covers(&earlier.source, &later.source)
        && covers(&earlier.destination, &later.destination)
        && can_be_shadowed(later)
}

fn covers(wide: &Side, narrow: &Side) -> bool {
    let has_nets = |nets: &Addresses| narrow.nets.as_ref().is_some_and(|narrow| nets.covers(narrow));
    let has_selection = |selection: &Selection| {
        narrow.selection.as_ref().is_some_and(|narrow| Requirements::of(narrow).imply(&Requirements::of(selection)))
    };
    // A port name means something else under another selector.
    (wide.ports.is_none()
        || (wide.ports == narrow.ports && (wide.selection.is_none() || wide.selection == narrow.selection)))
        && (wide.service.is_none() || wide.service == narrow.service)
        && (wide.not_selection.is_none() || wide.not_selection == narrow.not_selection)
        && wide.nets.as_deref().is_none_or(has_nets)
        && wide.selection.as_ref().is_none_or(has_selection)
}
