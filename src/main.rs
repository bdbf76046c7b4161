fn main() -> std::process::ExitCode {
    agent_tck::main()
}
