//! TLS from a certificate and a key in PEM files. Used by `serve --tls-cert`.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use rustls::{
    ServerConfig, SupportedProtocolVersion,
    pki_types::{CertificateDer, PrivateKeyDer, pem::PemObject},
};

use crate::engine::Fatal;

#[derive(Clone)]
pub struct TlsFiles {
    /// The chain, leaf first. It must be valid for 127.0.0.1.
    pub certificate: PathBuf,
    pub key: PathBuf,
}

impl TlsFiles {
    pub(super) fn config(
        &self,
        versions: &[&'static SupportedProtocolVersion],
    ) -> Result<ServerConfig, Fatal> {
        let chain: Vec<_> = CertificateDer::pem_slice_iter(&read(&self.certificate)?)
            .collect::<Result<_, _>>()
            .ok()
            .filter(|chain: &Vec<_>| !chain.is_empty())
            .ok_or_else(|| {
                Fatal(format!(
                    "{} holds no PEM certificate",
                    self.certificate.display()
                ))
            })?;
        let key = PrivateKeyDer::from_pem_slice(&read(&self.key)?).map_err(|_| {
            Fatal(format!(
                "{} holds no unencrypted PEM private key",
                self.key.display()
            ))
        })?;
        ServerConfig::builder_with_provider(Arc::new(rustls::crypto::aws_lc_rs::default_provider()))
            .with_protocol_versions(versions)
            .and_then(|builder| builder.with_no_client_auth().with_single_cert(chain, key))
            .map_err(|error| {
                let (certificate, key) = (self.certificate.display(), self.key.display());
                Fatal(format!(
                    "cannot serve TLS with {certificate} and {key}: {error}"
                ))
            })
    }
}

fn read(path: &Path) -> Result<Vec<u8>, Fatal> {
    let bytes = std::fs::read(path)
        .map_err(|error| Fatal(format!("cannot read {}: {error}", path.display())))?;
    Ok(bytes
        .strip_prefix("\u{feff}".as_bytes())
        .unwrap_or(&bytes)
        .to_vec())
}
