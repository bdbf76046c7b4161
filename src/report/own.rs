//! Tells a report that this kit wrote, in any release, from a file of the user's that has its name.
//! `ReportDir` asks before it removes or replaces anything.

use std::{
    fs::File,
    io::{self, Read, Seek, SeekFrom},
    path::Path,
};

use aws_lc_rs::digest::{SHA256, digest};
use base64::prelude::{BASE64_STANDARD, Engine};

/// How much of each end of a file is read.
const END: u64 = 64 * 1024;

/// How each kind of text begins, and what else it has near its beginning, without white space.
const TEXTS: [(&str, &[&str]); 8] = [
    ("#EXPLORE-", &[".acts.yaml,writtenbyagent-tckexplore."]),
    (
        r#"{"summary":{"timestamp":"#,
        &[
            r#""must_coverage":"#,
            r#""specification":"#,
            r#""exit_code":"#,
        ],
    ),
    (
        r#"{"format_version":"#,
        &[r#""metadata":{"suite":"agent-tck","#],
    ),
    (
        r#"{"format_version":"#,
        &[r#","kit_version":"#, r#","expected_head":"#],
    ),
    ("<?xml", &[r#"?><testsuitesname="agent-tck""#]),
    (
        "<!DOCTYPEhtml>",
        &[
            PAGE_POLICY,
            r#"<navaria-label="Reports"><ahref="compatibility.html""#,
        ],
    ),
    (
        "<!DOCTYPEhtml>",
        &[PAGE_POLICY, ":AAEPlevel", "conformancereport</title>"],
    ),
    (
        "<svg",
        &[r#"</title><clipPathid="round">"#, r##"fill="#444c56"/>"##],
    ),
];
const PAGE_POLICY: &str = "img-srcdata:;base-uri'none';form-action'none'";

/// Ends each descriptor set that the kit writes. It is field 1000, which readers pass over.
pub const DESCRIPTOR_MARK: &[u8] = b"\xc2\x3e\x14written by agent-tck";
/// The SHA-256 of the descriptor set of the first release, which has no mark.
const FIRST_DESCRIPTORS: &str = "CPBqd9QE7H/hEgPLoFfMNFTfYCvowtKfw7oN2jqOBxc=";

pub fn is_ours(path: &Path) -> io::Result<bool> {
    let (mut file, mut head, mut tail) = (File::open(path)?, Vec::new(), Vec::new());
    file.by_ref().take(END).read_to_end(&mut head)?;
    file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(END)))?;
    file.take(END).read_to_end(&mut tail)?;
    if tail.ends_with(DESCRIPTOR_MARK)
        || head.starts_with(super::AGENT_OUTPUT_MARK.as_bytes())
        || BASE64_STANDARD.encode(digest(&SHA256, &head)) == FIRST_DESCRIPTORS
    {
        return Ok(true);
    }
    let [head, tail] = [&head, &tail].map(|bytes| String::from_utf8_lossy(bytes));
    let head = head.trim_start_matches('\u{feff}');
    // A chain that the user has gone on with is theirs.
    let ends = [head.lines().next(), tail.trim_end().lines().next_back()];
    let is_action = |line: Option<&str>| {
        line.is_some_and(|it| {
            it.starts_with("{\"action_id\":") && it.contains("\"agent-tck.format\"")
        })
    };
    // Git and formatters change line ends and indentation.
    let bare: String = head.split_whitespace().collect();
    let fits = |(opening, marks): &(&str, &[&str])| {
        bare.starts_with(opening) && marks.iter().all(|mark| bare.contains(mark))
    };
    // A user's own page may quote a summary, so the heading must be the kit's.
    let is_summary = ["##❌", "##✅", "##⚠"]
        .iter()
        .any(|it| bare.starts_with(it))
        && ends[0].is_some_and(|heading| heading.contains(" conformance of "))
        && bare.contains("|passed/tested|")
        && bare.contains("|compatible|coverage|");
    Ok(is_summary || ends.into_iter().all(is_action) || TEXTS.iter().any(fits))
}
