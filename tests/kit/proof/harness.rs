//! Runs the kit against the reference agent, once for each fault or variant.

use std::{
    collections::BTreeSet,
    env, fs,
    sync::{LazyLock, Mutex},
    thread,
};

use serde::Deserialize;
use serde_json::Value;
use tempfile::TempDir;

use crate::support::{Kit, Run, Server};

/// Runs spend most of their time waiting, so several share a core.
const RUNS_PER_CORE: usize = 4;

/// A fault or a variant, as `serve --list --json` gives it.
#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub struct Switch {
    pub name: String,
    /// Empty for a variant.
    pub requirement: String,
    pub transports: Vec<String>,
    pub departs_from: Vec<String>,
    pub turns_on: Vec<String>,
    pub kit_flags: Vec<String>,
}

#[derive(Deserialize)]
pub struct Catalog {
    pub faults: Vec<Switch>,
    pub variants: Vec<Switch>,
}

pub fn catalog() -> &'static Catalog {
    static CATALOG: LazyLock<Catalog> = LazyLock::new(|| {
        let run = Kit::new().args(["serve", "--list", "--json"]).run();
        serde_json::from_str(&run.exits(0).stdout).unwrap()
    });
    &CATALOG
}

/// The requirements of the ledgers that give no reason for having no test.
pub fn tested_requirements() -> BTreeSet<String> {
    let ledgers = [
        include_str!("../../../scenarios/requirements/a2a.yaml"),
        include_str!("../../../scenarios/requirements/a2a-0.3.yaml"),
    ];
    let ledgers = ledgers.map(|text| serde_saphyr::from_str::<Value>(text).unwrap());
    let entries = ledgers
        .iter()
        .flat_map(|it| it["requirements"].as_array().unwrap());
    let tested = entries.filter(|entry| entry.get("reason").is_none());
    tested
        .map(|entry| entry["id"].as_str().unwrap().to_owned())
        .collect()
}

pub struct Verdict {
    pub code: Option<i32>,
    pub output: String,
    pub report: Option<Value>,
    pub run: Run,
    /// The agent and its certificate stay, for replays.
    _agent: (Server, Option<Certificate>),
}

impl Switch {
    /// One agent with all of these variants.
    pub fn group(names: &[&str]) -> Self {
        let mut group = Self {
            name: format!("[{}]", names.join(",")),
            ..Self::default()
        };
        for name in names {
            let mut all = catalog().variants.iter();
            let variant = all
                .find(|variant| variant.name == *name)
                .expect(name)
                .clone();
            group.departs_from.extend(variant.departs_from);
            group.turns_on.extend(variant.turns_on);
            group.kit_flags.extend(variant.kit_flags);
        }
        group
    }

    /// Starts an agent with this switch, and runs the kit against it with these further arguments.
    pub fn run(&self, args: &[&str]) -> Verdict {
        let mut serve = Vec::new();
        let mut kit = Kit::new().args(args).args(&self.kit_flags);
        for variant in &self.turns_on {
            serve.extend(["--variant", variant]);
        }
        if !self.requirement.is_empty() {
            serve.extend(["--fault", &self.name]);
            // A sixth of the timeout is how long the kit waits for what a fault never sends.
            kit = kit.args(["--timeout", "12"]);
        }
        let tls = self
            .turns_on
            .iter()
            .any(|name| name == "tls")
            .then(Certificate::new);
        if let Some(tls) = &tls {
            serve.extend(["--tls-cert", &tls.certificate, "--tls-key", &tls.key]);
            kit = kit.args(["--ca-cert", &tls.certificate]);
        }
        let agent = Server::reference(&serve);
        let run = kit.against(&agent).run();
        let report = fs::read(run.path("reports/compatibility.json")).ok();
        Verdict {
            code: run.code,
            output: run.output(),
            report: report.map(|bytes| serde_json::from_slice(&bytes).unwrap()),
            run,
            _agent: (agent, tls),
        }
    }
}

/// The paths of a new self-signed certificate for 127.0.0.1, and of its key.
pub struct Certificate {
    pub certificate: String,
    pub key: String,
    _dir: TempDir,
}

impl Certificate {
    pub fn new() -> Self {
        let made = rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()]).unwrap();
        let dir = TempDir::new().unwrap();
        let write = |name: &str, pem: String| {
            let path = dir.path().join(name);
            fs::write(&path, pem).unwrap();
            path.to_str().unwrap().to_owned()
        };
        Self {
            certificate: write("certificate.pem", made.cert.pem()),
            key: write("key.pem", made.signing_key.serialize_pem()),
            _dir: dir,
        }
    }
}

pub fn is_narrowed() -> bool {
    env::var_os("PROOF_ONLY").is_some()
}

/// The results for the switches that `PROOF_ONLY` admits, in their order.
pub fn in_parallel<T: Send>(switches: &[Switch], work: impl Fn(&Switch) -> T + Sync) -> Vec<T> {
    // Tests run side by side, and two pools at once would starve each other's trials.
    static POOL: Mutex<()> = Mutex::new(());
    let _turn = POOL.lock();

    let only = env::var("PROOF_ONLY").unwrap_or_default();
    let admitted = |switch: &&Switch| {
        let mut words = only.split(',');
        words.any(|word| switch.name.contains(word) || switch.requirement.contains(word))
    };
    let queue = Mutex::new(switches.iter().filter(admitted).enumerate());
    let next = || queue.lock().unwrap().next();
    let results = Mutex::new(Vec::new());
    thread::scope(|scope| {
        let cores = thread::available_parallelism().map_or(1, usize::from);
        for _ in 0..cores * RUNS_PER_CORE {
            scope.spawn(|| {
                while let Some((place, switch)) = next() {
                    let result = work(switch);
                    results.lock().unwrap().push((place, result));
                }
            });
        }
    });
    let mut results = results.into_inner().unwrap();
    results.sort_by_key(|(place, _)| *place);
    results.into_iter().map(|(_, result)| result).collect()
}
