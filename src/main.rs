//! The `fenchel` command.

mod cli;

fn main() -> std::process::ExitCode {
    fenchel::on_large_stack(cli::run)
}
