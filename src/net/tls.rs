//! Sets up TLS for `dial`: the system's authorities, the user's own, and client certificates.

use std::{
    path::{Path, PathBuf},
    sync::{
        Arc, OnceLock,
        atomic::{AtomicBool, Ordering},
    },
};

use rustls::{
    CertificateError, ClientConfig, DigitallySignedStruct, Error, RootCertStore, SignatureScheme,
    client::{
        ResolvesClientCert,
        danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier},
        verify_server_name,
    },
    crypto::{self, CryptoProvider},
    pki_types::{CertificateDer, PrivateKeyDer, ServerName, UnixTime, pem::PemObject},
    server::ParsedCertificate,
    sign::CertifiedKey,
};
use rustls_platform_verifier::Verifier;

use super::{Credentials, NetError};
use crate::engine::Fatal;

/// Far more than the bundle of all public authorities.
const LARGEST_PEM_FILE: u64 = 8 * 1024 * 1024;

pub type ClientCert = Arc<CertifiedKey>;

/// Verifies servers. The system's authorities are slow to load, so that waits for the first use.
#[derive(Debug)]
pub struct Authorities {
    provider: Arc<CryptoProvider>,
    own: Vec<CertificateDer<'static>>,
    verifier: OnceLock<Result<Verifier, Error>>,
}

impl Authorities {
    pub fn load(files: &[PathBuf]) -> Result<Arc<Self>, Fatal> {
        let mut own = Vec::new();
        for file in files {
            for certificate in certificates("--ca-cert", file)? {
                RootCertStore::empty()
                    .add(certificate.clone())
                    .map_err(|error| bad_file("--ca-cert", file, error))?;
                own.push(certificate);
            }
        }
        Ok(Arc::new(Self {
            provider: Arc::new(crypto::aws_lc_rs::default_provider()),
            own,
            verifier: OnceLock::new(),
        }))
    }

    pub fn config(
        self: &Arc<Self>,
        resolver: Arc<CertResolver>,
        protocols: &[&str],
    ) -> Result<ClientConfig, NetError> {
        let mut config = ClientConfig::builder_with_provider(Arc::clone(&self.provider))
            .with_safe_default_protocol_versions()
            .map_err(|error| NetError::local(format!("cannot set up TLS: {error}")))?
            .dangerous()
            .with_custom_certificate_verifier(self.clone())
            .with_client_cert_resolver(resolver);
        config.alpn_protocols = protocols
            .iter()
            .map(|name| name.as_bytes().into())
            .collect();
        Ok(config)
    }
}

impl ServerCertVerifier for Authorities {
    fn verify_server_cert(
        &self,
        leaf: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        let load = || Verifier::new_with_extra_roots(self.own.clone(), Arc::clone(&self.provider));
        let verifier = self
            .verifier
            .get_or_init(load)
            .as_ref()
            .map_err(Error::clone)?;
        match verifier.verify_server_cert(leaf, intermediates, name, ocsp, now) {
            // `openssl req -x509` marks a self-signed certificate as an authority, which webpki
            // refuses in a server after it has checked the dates. The user named this very one.
            Err(Error::InvalidCertificate(CertificateError::Other(cause)))
                if format!("{cause:?}").contains("CaUsedAsEndEntity")
                    && self.own.contains(leaf) =>
            {
                verify_server_name(&ParsedCertificate::try_from(leaf)?, name)?;
                Ok(ServerCertVerified::assertion())
            }
            verdict => verdict,
        }
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        let algorithms = &self.provider.signature_verification_algorithms;
        crypto::verify_tls12_signature(message, certificate, signed, algorithms)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        let algorithms = &self.provider.signature_verification_algorithms;
        crypto::verify_tls13_signature(message, certificate, signed, algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.provider
            .signature_verification_algorithms
            .supported_schemes()
    }
}

/// Shows a client certificate on request, and remembers that one was asked for: under TLS 1.3 a
/// refusal often looks like any other broken connection.
#[derive(Debug)]
pub struct CertResolver {
    certificate: Option<ClientCert>,
    asked: AtomicBool,
    admitted: AtomicBool,
}

impl CertResolver {
    pub fn new(certificate: Option<ClientCert>) -> Arc<Self> {
        Arc::new(Self {
            certificate,
            asked: AtomicBool::new(false),
            admitted: AtomicBool::new(false),
        })
    }

