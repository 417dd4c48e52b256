//! The systems that packages are built for.

use std::env::consts;
use std::fmt;

/// Each processor that there are releases for, as Kubernetes names it and as Rust does.
const PROCESSORS: [(&str, &str); 2] = [("amd64", "x86_64"), ("arm64", "aarch64")];

/// It prints as the folder that holds its binary inside a module or collection, such as `linux-amd64`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Platform {
    system: &'static str,
    /// As Rust, zig and RubyGems name it.
    pub(super) processor: &'static str,
}

impl Platform {
    pub(super) const HOST: Self = Self { system: consts::OS, processor: consts::ARCH };

    pub(super) fn linux(processor: &str) -> Result<Self, &'static str> {
        let known = PROCESSORS.into_iter().find(|(name, _)| *name == processor);
        known.map(|(_, processor)| Self { system: "linux", processor }).ok_or("there are amd64 and arm64")
    }

    /// The `--target` for cargo, or none for this machine's own platform.
    pub(super) fn cross_target(self) -> Option<String> {
        (self != Self::HOST).then(|| format!("{}-unknown-linux-gnu", self.processor))
    }

    pub(super) fn has_glibc(self) -> bool {
        self != Self::HOST || cfg!(all(target_os = "linux", target_env = "gnu"))
    }
}

impl fmt::Display for Platform {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let known = PROCESSORS.into_iter().find(|(_, processor)| *processor == self.processor);
        let processor = known.map_or(self.processor, |(name, _)| name);
        write!(out, "{}-{processor}", self.system.replace("macos", "darwin"))
    }
}
