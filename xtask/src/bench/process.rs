//! Running our programs and the peers, with their times and peak memory.

use std::io::Read;
use std::process::{Command, Stdio};
use std::sync::OnceLock;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use wait4::Wait4;

use crate::in_repository;

#[derive(Clone, Copy)]
pub struct Timing {
    pub seconds: f64,
    /// The processor time of all threads together, where it is known.
    pub busy_seconds: Option<f64>,
    /// The whole process's largest resident set, input included.
    pub peak_bytes: u64,
}

impl Timing {
    /// The share s of the processor time in which only one thread had work, from
    /// seconds = busy·(s + (1 − s)/threads).
    pub fn serial_share(&self) -> Option<f64> {
        let threads = Some(threads() as f64).filter(|&threads| threads > 1.0)?;
        Some(((threads * self.seconds / self.busy_seconds? - 1.0) / (threads - 1.0)).clamp(0.0, 1.0))
    }
}

pub fn threads() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

/// Runs a command to its end, and returns what it printed and what the whole process took.
/// On Linux a child's peak is never below this process's, so hold no large data while timing.
pub fn run(command: &mut Command) -> Result<(String, Timing)> {
    finish(command.stdout(Stdio::piped()))
}

/// The same, for a command whose output is not wanted.
pub fn silently(command: &mut Command) -> Result<Timing> {
    Ok(finish(command.stdout(Stdio::null()))?.1)
}

fn finish(command: &mut Command) -> Result<(String, Timing)> {
    let start = Instant::now();
    let mut child = command.spawn().with_context(|| format!("cannot start {command:?}"))?;
    let mut output = String::new();
    if let Some(mut stdout) = child.stdout.take() {
        stdout.read_to_string(&mut output)?;
    }
    let ended = child.wait4()?;
    ensure!(ended.status.success(), "{command:?} ended with {}", ended.status);
    let busy_seconds = Some((ended.rusage.utime + ended.rusage.stime).as_secs_f64());
    Ok((
        output,
        Timing { seconds: start.elapsed().as_secs_f64(), busy_seconds, peak_bytes: ended.rusage.maxrss },
    ))
}

/// Runs a command that times its own work, and prints `seconds` or `seconds,busy_seconds`.
pub fn self_timed(command: &mut Command) -> Result<Timing> {
    let (output, timing) = run(command)?;
    let numbers: Result<Vec<f64>, _> = output.trim().split(',').map(str::parse).collect();
    let numbers = numbers.with_context(|| format!("{command:?} printed {output:?}"))?;
    Ok(Timing { seconds: numbers[0], busy_seconds: numbers.get(1).copied(), ..timing })
}

/// The fastest of some attempts.
pub fn best_of(attempts: usize, mut attempt: impl FnMut() -> Result<Timing>) -> Result<Timing> {
    let first = attempt()?;
    (1..attempts)
        .try_fold(first, |best, _| attempt().map(|new| if new.seconds < best.seconds { new } else { best }))
}

/// The command that runs the program, which is built beside this one at the first call.
pub fn collinear() -> Result<Command> {
    static BUILT: OnceLock<bool> = OnceLock::new();
    let build = || {
        Command::new(env!("CARGO")).args(["build", "--quiet", "--release", "--package", "collinear"]).status()
    };
    ensure!(*BUILT.get_or_init(|| build().is_ok_and(|status| status.success())), "cannot build collinear");
    Ok(Command::new(std::env::current_exe()?.with_file_name("collinear")))
}

/// The command that runs a script in `peers/`, once its `packages` (by pip's names) are found.
/// The variable `PYTHON` names another interpreter.
pub fn python(script: &str, packages: &[&str]) -> Result<Command> {
    let interpreter = std::env::var("PYTHON").unwrap_or_else(|_| "python3".into());
    let find = "import importlib.metadata as m, sys; [m.version(name) for name in sys.argv[1:]]";
    let remedy = format!("install Python 3, then run `{interpreter} -m pip install {}`", packages.join(" "));
    require(Command::new(&interpreter).args(["-c", find]).args(packages), script, &remedy)?;
    let mut command = Command::new(interpreter);
    // These pin OpenBLAS to kernels that may not be the processor's best.
    command.env_remove("OPENBLAS_CORETYPE").env_remove("OPENBLAS_L2_SIZE");
    command.arg("-B").arg(in_repository("peers").join(script));
    Ok(command)
}

/// Fails with `remedy` unless `probe` succeeds.
pub fn require(probe: &mut Command, peer: &str, remedy: &str) -> Result<()> {
    let found = probe.output().is_ok_and(|output| output.status.success());
    ensure!(found, "peers/{peer} cannot run here; {remedy}");
    Ok(())
}
