//! Where the policies and pods of a question come from.

use std::path::PathBuf;

use calicogen::ops::common::{Connection, PolicySource};
use clap::{Args, ValueHint};

use crate::input::OverrideArgs;

#[derive(Debug, Args)]
pub(super) struct SourceArgs {
    /// Inventories and manifests in YAML or JSON: files, folders, or `-` for standard input
    #[arg(value_name = "INPUT", value_hint = ValueHint::AnyPath)]
    paths: Vec<PathBuf>,

    /// Count staged policies as enforced, each in place of any enforced policy of the same name
    #[arg(long)]
    staged: bool,

    /// Read pods and policies from this cluster too; the inputs replace its objects of the same name
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath, help_heading = "Cluster")]
    kubeconfig: Option<PathBuf>,

    /// The kubeconfig's context. Without --kubeconfig, it is looked up in $KUBECONFIG or ~/.kube/config
    #[arg(long, value_name = "NAME", help_heading = "Cluster")]
    context: Option<String>,

    #[command(flatten)]
    pub(super) overrides: OverrideArgs,
}

impl SourceArgs {
    pub(super) fn source(&self) -> PolicySource {
        let connection =
            Connection { kubeconfig: self.kubeconfig.clone(), context: self.context.clone(), timeout: None };
        PolicySource { checks: self.overrides.checks(&self.paths), connection, staged: self.staged }
    }
}
