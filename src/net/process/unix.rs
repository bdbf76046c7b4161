//! Finds and signals a command's processes on Unix, for `process::Tree`.
//!
//! The command leads a process group. Signals are sent by a second, idle shell, the guard, which
//! reads orders from the kit. If the kit dies, the guard's input ends, and it ends the groups.

use std::{
    fs,
    io::{self, Write},
    os::unix::process::CommandExt,
    process::{Child, Command, Stdio},
    sync::Mutex,
};

use crate::engine::lock;

/// Each order is a signal and the groups to send it to. Signal 0 only says which groups there are.
const GUARD: &str = r#"
send() { for group in $groups; do kill "-$1" "-$group"; done; }
while read -r signal named; do groups=$named; send "$signal"; done
send TERM; sleep 1; send KILL
"#;

/// A command line, as the system's shell reads it.
pub fn shell(line: &str) -> Command {
    let mut command = Command::new("/bin/sh");
    command.args(["-c", line]);
    command
}

pub struct Members {
    /// The command's process group, and those that its descendants were seen to lead.
    groups: Mutex<Vec<u32>>,
    guard: Child,
}

pub fn start(command: &mut Command) -> io::Result<(Child, Members)> {
    let guard = shell(GUARD)
        .process_group(0)
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()?;
    let groups = Mutex::default();
    let members = Members { groups, guard };
    let child = command.process_group(0).spawn()?;
    lock(&members.groups).push(child.id());
    members.send("0");
    Ok((child, members))
}

impl Members {
    /// Also brings the groups up to date, so that no signal goes to a number that is free again.
    pub fn any_runs(&self) -> bool {
        let mut groups = lock(&self.groups);
        let Some(all) = processes() else {
            return true;
        };
        let before = groups.clone();
        groups.retain(|group| all.iter().any(|it| it.group == *group));
        let mut next = 0;
        while let Some(&group) = groups.get(next) {
            for member in all.iter().filter(|it| it.group == group) {
                let leads = |it: &&Process| it.parent == member.id && it.group == it.id;
                for child in all.iter().filter(leads) {
                    if !groups.contains(&child.group) {
                        groups.push(child.group);
                    }
                }
            }
            next += 1;
        }
        let (changed, any) = (*groups != before, !groups.is_empty());
        drop(groups);
        if changed {
            self.send("0");
        }
        any
    }

    pub fn ask_to_end(&self) {
        self.send("TERM");
    }

    pub fn kill(&self) {
        self.send("KILL");
    }

    fn send(&self, signal: &str) {
        let groups: Vec<String> = lock(&self.groups).iter().map(u32::to_string).collect();
        if let Some(mut orders) = self.guard.stdin.as_ref() {
            let _ = orders.write_all(format!("{signal} {}\n", groups.join(" ")).as_bytes());
        }
    }
}

impl Drop for Members {
    fn drop(&mut self) {
        let _ = self.guard.kill();
        let _ = self.guard.wait();
    }
}

struct Process {
    id: u32,
    parent: u32,
    group: u32,
}

/// Every process but the zombies, which a container without an init keeps for ever.
fn processes() -> Option<Vec<Process>> {
    let lines: Vec<String> = if cfg!(target_os = "linux") {
        let line = |entry: fs::DirEntry| {
            let id: u32 = entry.file_name().to_str()?.parse().ok()?;
            let stat = fs::read(entry.path().join("stat")).ok()?;
            // The program's name comes first, in brackets, and can hold anything.
            let rest = stat.rsplit(|byte| *byte == b')').next()?;
            Some(format!("{id}{}", String::from_utf8_lossy(rest)))
        };
        let entries = fs::read_dir("/proc").ok()?;
        entries.flatten().filter_map(line).collect()
    } else {
        let columns = ["pid=", "state=", "ppid=", "pgid="].map(|name| ["-o", name]);
        let mut ps = Command::new("ps");
        let listing = ps.arg("-A").args(columns.as_flattened()).output().ok()?;
        let listing = String::from_utf8_lossy(&listing.stdout);
        listing.lines().map(str::to_owned).collect()
    };
    let process = |line: &String| {
        let mut words = line.split_whitespace();
        let id = words.next()?.parse().ok()?;
        words.next().filter(|state| !state.starts_with('Z'))?;
        let (parent, group) = (words.next()?.parse().ok()?, words.next()?.parse().ok()?);
        Some(Process { id, parent, group })
    };
    let all: Vec<Process> = lines.iter().filter_map(process).collect();
    (!all.is_empty()).then_some(all)
}
