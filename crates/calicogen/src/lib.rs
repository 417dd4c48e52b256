//! Renders and checks Calico manifests: the library behind every door.
