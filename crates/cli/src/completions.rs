//! Shell completions.

use clap::{CommandFactory, Subcommand};
use clap_complete::Shell;

use crate::{Arguments, output};

#[derive(Subcommand)]
pub enum Command {
    /// Print a completion script for a shell
    Completions {
        /// The shell that will load the script
        shell: Shell,
    },
}

impl Command {
    pub fn run(self) -> anyhow::Result<()> {
        let Self::Completions { shell } = self;
        let mut script = Vec::new();
        clap_complete::generate(shell, &mut Arguments::command(), "collinear", &mut script);
        output::print(script)
    }
}
