//! Parses public keys (JWK, JWK Set, PEM) and signs and verifies JWS, for A2A cards and AAEP
//! manifests.

use std::path::PathBuf;

use aws_lc_rs::{
    error::Unspecified,
    rand::SystemRandom,
    signature::{
        self as aws, EcdsaKeyPair, KeyPair, ParsedPublicKey, RsaParameters, RsaPublicKeyComponents,
        VerificationAlgorithm,
    },
};
use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD};
use rustls::{
    pki_types::{CertificateDer, SubjectPublicKeyInfoDer, pem::PemObject},
    server::ParsedCertificate,
};
use serde_json::Value;

use crate::engine::{Fatal, files};

/// Far more than any set of public keys.
const MAX_KEY_FILE_BYTES: u64 = 1024 * 1024;

/// The keys in the files that the user gave with this flag.
pub fn load_keys(flag: &str, paths: &[PathBuf]) -> Result<Vec<Key>, Fatal> {
    let mut keys = Vec::new();
    for path in paths {
        let text = files::read_text(path, MAX_KEY_FILE_BYTES).map_err(|error| error.to_string());
        let parsed = text.and_then(|text| parse_keys(&text));
        keys.extend(parsed.map_err(|why| Fatal(format!("{flag} {}: {why}", path.display())))?);
    }
    Ok(keys)
}

