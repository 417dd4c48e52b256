//! The table of operations.

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::value::{RawValue, to_raw_value};

use super::fields;
use super::request::{Failure, Request};
use crate::ops::common::{Context, Run};

/// The `result` of an answer, if the operation gave one.
pub(super) type Answered = Result<Option<Box<RawValue>>, Failure>;

pub(super) struct Operation {
    pub(super) name: &'static str,
    /// The names of its request's fields.
    pub(super) fields: fn() -> Vec<&'static str>,
    pub(super) run: fn(&Request<'_>, &mut Context) -> Answered,
}

/// Each name is that of an operation, and of its module in [`crate::ops`].
macro_rules! table {
    ($($(#[$condition:meta])? $name:ident,)*) => {
        &[$($(#[$condition])? Operation {
            name: stringify!($name),
            fields: fields::of::<crate::ops::$name::Request>,
            run: |request, context| answer(crate::ops::$name::run, request, context),
        }),*]
    };
}

pub(super) const OPERATIONS: &[Operation] = table! {
    #[cfg(feature = "cluster")] apply,
    bgp_map,
    #[cfg(feature = "cluster")] calicoctl,
    can_reach,
    #[cfg(all(feature = "bundle", feature = "cluster"))] crds_apply,
    #[cfg(feature = "bundle")] crds_build,
    #[cfg(feature = "bundle")] crds_diff,
    #[cfg(feature = "bundle")] crds_lock,
    #[cfg(feature = "cluster")] diff,
    #[cfg(feature = "cluster")] doctor,
    explain,
    files,
    images,
    import,
    #[cfg(feature = "cluster")] import_live,
    #[cfg(feature = "cluster")] install,
    map,
    merge,
    #[cfg(feature = "cluster")] mirror,
    nomad_check,
    nomad_down,
    nomad_host,
    nomad_import,
    nomad_plan,
    #[cfg(feature = "download")] nomad_plugins,
    nomad_render,
    nomad_up,
    policy_diff,
    policy_exposure,
    policy_suggest,
    policy_tables,
    render,
    #[cfg(feature = "cluster")] rollback,
    schema,
    section,
    #[cfg(feature = "cluster")] status,
    to_json,
    to_yaml,
    validate,
    version,
};

/// The names of the operations that this build has.
pub fn operations() -> impl Iterator<Item = &'static str> {
    OPERATIONS.iter().map(|operation| operation.name)
}

fn answer<R: DeserializeOwned, A: Serialize>(run: Run<R, A>, request: &Request<'_>, context: &mut Context) -> Answered {
    let answer = context.execute(run, fields::read(&request.fields)?);
    Ok(answer.as_ref().map(to_raw_value).transpose()?)
}
