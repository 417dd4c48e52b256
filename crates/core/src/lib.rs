//! Reads, renders and checks Calico resources.
