//! Shell completions.

use clap::Subcommand;
use clap_complete::Shell;

use crate::output;

#[derive(Subcommand)]
pub enum Command {
    /// Print a completion script for a shell
    Completions {
        /// The shell that will load the script
        shell: Shell,
    },
}

impl Command {
    pub fn run(self, mut program: clap::Command) -> anyhow::Result<()> {
        let Self::Completions { shell } = self;
        let mut script = Vec::new();
        clap_complete::generate(shell, &mut program, "collinear", &mut script);
        output::print(script)
    }
}
