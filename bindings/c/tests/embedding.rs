//! The header, the C example, and the C# library with its example. What lacks its compiler is reported as skipped.

#![expect(unsafe_code, reason = "it calls the library as C does")]

#[path = "../../../tests/support/cc.rs"]
mod cc;
#[path = "../../../tests/support/run.rs"]
mod run;
#[path = "../../../tests/support/wolves.rs"]
mod wolves;

use std::ffi::{CStr, c_char};
use std::path::Path;
use std::process::Command;
use std::ptr::{null, null_mut};

use cc::{compile, libraries};
use libtest_mimic::{Arguments, Failed, Trial};
use run::run;
use townsfolk_c::*;

const HERE: &str = env!("CARGO_MANIFEST_DIR");

fn header() -> Result<(), Failed> {
    let builder = cbindgen::Builder::new().with_config(cbindgen::Config::from_root_or_default(HERE));
    let (mut generated, path) = (Vec::new(), Path::new(HERE).join("include/townsfolk.h"));
    builder.with_src(Path::new(HERE).join("src/lib.rs")).generate()?.write(&mut generated);
    if std::env::var_os("WRITE_HEADER").is_some() {
        std::fs::write(&path, &generated)?;
    }
    assert!(std::fs::read(path)? == generated, "run this test with WRITE_HEADER=1");
    Ok(())
}

fn text(string: *const c_char) -> String {
    assert!(!string.is_null());
    unsafe { CStr::from_ptr(string) }.to_str().unwrap().to_owned()
}

fn misuse() -> Result<(), Failed> {
    let failed = |has_failed: bool, why: &str| {
        assert!(has_failed && text(townsfolk_error()).contains(why), "{why}: {}", text(townsfolk_error()))
    };
    unsafe {
        failed(townsfolk_open(null()).is_null(), "NULL");
        failed(townsfolk_open(c"\xff".as_ptr()).is_null(), "not UTF-8");
        failed(townsfolk_open(cr#"{"thread": 1}"#.as_ptr()).is_null(), "unknown field `thread`");
        failed(townsfolk_open(cr#"{"scenario": "twon"}"#.as_ptr()).is_null(), "town");
        failed(!townsfolk_step(null_mut(), 1), "NULL");
        townsfolk_close(null_mut());
        let world = townsfolk_open(cr#"{"scenario": "lumberjack"}"#.as_ptr());
        for seconds in [f64::NAN, -1.0, f64::INFINITY] {
            failed(!townsfolk_advance(world, seconds), "cannot pass");
        }
        failed(townsfolk_call(world, null()).is_null(), "NULL");
        failed(townsfolk_save(world, null_mut()).is_null(), "NULL");
        failed(townsfolk_load(world, null(), 9).is_null(), "NULL");
        assert!(text(townsfolk_load(world, b"junk".as_ptr(), 4)).contains(r#""type":"error""#));
        assert!(text(townsfolk_call(world, c"[".as_ptr())).contains("malformed"));
        assert!(townsfolk_step(world, 5));
        assert!(text(townsfolk_call(world, cr#"{"type": "ping"}"#.as_ptr())).contains(r#""tick":5"#));
        townsfolk_close(world);
    }
    Ok(())
}

/// The step would take hours, so a call that waited for it would never return.
fn background() -> Result<(), Failed> {
    let threads = || Path::new("/proc/self/task").read_dir().unwrap().count();
    let before = threads();
    unsafe {
        let world = townsfolk_open(cr#"{"background": true, "threads": 2, "set": {"npcs": 5000}}"#.as_ptr());
        assert!(threads() > before + 1);
        assert!(townsfolk_send(world, cr#"{"type": "step", "ticks": 10000000}"#.as_ptr()));
        assert!(townsfolk_advance(world, 0.5) && townsfolk_poll(world).is_null());
        townsfolk_close(world);
    }
    // The system lists a thread for a moment after it has been joined.
    assert!((0..100_000).any(|_| (std::thread::yield_now(), threads()).1 == before));
    Ok(())
}

fn c_example() -> Result<(), Failed> {
    let folder = tempfile::tempdir()?;
    let program = folder.path().join("wolves");
    compile("-std=c99 -Wall -Wextra -Werror -Iinclude ../../examples/c/wolves.c", &program)?;
    wolves::check(&run(&mut Command::new(program))?);
    Ok(())
}

/// Builds a project with no source of packages, since the library must need none, and runs it.
fn dotnet(project: &str, name: &str) -> Result<String, Failed> {
    let folder = tempfile::tempdir()?;
    let dotnet = || {
        let mut command = Command::new("dotnet");
        command.current_dir(HERE).env("LD_LIBRARY_PATH", libraries()).env("DYLD_LIBRARY_PATH", libraries());
        command.envs(
            ["DOTNET_CLI_TELEMETRY_OPTOUT", "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT"].map(|key| (key, "1")),
        );
        command.env("DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE", "true");
        command
    };
    let mut build = dotnet();
    build
        .args(["build", project, "--disable-build-servers", "-p:NuGetAudit=false", "--source"])
        .arg(folder.path());
    run(build.arg("--artifacts-path").arg(folder.path()))?;
    Ok(run(dotnet().arg(folder.path().join(format!("bin/{name}/debug/{name}.dll"))))?)
}

fn main() {
    let version = |program: &str| {
        run(Command::new(program).arg("--version").env("DOTNET_SYSTEM_GLOBALIZATION_INVARIANT", "1"))
    };
    let (has_c, has_dotnet) =
        (version("cc").is_ok(), version("dotnet").is_ok_and(|own| own.starts_with("8.")));
    for (_, what) in
        [(has_c, "C example, which needs `cc`"), (has_dotnet, "C# library, which needs the .NET 8 SDK")]
            .into_iter()
            .filter(|one| !one.0)
    {
        eprintln!("Skipped: the tests of the {what}.");
    }
    let trials = vec![
        Trial::test("the_header_is_what_the_source_generates", header),
        Trial::test("misuse_is_an_error_and_the_world_goes_on", misuse),
        Trial::test("a_world_in_the_background_never_blocks_and_joins_its_threads", background)
            .with_ignored_flag(!cfg!(target_os = "linux")),
        Trial::test("the_c_example_agrees_with_rust", c_example).with_ignored_flag(!has_c),
        Trial::test("the_csharp_example_agrees_with_rust", || {
            dotnet("../../examples/csharp", "Wolves").map(|printed| wolves::check(&printed))
        })
        .with_ignored_flag(!has_dotnet),
        Trial::test("the_csharp_library_passes_its_checks", || {
            dotnet("../csharp/tests", "Checks").map(|printed| assert_eq!(printed.trim(), "All hold."))
        })
        .with_ignored_flag(!has_dotnet),
    ];
    // One of them counts the threads of the process.
    libtest_mimic::run(&Arguments { test_threads: Some(1), ..Arguments::from_args() }, trials).exit();
}