    /// The server answered a request, so it is content with what was shown.
    pub fn note_admission(&self) {
        self.admitted.store(true, Ordering::Relaxed);
    }

    /// The server asked for a certificate, and has answered nothing since.
    pub fn seems_refused(&self) -> bool {
        self.asked.load(Ordering::Relaxed) && !self.admitted.load(Ordering::Relaxed)
    }

    pub fn has_certificate(&self) -> bool {
        self.certificate.is_some()
    }
}

impl ResolvesClientCert for CertResolver {
    fn resolve(&self, _: &[&[u8]], _: &[SignatureScheme]) -> Option<ClientCert> {
        self.asked.store(true, Ordering::Relaxed);
        self.certificate.clone()
    }

    fn has_certs(&self) -> bool {
        self.has_certificate()
    }
}

/// `flags` is how this identity's flags begin.
pub fn client_cert(given: &Credentials, flags: &str) -> Result<Option<ClientCert>, Fatal> {
    let (cert_flag, key_flag) = (format!("{flags}client-cert"), format!("{flags}client-key"));
    let Some(cert_file) = &given.client_cert else {
        return match given.client_key {
            Some(_) => Err(Fatal::new(format!("{key_flag} needs {cert_flag}"))),
            None => Ok(None),
        };
    };
    let chain = certificates(&cert_flag, cert_file)?;
    let (flag, key_file) = match &given.client_key {
        Some(file) => (&key_flag, file),
        None => (&cert_flag, cert_file),
    };
    let pem = read_pem(flag, key_file)?;
    let key = PrivateKeyDer::from_pem_slice(pem.as_bytes()).map_err(|_| {
        let cause = if pem.contains("ENCRYPTED") {
            "the key is encrypted; decrypt it with `openssl pkey`".to_owned()
        } else {
            format!("it holds no PEM private key; name the key's file with {key_flag}")
        };
        bad_file(flag, key_file, cause)
    })?;
    match CertifiedKey::from_der(chain, key, &crypto::aws_lc_rs::default_provider()) {
        Ok(certified) => Ok(Some(Arc::new(certified))),
        Err(Error::InconsistentKeys(_)) => {
            let cause = format!("the key is not that of {}", cert_file.display());
            Err(bad_file(flag, key_file, cause))
        }
        Err(error) => Err(bad_file(flag, key_file, error)),
    }
}

fn certificates(flag: &str, file: &Path) -> Result<Vec<CertificateDer<'static>>, Fatal> {
    let pem = read_pem(flag, file)?;
    match CertificateDer::pem_slice_iter(pem.as_bytes()).collect::<Result<Vec<_>, _>>() {
        Ok(found) if !found.is_empty() => Ok(found),
        // The parser's own error may quote a line of a private key.
        _ => Err(bad_file(
            flag,
            file,
            "it holds no readable PEM certificate (-----BEGIN CERTIFICATE-----); \
             convert DER or PKCS #12 with openssl",
        )),
    }
}

/// The file's lines, without what editors and shells add: a byte order mark, UTF-16, indentation.
fn read_pem(flag: &str, file: &Path) -> Result<String, Fatal> {
    use std::io::Read;
    let mut bytes = Vec::new();
    std::fs::File::open(file)
        .and_then(|opened| opened.take(LARGEST_PEM_FILE + 1).read_to_end(&mut bytes))
        .map_err(|error| bad_file(flag, file, error))?;
    if bytes.len() as u64 > LARGEST_PEM_FILE {
        return Err(bad_file(flag, file, "it is larger than 8 MiB"));
    }
    // PEM is ASCII, so whatever else is there can only be a mark or padding.
    bytes.retain(|byte| byte.is_ascii() && *byte != 0);
    let text = String::from_utf8_lossy(&bytes);
    let lines = text.split(['\r', '\n']).map(str::trim);
    Ok(lines.flat_map(|line| [line, "\n"]).collect())
}

fn bad_file(flag: &str, file: &Path, cause: impl std::fmt::Display) -> Fatal {
    Fatal::new(format!("cannot use {flag} {}: {cause}", file.display()))
}
