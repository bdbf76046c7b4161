//! The `serve` command itself.

use super::harness::{Certificate, catalog};
use crate::support::{Kit, Run, Server};

fn serve(args: &[&str]) -> Run {
    Kit::new().args(["serve"]).args(args).run()
}

#[test]
fn the_list_names_every_fault_and_variant() {
    let run = serve(&["--list"]);
    for switch in catalog().faults.iter().chain(&catalog().variants) {
        run.exits(0).says(&format!("  {} ", switch.name));
    }
}

#[test]
fn an_unknown_name_is_refused_with_the_nearest() {
    serve(&["--port", "0", "--fault", "list-oldest-frist"])
        .exits(2)
        .says("did you mean list-oldest-first?")
        .says("serve --list");
    serve(&["--port", "0", "--fault", "echo-only"])
        .exits(2)
        .says("use --variant echo-only");
}

#[test]
fn a_port_in_use_is_named() {
    let first = Server::reference(&[]);
    let port = first.url.rsplit(':').next().unwrap();
    serve(&["--port", port])
        .exits(2)
        .says(&format!("cannot listen on 127.0.0.1:{port}"));
}

#[test]
fn trouble_with_tls_files_names_the_file() {
    let (ours, other) = (Certificate::new(), Certificate::new());
    let with = |certificate: &str, key: &str| {
        serve(&["--port", "0", "--tls-cert", certificate, "--tls-key", key])
    };
    serve(&["--port", "0", "--variant", "tls"])
        .exits(2)
        .says("--tls-cert");
    with("missing.pem", &ours.key)
        .exits(2)
        .says("cannot read missing.pem");
    with(&ours.key, &ours.key)
        .exits(2)
        .says("key.pem holds no PEM certificate");
    with(&ours.certificate, &ours.certificate)
        .exits(2)
        .says("certificate.pem holds no unencrypted PEM private key");
    with(&ours.certificate, &other.key)
        .exits(2)
        .says("cannot serve TLS with");
}