/// An asymmetric algorithm of RFC 7518, 8037, 8812 or 9864.
#[derive(Clone, Copy)]
pub enum Algorithm {
    Rsa(&'static RsaParameters),
    Curve(&'static dyn VerificationAlgorithm),
    /// Ed25519 or Ed448, as the key says.
    EdDsa,
}

impl Algorithm {
    pub fn from_name(alg: &str) -> Option<Self> {
        Some(match alg {
            "ES256" => Self::Curve(&aws::ECDSA_P256_SHA256_FIXED),
            "ES256K" => Self::Curve(&aws::ECDSA_P256K1_SHA256_FIXED),
            "ES384" => Self::Curve(&aws::ECDSA_P384_SHA384_FIXED),
            "ES512" => Self::Curve(&aws::ECDSA_P521_SHA512_FIXED),
            "EdDSA" => Self::EdDsa,
            "Ed25519" => Self::Curve(&aws::ED25519),
            "RS256" => Self::Rsa(&aws::RSA_PKCS1_2048_8192_SHA256),
            "RS384" => Self::Rsa(&aws::RSA_PKCS1_2048_8192_SHA384),
            "RS512" => Self::Rsa(&aws::RSA_PKCS1_2048_8192_SHA512),
            "PS256" => Self::Rsa(&aws::RSA_PSS_2048_8192_SHA256),
            "PS384" => Self::Rsa(&aws::RSA_PSS_2048_8192_SHA384),
            "PS512" => Self::Rsa(&aws::RSA_PSS_2048_8192_SHA512),
            _ => return None,
        })
    }

    /// Why a signature that none of these keys verifies may be valid all the same.
    pub fn limitation(self, keys: &[Key], signature: &[u8]) -> Option<&'static str> {
        const ED448_BYTES: usize = 114;
        match self {
            Self::EdDsa if signature.len() == ED448_BYTES => {
                Some("it is by Ed448, which the kit cannot verify")
            }
            Self::Rsa(_) if keys.iter().any(|key| key.is_unusable_rsa(self)) => Some(
                "the kit verifies RSA with keys of 2048 to 8192 bits that are not tied to one scheme",
            ),
            _ => None,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Key {
    /// The `kid` of a JWK. A PEM key has none.
    pub id: Option<String>,
    material: Material,
}

#[derive(Clone, Debug)]
enum Material {
    Rsa(RsaPublicKeyComponents<Vec<u8>>),
    /// A SubjectPublicKeyInfo, a point on a curve, or a raw Edwards key.
    Encoded(Vec<u8>),
}

impl Key {
    /// Whether this is the kind of key that the algorithm takes.
    pub fn suits(&self, algorithm: Algorithm) -> bool {
        self.parsed(algorithm).is_some()
    }

    pub fn verifies(&self, algorithm: Algorithm, input: &[u8], signature: &[u8]) -> bool {
        self.parsed(algorithm)
            .is_some_and(|key| key.verify_sig(input, signature).is_ok())
    }

    fn is_unusable_rsa(&self, algorithm: Algorithm) -> bool {
        /// The object identifiers of RSA keys begin so (RFC 8017, appendix C).
        const PKCS_1: &[u8] = b"\x2a\x86\x48\x86\xf7\x0d\x01\x01";
        /// What a SubjectPublicKeyInfo has beside the modulus, with a small exponent.
        const WRAPPING: usize = 36;
        let modulus = match &self.material {
            Material::Rsa(key) => key.n.len(),
            Material::Encoded(key) if memchr::memmem::find(key, PKCS_1).is_some() => {
                key.len().saturating_sub(WRAPPING)
            }
            Material::Encoded(_) => return false,
        };
        !((256..=1026).contains(&modulus) && self.suits(algorithm))
    }

    fn parsed(&self, algorithm: Algorithm) -> Option<ParsedPublicKey> {
        match (&self.material, algorithm) {
            (_, Algorithm::EdDsa) => self.parsed(Algorithm::Curve(&aws::ED25519)),
            (Material::Rsa(key), Algorithm::Rsa(scheme)) => key.to_parsed_public_key(scheme).ok(),
            (Material::Rsa(_), Algorithm::Curve(_)) => None,
            (Material::Encoded(key), Algorithm::Rsa(scheme)) => {
                ParsedPublicKey::new(scheme, key).ok()
            }
            (Material::Encoded(key), Algorithm::Curve(scheme)) => {
                ParsedPublicKey::new(scheme, key).ok()
            }
        }
    }

    fn from_jwk(jwk: &Value) -> Option<Self> {
        let part = |name| {
            let text = jwk.get(name)?.as_str()?;
            URL_SAFE_NO_PAD.decode(text.trim_end_matches('=')).ok()
        };
        // Some libraries write a sign byte before an RSA number.
        let number = |name| Some(part(name)?.into_iter().skip_while(|b| *b == 0).collect());
        let material = match jwk["kty"].as_str()? {
            "RSA" => Material::Rsa(RsaPublicKeyComponents {
                n: number("n")?,
                e: number("e")?,
            }),
            "EC" => {
                const UNCOMPRESSED: u8 = 4;
                Material::Encoded([vec![UNCOMPRESSED], part("x")?, part("y")?].concat())
            }
            "OKP" => Material::Encoded(part("x")?),
            _ => return None,
        };
        let id = jwk["kid"].as_str().map(str::to_owned);
        Some(Self { id, material })
    }
}

/// A new P-256 key that signs by ES256. What it gives is in base64url.
pub struct SigningKey(EcdsaKeyPair);

impl SigningKey {
    pub fn new() -> Result<Self, Fatal> {
        EcdsaKeyPair::generate(&aws::ECDSA_P256_SHA256_FIXED_SIGNING)
            .map(Self)
            .map_err(|error| Fatal(format!("cannot make a signing key: {error}")))
    }

    /// The `x` and `y` of its JWK.
    pub fn coordinates(&self) -> [String; 2] {
        // An uncompressed point: a tag, then two coordinates.
        let (x, y) = self.0.public_key().as_ref()[1..].split_at(32);
        [x, y].map(|number| URL_SAFE_NO_PAD.encode(number))
    }

    pub fn sign(&self, input: &str) -> Result<String, Unspecified> {
        let signature = self.0.sign(&SystemRandom::new(), input.as_bytes())?;
        Ok(URL_SAFE_NO_PAD.encode(signature))
    }
}

/// At least one key. The error never quotes the text, which may be a private key.
pub fn parse_keys(text: &str) -> Result<Vec<Key>, String> {
    let text = text.trim_start_matches('\u{feff}').trim();
    let keys: Vec<Key> = if text.starts_with(['{', '[']) {
        let json: Value =
            serde_json::from_str(text).map_err(|error| format!("bad JSON: {error}"))?;
        match json.get("keys").unwrap_or(&json) {
            Value::Array(set) => set.iter().filter_map(Key::from_jwk).collect(),
            one => Key::from_jwk(one).into_iter().collect(),
        }
    } else {
        from_pem(text)
    };
    if !keys.is_empty() {
        Ok(keys)
    } else if text.contains("PRIVATE KEY-----") {
        Err("this is a private key; give the public one (openssl pkey -pubout)".into())
    } else {
        Err("no RSA, EC or Ed25519 public key as JWK, JWK Set, PEM key or certificate".into())
    }
}

fn from_pem(text: &str) -> Vec<Key> {
    let unindented: Vec<&str> = text.lines().map(str::trim).collect();
    let pem = unindented.join("\n").into_bytes();
    let certified = CertificateDer::pem_slice_iter(&pem).filter_map(|certificate| {
        let certificate = certificate.ok()?;
        let parsed = ParsedCertificate::try_from(&certificate).ok()?;
        Some(parsed.subject_public_key_info())
    });
    SubjectPublicKeyInfoDer::pem_slice_iter(&pem)
        .flatten()
        .chain(certified)
        .map(|key| Key {
            id: None,
            material: Material::Encoded(key.to_vec()),
        })
        .collect()
}
