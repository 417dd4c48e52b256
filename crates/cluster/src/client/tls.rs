//! TLS as kubectl sets it up. kube-rs refuses X.509 v1 client certificates, which the API server takes.

use std::sync::Arc;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use kube::Config;
use kube::config::AuthInfo;
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{WebPkiServerVerifier, verify_server_name};
use rustls::crypto::CryptoProvider;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::sign::{CertifiedKey, SingleCertAndKey};
use rustls::{CertificateError, ClientConfig, DigitallySignedStruct, InconsistentKeys, RootCertStore, SignatureScheme};
use secrecy::ExposeSecret;

/// The curve's object identifier, 1.3.132.0.35, as DER writes it.
const P521: &[u8] = b"\x06\x05\x2b\x81\x04\x00\x23";
const KEY_KINDS: &str = "RSA of 2048 to 4096 bits, ECDSA on P-256 or P-384, and Ed25519";

/// The certificates of a certificate authority's PEM text.
pub(super) fn roots(pem: &[u8]) -> Result<Vec<Vec<u8>>, String> {
    let roots: Vec<Vec<u8>> = CertificateDer::pem_slice_iter(pem).flatten().map(|root| root.to_vec()).collect();
    if roots.is_empty() { Err("the certificate authority holds no PEM certificate".to_owned()) } else { Ok(roots) }
}

/// A kubeconfig gives PEM text in base64 under `KEY-data`, or names its file under `KEY`.
pub(super) fn pem(key: &str, data: Option<&str>, file: Option<&str>) -> Result<Option<Vec<u8>>, String> {
    match (data, file) {
        (Some(data), _) => {
            let unbroken: String = data.split_whitespace().collect();
            BASE64_STANDARD.decode(unbroken).map(Some).map_err(|_| format!("`{key}-data` is not base64"))
        }
        (None, Some(file)) => std::fs::read(file).map(Some).map_err(|cause| format!("cannot read {file}: {cause}")),
        (None, None) => Ok(None),
    }
}

/// Whom `config` trusts, and the certificate that it presents.
pub(super) fn client_config(config: &Config) -> Result<ClientConfig, String> {
    #[allow(deprecated, reason = "downloads use ring too, and one provider is enough to ship")]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let builder = ClientConfig::builder_with_provider(provider.clone())
        .with_safe_default_protocol_versions()
        .map_err(|error| error.to_string())?
        .dangerous()
        .with_custom_certificate_verifier(Arc::new(Verifier::new(config, &provider)?));
    Ok(match identity(&config.auth_info, &provider)? {
        Some(identity) => builder.with_client_cert_resolver(Arc::new(SingleCertAndKey::from(identity))),
        None => builder.with_no_client_auth(),
    })
}

/// Adds what the library leaves unsaid when a handshake fails over the kind of a key.
pub(super) fn explain(cause: String) -> String {
    if ["HandshakeFailure", "UnsupportedSignatureAlgorithm"].iter().any(|name| cause.contains(name)) {
        return format!(
            "{cause}; if the server's certificate or its authority has a P-521 key, calicogen's TLS library cannot \
             verify it, though kubectl can"
        );
    }
    cause
}

