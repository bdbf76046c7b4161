//! The entry point of the `agent-tck` program, which only calls `cli::main`.

/// musl's own allocator has one lock for all threads, and often asks the kernel for memory.
#[cfg(target_env = "musl")]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    agent_tck::main()
}
