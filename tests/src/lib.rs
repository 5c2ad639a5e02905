//! Runs the real program in a scratch folder.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

/// A [`Sandbox`] for the program that Cargo built for the calling test.
#[macro_export]
macro_rules! sandbox {
    () => {
        $crate::Sandbox::new(env!("CARGO_BIN_EXE_collinear-under-test"))
    };
}

/// A path from the root of the repository.
pub fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(path)
}

/// An empty working folder, removed when dropped.
pub struct Sandbox {
    program: &'static str,
    folder: TempDir,
}

/// How a run ended.
#[derive(Debug)]
pub struct Outcome {
    /// The exit status, or `None` after a signal.
    pub status: Option<i32>,
    /// Standard output.
    pub stdout: String,
    /// Standard error.
    pub stderr: String,
}

impl Outcome {
    fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self { status: output.status.code(), stdout: text(output.stdout), stderr: text(output.stderr) }
    }
}

impl Sandbox {
    /// Use [`sandbox!`].
    pub fn new(program: &'static str) -> Self {
        Self { program, folder: TempDir::new().unwrap() }
    }

    /// A path inside the folder.
    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// Writes a file into the folder.
    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> &Self {
        fs::write(self.path(name), contents).unwrap();
        self
    }

    /// Copies a file of the repository into the folder, under its own name.
    pub fn copy(&self, path: &str) -> &Self {
        self.write(path.rsplit('/').next().unwrap(), fs::read(repository(path)).unwrap())
    }

    /// Reads a text file from the folder.
    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    /// The program with its arguments, which are split at spaces outside single quotes.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(self.program);
        for (i, part) in arguments.split('\'').enumerate() {
            if i % 2 == 1 {
                command.arg(part)
            } else {
                command.args(part.split_whitespace())
            };
        }
        command.current_dir(self.folder.path());
        command
    }

    /// Runs the program to its end.
    pub fn run(&self, arguments: &str) -> Outcome {
        Outcome::of(&mut self.command(arguments))
    }

    /// Runs a shell script, in which `collinear` is the program.
    pub fn shell(&self, script: &str) -> Outcome {
        let script = format!("collinear() {{ \"$PROGRAM\" \"$@\"; }}\n{script}");
        Outcome::of(
            Command::new("sh").args(["-c", &script]).env("PROGRAM", self.program).current_dir(self.path("")),
        )
    }

    /// The standard output of a run that must succeed.
    #[track_caller]
    pub fn succeed(&self, arguments: &str) -> String {
        let outcome = self.run(arguments);
        assert_eq!(outcome.status, Some(0), "{arguments}: {}", outcome.stderr);
        outcome.stdout
    }

    /// The standard error of a run that must end with `status`.
    #[track_caller]
    pub fn fail(&self, status: i32, arguments: &str) -> String {
        let outcome = self.run(arguments);
        assert_eq!(outcome.status, Some(status), "{arguments}: {}", outcome.stderr);
        outcome.stderr
    }
}
