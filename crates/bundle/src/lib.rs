//! Locks, builds and compares CRD bundles.
