//! The `fenchel` command.

mod cli;

use std::process::ExitCode;

/// Trees are walked by recursion, and the deepest that the limits allow needs more than a main thread has.
const STACK_BYTES: usize = 64 << 20;

fn main() -> ExitCode {
    match std::thread::Builder::new().stack_size(STACK_BYTES).spawn(cli::run) {
        Ok(thread) => thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
        Err(_) => cli::run(),
    }
}
