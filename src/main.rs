//! The `townsfolk` command.

#[global_allocator]
static ALLOCATOR: townsfolk::runtime::Allocator = townsfolk::runtime::Allocator;

fn main() -> std::process::ExitCode {
    townsfolk::main(townsfolk::scenario::Kinds::default())
}
