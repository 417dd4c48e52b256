//! Compares checked objects with a cluster and applies them.
