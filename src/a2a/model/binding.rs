//! The three standard ways to carry the operations (§9 to §11). Each interface speaks one.

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Binding {
    Grpc,
    JsonRpc,
    HttpJson,
}

impl Binding {
    pub const ALL: [Self; 3] = [Self::Grpc, Self::JsonRpc, Self::HttpJson];

    /// The spelling in trial names, flags and reports.
    pub fn name(self) -> &'static str {
        match self {
            Self::Grpc => "grpc",
            Self::JsonRpc => "jsonrpc",
            Self::HttpJson => "http_json",
        }
    }

    /// The spelling in a card's `protocolBinding`.
    pub fn card_name(self) -> &'static str {
        match self {
            Self::Grpc => "GRPC",
            Self::JsonRpc => "JSONRPC",
            Self::HttpJson => "HTTP+JSON",
        }
    }

    /// Reads any usual spelling: ours, the card's, or the `rest` of ACTS.
    pub fn from_name(name: &str) -> Option<Self> {
        let letters = name.trim().replace(['-', '_', '+'], "");
        match letters.to_ascii_lowercase().as_str() {
            "grpc" => Some(Self::Grpc),
            "jsonrpc" => Some(Self::JsonRpc),
            "httpjson" | "rest" => Some(Self::HttpJson),
            _ => None,
        }
    }

    /// An error code as this binding's users know it.
    pub fn show_code(self, code: i64) -> String {
        #[rustfmt::skip]
        const GRPC: [&str; 17] = [
            "OK", "CANCELLED", "UNKNOWN", "INVALID_ARGUMENT", "DEADLINE_EXCEEDED", "NOT_FOUND",
            "ALREADY_EXISTS", "PERMISSION_DENIED", "RESOURCE_EXHAUSTED", "FAILED_PRECONDITION", "ABORTED",
            "OUT_OF_RANGE", "UNIMPLEMENTED", "INTERNAL", "UNAVAILABLE", "DATA_LOSS", "UNAUTHENTICATED",
        ];
        let name = usize::try_from(code).ok().and_then(|index| GRPC.get(index));
        match (self, name) {
            (Self::Grpc, Some(name)) => (*name).to_owned(),
            (Self::HttpJson, _) => format!("HTTP {code}"),
            _ => code.to_string(),
        }
    }
}