fn identity(user: &AuthInfo, provider: &CryptoProvider) -> Result<Option<CertifiedKey>, String> {
    let chain = pem("client-certificate", user.client_certificate_data.as_deref(), user.client_certificate.as_deref())?;
    // Like kubectl, passes over a key that has no certificate.
    let Some(chain) = chain else { return Ok(None) };
    let chain: Vec<_> = CertificateDer::pem_slice_iter(&chain).flatten().collect();
    if chain.is_empty() {
        return Err("the client certificate is not a PEM certificate".to_owned());
    }
    let key_data = user.client_key_data.as_ref().map(ExposeSecret::expose_secret);
    let key = pem("client-key", key_data, user.client_key.as_deref())?.ok_or("the client certificate has no key")?;
    let key = PrivateKeyDer::from_pem_slice(&key).map_err(|_| "the client key is not an unencrypted PEM key")?;
    let problem = if key.secret_der().windows(P521.len()).any(|bytes| bytes == P521) {
        "is on the curve P-521, which kubectl supports and calicogen's TLS library does not"
    } else {
        "is damaged, or of a kind that calicogen's TLS library does not support"
    };
    let key = provider.key_provider.load_private_key(key);
    let key = key.map_err(|_| format!("the client key {problem}. It takes {KEY_KINDS}"))?;
    let identity = CertifiedKey::new(chain, key);
    // Any other error means that the library cannot parse the certificate. That is the server's job.
    match identity.keys_match() {
        Err(rustls::Error::InconsistentKeys(InconsistentKeys::KeyMismatch)) => {
            Err("the client key does not belong to the client certificate".to_owned())
        }
        _ => Ok(Some(identity)),
    }
}

#[derive(Debug)]
struct Verifier {
    /// `None` under `insecure-skip-tls-verify`.
    standard: Option<Arc<dyn ServerCertVerifier>>,
    /// The kubeconfig's own roots.
    roots: Vec<CertificateDer<'static>>,
}

impl Verifier {
    fn new(config: &Config, provider: &Arc<CryptoProvider>) -> Result<Self, String> {
        // A pod's certificate authority may be replaced while it runs.
        let reread = config.root_cert_file.as_ref().and_then(|file| roots(&std::fs::read(file).ok()?).ok());
        let roots: Vec<CertificateDer> =
            reread.or_else(|| config.root_cert.clone()).into_iter().flatten().map(Into::into).collect();
        let standard: Option<Arc<dyn ServerCertVerifier>> = if config.accept_invalid_certs {
            None
        } else if roots.is_empty() {
            let system = rustls_platform_verifier::Verifier::new(provider.clone());
            Some(Arc::new(
                system.map_err(|error| format!("cannot load the system's certificate authorities: {error}"))?,
            ))
        } else {
            let mut store = RootCertStore::empty();
            store.add_parsable_certificates(roots.iter().cloned());
            let own = WebPkiServerVerifier::builder_with_provider(store.into(), provider.clone()).build();
            Some(own.map_err(|_| "the certificate authority holds no usable certificate")?)
        };
        Ok(Self { standard, roots })
    }
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        certificate: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        ocsp_response: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, rustls::Error> {
        let Some(standard) = &self.standard else { return Ok(ServerCertVerified::assertion()) };
        match standard.verify_server_cert(certificate, intermediates, name, ocsp_response, now) {
            // Go lets a server present the very certificate that the kubeconfig trusts. Its dates have passed the
            // library's check by the time that this error comes up.
            Err(rustls::Error::InvalidCertificate(CertificateError::Other(other)))
                if other.0.downcast_ref() == Some(&webpki::Error::CaUsedAsEndEntity)
                    && self.roots.iter().any(|root| root == certificate) =>
            {
                verify_server_name(&ParsedCertificate::try_from(certificate)?, name)?;
                Ok(ServerCertVerified::assertion())
            }
            verdict => verdict,
        }
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        let Some(standard) = &self.standard else { return Ok(HandshakeSignatureValid::assertion()) };
        standard.verify_tls12_signature(message, certificate, signature)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        let Some(standard) = &self.standard else { return Ok(HandshakeSignatureValid::assertion()) };
        standard.verify_tls13_signature(message, certificate, signature)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        match &self.standard {
            Some(standard) => standard.supported_verify_schemes(),
            None => vec![
                SignatureScheme::ECDSA_NISTP256_SHA256,
                SignatureScheme::ECDSA_NISTP384_SHA384,
                SignatureScheme::ECDSA_NISTP521_SHA512,
                SignatureScheme::ED25519,
                SignatureScheme::RSA_PSS_SHA256,
                SignatureScheme::RSA_PKCS1_SHA256,
            ],
        }
    }
}
