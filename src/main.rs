//! The `townsfolk` command.

fn main() -> std::process::ExitCode {
    townsfolk::main(townsfolk::scenario::Kinds::default())
}
