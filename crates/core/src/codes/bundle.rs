//! CRD bundles.

use super::rule::{INPUT_ERROR, Layer, Rule, Severity, rules};

/// The fix for a lock that no longer fits its spec.
pub const UPDATE_HELP: &str = "run `calicogen crds lock --update`, which prints what the update would break";

rules!(
    pub const UNKNOWN_TARGET: Rule = Rule {
        code: "unknown-target",
        summary: "A name is neither a source nor a target of the bundle spec.",
        explanation: "Each entry of a target must be a key of `sources` or of `targets` in the spec. `--target` takes \
                      the same names, and `all`; `--only` takes the name of a source. Correct the name, or add it to \
                      the spec.",
        ..INPUT_ERROR
    };

    pub const TARGET_CYCLE: Rule = Rule {
        code: "target-cycle",
        summary: "A target of a bundle spec includes itself, directly or through other targets.",
        explanation: "The message lists the targets in the cycle. Move the sources that these targets share into a \
                      target of their own, and list that in each.",
        ..INPUT_ERROR
    };

    pub const PATTERN_MATCHES_NOTHING: Rule = Rule {
        code: "pattern-matches-nothing",
        summary: "A pattern under `include` or `exclude` matches no CRD of its source.",
        explanation: "It is misspelt, or the source has dropped that CRD; either way the bundle would not hold what \
                      the spec says. A pattern covers a CRD's whole name, `PLURAL.GROUP`. `*` stands for any text and \
                      `?` for one character.",
        ..INPUT_ERROR
    };

    pub const NO_CRDS: Rule = Rule {
        code: "no-crds",
        summary: "A source, or a file given as CRDs, holds no CRD.",
        explanation: "Objects of other kinds are ignored, so this is most often the wrong file: check the path or URL. \
                      Many Helm charts render their CRDs only with a value such as `crds.enabled: true`. A source also \
                      has this error if `exclude` removes all its CRDs.",
        ..INPUT_ERROR
    };

    pub const INVALID_CRD: Rule = Rule {
        code: "invalid-crd",
        layer: Layer::Crd,
        summary: "A CustomResourceDefinition is malformed.",
        explanation: "A CRD is `apiextensions.k8s.io/v1`, is named `PLURAL.GROUP`, has a scope, gives each version a \
                      schema, and stores exactly one version. A group under `k8s.io` or `kubernetes.io` also needs the \
                      annotation `api-approved.kubernetes.io`. A file that was cut short often fails in one of these \
                      ways.",
        ..INPUT_ERROR
    };

    pub const CRD_CONFLICT: Rule = Rule {
        code: "crd-conflict",
        summary: "Two CRDs of a bundle have one name and different specs, or claim the same kind or short name.",
        explanation: "A cluster can hold only one CRD of each name. If a CRD's kind or short name is already taken in \
                      its API group, the API server stores the CRD but never serves it. Leave one of the two out with \
                      `exclude`. A spec may list two versions of a source, as long as you build no target that \
                      includes both.",
        ..INPUT_ERROR
    };

    pub const SOURCE_UNAVAILABLE: Rule = Rule {
        code: "source-unavailable",
        summary: "A source of a bundle could not be read, downloaded or rendered.",
        explanation: "The message gives the cause: a missing file, the server's answer, a download that was cut short, \
                      or what helm, kustomize or git said. Offline, it means that the cache lacks the source; \
                      `calicogen crds lock` fills the cache.",
        ..INPUT_ERROR
    };

    pub const WRONG_DIGEST: Rule = Rule {
        code: "wrong-digest",
        summary: "A source's content does not have the digest that the spec, the lock file or the chart repository \
                  gives.",
        explanation: "The publisher has replaced the file, it was changed in transit, or the digest belongs to another \
                      file. Find out which. To accept the new content, change `sha256` in the spec or run `calicogen \
                      crds lock --update`.",
        ..INPUT_ERROR
    };

    pub const DAMAGED_CACHE: Rule = Rule {
        code: "damaged-cache",
        summary: "A file in the download cache no longer has the digest that it is named after.",
        explanation: "Someone has edited the file, or the disk is failing, so the build stops. Run `calicogen crds \
                      lock` or `calicogen crds apply`, which download the file again. It is always safe to delete the \
                      cache.",
        ..INPUT_ERROR
    };

    pub const STALE_LOCK: Rule = Rule {
        code: "stale-lock",
        summary: "A bundle's lock file is missing, or the spec or a local source has changed since the lock was \
                  written.",
        explanation: "If there is no lock file, run `calicogen crds lock`. Otherwise run `calicogen crds lock \
                      --update`, which prints what the update would break. Then commit the lock file. No other command \
                      changes a lock, so that no upgrade reaches a cluster unreviewed. Changes to targets, labels, \
                      annotations, protection, mirrors and exceptions need no update.",
        ..INPUT_ERROR
    };

    pub const UNKNOWN_LOCK_FORMAT: Rule = Rule {
        code: "unknown-lock-format",
        summary: "A bundle's lock file has a format that this calicogen does not know.",
        explanation: "A newer calicogen wrote the file. This one neither reads nor replaces it, since that could lose \
                      the pinned versions and digests. Upgrade calicogen.",
        ..INPUT_ERROR
    };

    pub const OLD_CRDS_UNAVAILABLE: Rule = Rule {
        code: "old-crds-unavailable",
        severity: Severity::Warning,
        summary: "`crds lock --update` cannot get the previously locked CRDs to compare the new ones with.",
        explanation: "The old CRDs come from the cache or are downloaded again. That fails for a local file that was \
                      edited before this machine ever built it, and then only removed CRDs and versions are reported, \
                      not changed fields. If the old lock file cannot be read, nothing is compared. To see every \
                      change, run `calicogen crds diff` on the old file from version control and the new one.",
        ..INPUT_ERROR
    };

    pub const STALE_OUTPUT: Rule = Rule {
        code: "stale-output",
        summary: "`crds build --check` found output that a build would change.",
        explanation: "A file is missing, differs, or is left over from an earlier build. Run the same command without \
                      `--check`, and commit the result.",
        ..INPUT_ERROR
    };

    pub const CRD_UPGRADE_REFUSED: Rule = Rule {
        code: "crd-upgrade-refused",
        layer: Layer::Crd,
        summary: "A CRD changes its scope or kind, or drops a version that the cluster has stored objects in.",
        explanation: "The API server rejects that, so nothing is applied. To drop a version, first apply a CRD that \
                      stores the new one, write every object once, and take the old version out of the CRD's \
                      `status.storedVersions`.",
        ..INPUT_ERROR
    };

    pub const GUARD_DATA_LOSS: Rule = Rule {
        code: "guard-data-loss",
        summary: "Applying a CRD would remove a field or a served version, or change a field's type.",
        explanation: "A removed field vanishes from every stored object the next time it is read. Nothing is applied \
                      until you accept each such change under `exceptions` in the spec, or all of them with `--allow \
                      data-loss`. `calicogen validate --crds` tells whether your own objects use the fields.",
        ..INPUT_ERROR
    };

    pub const CRD_MANAGED_ELSEWHERE: Rule = Rule {
        code: "crd-managed-elsewhere",
        layer: Layer::Lint,
        severity: Severity::Warning,
        summary: "`crds apply` changes a CRD that Flux or Argo CD manages.",
        explanation: "That tool will put its own revision back. Where `crds apply` only bootstraps a cluster, use \
                      `--create-only`, which leaves every existing CRD alone.",
        ..INPUT_ERROR
    };

    pub const CRD_IN_HELM_RELEASE: Rule = Rule {
        code: "crd-in-helm-release",
        layer: Layer::Lint,
        severity: Severity::Warning,
        summary: "`crds apply` takes over a CRD that a Helm release still lists as its own.",
        explanation: "`helm upgrade` will keep the CRD, because the CRD on the cluster is now annotated to be kept. \
                      But `helm uninstall` reads only Helm's record of the release, and would delete the CRD and all \
                      its objects. Upgrade the release once without the CRD, which takes it out of that record.",
        ..INPUT_ERROR
    };

    pub const CRD_RULE_FAILED: Rule = Rule {
        code: "crd-rule-failed",
        layer: Layer::Crd,
        summary: "An object fails one of the CEL rules of a CRD given with `--crds`.",
        explanation: "The API server would refuse the object. The message comes from the CRD, and the finding shows \
                      the rule that the object must satisfy. Rules run as they do when an object is created, after \
                      defaults are filled in. Those that compare with the stored object (`oldSelf`) do not run.",
        ..INPUT_ERROR
    };

    pub const CRD_RULE_SKIPPED: Rule = Rule {
        code: "crd-rule-skipped",
        layer: Layer::Crd,
        severity: Severity::Warning,
        summary: "A CEL rule of a CRD given with `--crds` uses something that calicogen cannot run.",
        explanation: "The object was not checked against that rule, so the API server may still refuse it. `kubectl \
                      apply --dry-run=server` gives the full answer.",
        ..INPUT_ERROR
    };

    pub const VERSION_NOT_SERVED: Rule = Rule {
        code: "version-not-served",
        layer: Layer::Crd,
        summary: "An object is written in a version that its CRD, given with `--crds`, does not serve.",
        explanation: "The API server would answer that it has no such resource. Move the object to a served version.",
        ..INPUT_ERROR
    };

    pub const KIND_WITHOUT_CRD: Rule = Rule {
        code: "kind-without-crd",
        layer: Layer::Crd,
        severity: Severity::Warning,
        summary: "`--crds` has CRDs of an object's API group, but none for its kind.",
        explanation: "The kind is misspelt, or its CRD was removed or is not among those given. The object was not \
                      checked. Correct the `kind`, or add its CRD to `--crds`.",
        ..INPUT_ERROR
    };

    pub const DEPRECATED_VERSION: Rule = Rule {
        code: "deprecated-version",
        layer: Layer::Lint,
        severity: Severity::Warning,
        summary: "An object is written in a version that its CRD, given with `--crds`, marks as deprecated.",
        explanation: "The object works today, but a later upgrade of the CRD may stop serving this version. Move the \
                      object to a version that is not deprecated.",
        ..INPUT_ERROR
    };
);
