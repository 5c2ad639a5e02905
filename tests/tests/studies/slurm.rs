//! The Slurm scripts, run by a shell. `.ci/slurm` gives them to a real Slurm.

use std::os::unix::fs::PermissionsExt;

use collinear_tests::sandbox;

use crate::*;

#[test]
fn the_slurm_scripts_run_from_a_folder_with_any_name() {
    let (sandbox, folder) = (sandbox!(), "it's $(touch pwned) \"%j\"");
    sandbox.write("study.toml", STUDY).succeed("simulate study.toml --out whole --seed 4");
    assert!(
        sandbox
            .command("slurm study.toml --shards 2 --seed 4 --sbatch=--time=5 --out")
            .arg(folder)
            .output()
            .unwrap()
            .status
            .success()
    );
    assert_contains(&sandbox.read(&format!("{folder}/array.sbatch")), "#SBATCH --array=1-2");
    for (script, task) in [("array.sbatch", "2"), ("array.sbatch", "1"), ("merge.sbatch", "")] {
        let mut shell = std::process::Command::new("sh");
        let output = shell
            .arg(sandbox.path(folder).join(script))
            .env("SLURM_ARRAY_TASK_ID", task)
            .current_dir(sandbox.path(""))
            .output();
        assert!(output.unwrap().status.success());
    }
    assert_eq!(sandbox.read(&format!("{folder}/results.csv")), sandbox.read("whole/results.csv"));
    assert!(!sandbox.path("pwned").exists());
}

#[test]
fn more_shards_than_an_array_holds_share_its_tasks() {
    let sandbox = sandbox!();
    sandbox.write("study.toml", STUDY).succeed("slurm study.toml --shards 2500 --out large");
    assert_contains(&sandbox.read("large/array.sbatch"), "#SBATCH --array=1-834 ");
    assert_contains(&sandbox.fail(1, "slurm study.toml --shards 50001 --out huge"), "at most 50000");

    sandbox.succeed("slurm study.toml --shards 5 --max-tasks 2 --out job");
    let jobs =
        r#"for task in 1 2; do SLURM_ARRAY_TASK_ID=$task sh job/array.sbatch; done; sh job/merge.sbatch"#;
    assert_eq!(sandbox.shell(jobs).status, Some(0));
    sandbox.succeed("simulate study.toml --out whole");
    assert_eq!(sandbox.read("job/results.csv"), sandbox.read("whole/results.csv"));
}

#[test]
fn a_throttle_reaches_the_array_and_not_the_merge() {
    let sandbox = sandbox!();
    sandbox.write("study.toml", STUDY).write("sbatch", "#!/bin/sh\necho \"$*\" >&2; echo 1\n");
    std::fs::set_permissions(sandbox.path("sbatch"), PermissionsExt::from_mode(0o755)).unwrap();
    for throttle in
        ["--throttle 50", "--sbatch=--array=%50", "--sbatch=--array=1-200%50", "--sbatch '-a 1-200%50'"]
    {
        sandbox.succeed(&format!("slurm study.toml --shards 200 --out job {throttle}"));
        assert!(!sandbox.read("job/merge.sbatch").contains("%50"), "{throttle}");
        for (tasks, array) in [("", "1-200%50"), ("3,7", "3,7%50"), ("1-9%2", "1-9%2")] {
            let calls = sandbox.shell(&format!(r#"PATH="$PWD:$PATH" sh job/submit.sh {tasks}"#)).stderr;
            assert_contains(&calls, &format!("--array={array} array.sbatch --parsable --dependency"));
        }
    }
    assert_contains(
        &sandbox.fail(1, "slurm study.toml --shards 200 --out job --sbatch=--array=1-9"),
        "not 1-9",
    );
}
