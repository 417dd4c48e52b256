//! Admission webhooks that do not answer.
//!
//! The operator registers Calico's webhook before that has a pod, and the pod needs a working network. So a write that
//! meets such a webhook is not refused: an earlier stage of the same run may be what brings it up.

use calicogen_core::wording::quoted;

use crate::client::Api;
use crate::error::{Error, Result};

/// The name of the webhook, if the API server failed a request because it could not call one.
/// The server gives that the same reason, `InternalError`, as any other failure of its own, so only the message tells.
pub(crate) fn unavailable(error: &Error) -> Option<&str> {
    let Error::Refused { status: 500, message, .. } = error else { return None };
    message.split_once("failed calling webhook \"")?.1.split('"').next()
}

/// Repeats a write for as long as a webhook is down, up to the time limit.
pub(crate) async fn when_available<T: Default>(api: &Api, write: impl AsyncFn() -> Result<T>) -> Result<T> {
    let mut written = Ok(T::default());
    let pending = async || {
        written = write().await;
        let awaited =
            |error| Some(format!("the admission webhook {} to answer ({error})", quoted(unavailable(error)?)));
        Ok(written.as_ref().err().and_then(awaited))
    };
    api.wait(pending).await?;
    written
}
