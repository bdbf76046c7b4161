//! Comparing the reports of real runs.

use crate::support::{Kit, Server};

#[test]
fn diff_tells_a_regression_from_a_fix() {
    let [good, bad] = [&[][..], &["--fault", "list-oldest-first"]].map(Server::reference);
    let into = |folder| ["--report-dir", folder, "CORE-LIST-003"];
    let run = Kit::new().against(&good).args(into("good")).run();
    run.exits(0);
    run.then().against(&bad).args(into("bad")).run().exits(1);
    let diff = |old, new| run.then().args(["diff", old, new]).run();
    diff("good", "bad/compatibility.json")
        .exits(1)
        .says("Newly failing (1)\n  MUST   CORE-LIST-003 on grpc, http_json, jsonrpc");
    diff("bad", "good").exits(0).says("Fixed (1)");
    diff("good", "absent").exits(2).says("cannot read absent");
    diff("good", "bad/junitreport.xml")
        .exits(2)
        .says("junitreport.xml is not a compatibility.json");
}
