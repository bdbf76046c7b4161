//! `cargo test -- FLAGS` is the same program as `agent-tck FLAGS`.

fn main() -> std::process::ExitCode {
    agent_tck::main()
}
