//! CNI networks for Nomad hosts.
