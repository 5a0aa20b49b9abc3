//! The command line: parses, wires, prints.

mod allocator;
mod args;
mod check;
mod daemon;
mod dap;
mod debug;
mod doctor;
mod exit;
mod export;
mod graph;
mod init;
mod inspect;
mod lsp;
mod playback;
mod print;
mod render;
mod set;
mod trace;
mod view;
mod watch;
mod why;

use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

#[global_allocator]
static ALLOCATOR: allocator::Allocator = allocator::Allocator;

/// Live reload for shader and 3D authors: save, and see it in the next frame.
#[derive(Parser)]
#[command(version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    trace: trace::TraceArgs,
}

#[derive(Subcommand)]
enum Command {
    /// Opens a window that shows each save
    Watch(watch::Args),
    /// Watches and builds for any number of viewers
    Daemon(daemon::Args),
    /// Opens a window on a daemon's scene
    View(view::Args),
    /// Draws to a PNG, without a display
    Render(render::Args),
    /// Shows the values that a shader computes for one pixel, vertex or invocation
    Debug(debug::Args),
    /// Builds everything and reports errors, without a GPU
    Check(check::Args),
    /// Prints the dependency graph
    Graph(graph::Args),
    /// Lists what an edit of a file rebuilds
    Why(why::Args),
    /// Shows what a shader, effect, model or texture holds
    Inspect(inspect::Args),
    /// Writes each effect's flattened shaders, reflection and state for another engine
    Build(export::Args),
    /// Sets a parameter or uniform in the running scene
    Set(set::Args),
    /// Runs the language server on standard input and output
    Lsp(lsp::Args),
    /// Runs the debug adapter on standard input and output
    Dap,
    /// Writes a starter project
    Init(init::Args),
    /// Describes the GPU and the watcher, and checks that both work
    Doctor,
    /// Prints a shell's completion script
    Completions { shell: clap_complete::Shell },
}

fn main() {
    reglow_shaders::serve_if_worker();
    let outcome = match Cli::try_parse() {
        Ok(cli) => run(cli),
        Err(error) if error.use_stderr() => error.exit(),
        // Help and the version are output like any other.
        Err(help) => {
            print::written(help.print());
            Ok(ExitCode::SUCCESS)
        }
    };
    let code = outcome.and_then(|code| print::check_output().map(|()| code)).unwrap_or_else(|error| {
        print::note(format_args!("error: {error:#}"));
        if error.is::<args::WrongCall>() { 2 } else { 1 }.into()
    });
    let _ = std::io::Write::flush(&mut std::io::stdout());
    exit::at_once((0..=u8::MAX).find(|&status| ExitCode::from(status) == code).unwrap_or(1))
}

fn run(cli: Cli) -> anyhow::Result<ExitCode> {
    let _trace = cli.trace.start()?;
    match cli.command {
        Command::Watch(args) => watch::run(args, cli.trace.trace.as_deref()),
        Command::Daemon(args) => daemon::run(args),
        Command::View(args) => view::run(args),
        Command::Render(args) => render::run(args),
        Command::Debug(args) => debug::run(args),
        Command::Check(args) => check::run(args),
        Command::Graph(args) => graph::run(args),
        Command::Why(args) => why::run(args),
        Command::Inspect(args) => inspect::run(args),
        Command::Build(args) => export::run(args),
        Command::Set(args) => set::run(args),
        Command::Lsp(args) => lsp::run(args),
        Command::Dap => dap::run(),
        Command::Init(args) => init::run(args),
        Command::Doctor => doctor::run(),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "reglow", &mut script);
            print::line(String::from_utf8_lossy(&script));
            Ok(ExitCode::SUCCESS)
        }
    }
}
