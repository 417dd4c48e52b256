//! The secrets of one run.

use calicogen_core::secret::Secrets;

use crate::job::Job;

pub(crate) struct Mask {
    /// What the caller marked as sensitive. It may stand anywhere in an object, also in a name or a path.
    pub(crate) sensitive: Secrets,
    /// The data of the input's Secrets. A server's message may repeat it.
    data: Secrets,
}

impl Mask {
    pub(crate) fn new(job: &Job<'_>) -> Self {
        let data = Secrets::of_objects(job.documents.iter().map(|document| &document.value));
        Self { sensitive: Secrets::new(job.secrets), data }
    }

    pub(crate) fn message(&self, message: &str) -> String {
        self.sensitive.hide(&self.data.hide(message))
    }
}
