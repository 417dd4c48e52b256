//! ImageSets and registries.

use super::rule::{DEGRADED, LINT, Rule, rules};
use super::upstream;

/// An inventory with an ImageSet of these images for 3.33, whose first one has this digest.
macro_rules! pinned {
    ($name:literal, $first:literal @ $digest:literal $(, $image:literal)*) => {
        concat!(
            "imageset:\n  name: ", $name, "\n  images:\n    - {image: ", $first, ", digest: &digest '", $digest, "'}\n",
            $("    - {image: ", $image, ", digest: *digest}\n"),*
        )
    };
    ($name:literal, $first:literal $(, $image:literal)*) => {
        pinned!($name, $first @ "sha256:0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef" $(, $image)*)
    };
}

const COMPLETE: &str = pinned!("calico-v3.33.0", "calico/calico", "calico/node", "calico/third-party-cni-plugins");

rules!(
    pub const WRONG_VERSION: Rule = Rule {
        code: "imageset-wrong-version",
        summary: "There are ImageSets for Calico, but none is named after the version being installed.",
        explanation: "Once any ImageSet's name begins with `calico`, the operator needs one named exactly \
                      `calico-vMAJOR.MINOR.PATCH` after its own Calico version, and turns Degraded without it. So an \
                      upgrade needs its new set first. Sets for other versions may stay.",
        fires: pinned!("calico-3.33.0", "calico/calico", "calico/node", "calico/third-party-cni-plugins"),
        passes: COMPLETE,
        check: &[upstream::IMAGE_SET],
        ..DEGRADED
    };

    pub const UNKNOWN_IMAGE: Rule = Rule {
        code: "imageset-unknown-image",
        summary: "An ImageSet lists an image that the operator does not know.",
        explanation: "Write each `image` as Calico publishes it, such as `calico/node`: without a registry or tag, and \
                      without the Installation's `imagePath` and `imagePrefix`. One unknown name turns the operator \
                      Degraded. In 3.33 `calico/calico` replaced `typha`, `cni`, `apiserver` and most others. \
                      `calicogen images --all` lists the release's images.",
        fires: pinned!(
            "calico-v3.33.0",
            "calico/calico",
            "calico/node",
            "calico/third-party-cni-plugins",
            "calico/typha"
        ),
        passes: COMPLETE,
        check: &[upstream::IMAGE_SET],
        ..DEGRADED
    };

    pub const INVALID_DIGEST: Rule = Rule {
        code: "imageset-invalid-digest",
        summary: "A digest in an ImageSet does not begin with `sha256:`.",
        explanation: "The operator takes neither tags nor other kinds of digest, and turns Degraded.",
        fires: pinned!("calico-v3.33.0", "calico/calico" @ "v3.33.0", "calico/node", "calico/third-party-cni-plugins"),
        passes: COMPLETE,
        check: &[upstream::IMAGE_SET],
        ..DEGRADED
    };

    pub const MISSING_IMAGE: Rule = Rule {
        code: "imageset-missing-image",
        summary: "An ImageSet lacks an image that the operator asks for.",
        explanation: "An ImageSet must pin every image of the Installation and of each APIServer, Goldmane and \
                      Whisker, or the operator turns Degraded. Before 3.33 that includes `key-cert-provisioner` and \
                      the CSI and FlexVolume images, even where they never run. `calicogen images` prints the list. An \
                      image that only some Installations need is a warning when the input has no Installation.",
        fires: pinned!("calico-v3.33.0", "calico/node", "calico/third-party-cni-plugins"),
        passes: COMPLETE,
        check: &[upstream::IMAGE_REFERENCES],
        ..DEGRADED
    };

    pub const IGNORED: Rule = Rule {
        code: "imageset-ignored",
        summary: "An ImageSet's name does not begin with `calico`, or with `enterprise` for Calico Enterprise.",
        explanation: "The operator ignores such an ImageSet, and pulls the images by tag instead of by digest. Name it \
                      after the Calico version, such as `calico-v3.33.0`.",
        fires: pinned!("v3.33.0", "calico/calico", "calico/node", "calico/third-party-cni-plugins"),
        passes: COMPLETE,
        ..LINT
    };

    pub const DIGEST_UNUSABLE: Rule = Rule {
        code: "imageset-unusable-digest",
        summary: "A digest in an ImageSet is malformed after `sha256:`, or an image is listed twice.",
        explanation: "After `sha256:` a digest has 64 lower-case hexadecimal digits. The operator checks only the \
                      prefix, so with anything else the pods stay in InvalidImageName. If an image is listed twice \
                      with different digests, the operator uses the first entry, so remove one.",
        fires: pinned!("calico-v3.33.0", "calico/calico" @ "sha256:0123abcd", "calico/node", "calico/third-party-cni-plugins"),
        passes: COMPLETE,
        ..LINT
    };

    pub const INVALID_IMAGE_REFERENCE: Rule = Rule {
        code: "invalid-image-reference",
        summary: "`registry`, `imagePath` or `imagePrefix` leads to references that no runtime can pull.",
        explanation: "The operator builds `REGISTRY/PATH/PREFIXname:TAG` without looking at the parts. With a scheme \
                      such as `https://`, a capital letter outside the host, or before 3.32 a slash at either end of \
                      `imagePath`, every pod stays in InvalidImageName. `calicogen images` prints the references.",
        fires: "installation:\n  registry: https://registry.example.com/\n",
        passes: "installation:\n  registry: registry.example.com:5000/\n",
        ..LINT
    };
);
