//! Interruptions and shards.

use std::fs;
use std::process::Stdio;

use collinear_tests::{repository, sandbox};

use crate::*;

#[test]
fn a_killed_run_resumes_to_the_same_bytes() {
    let sandbox = sandbox!();
    sandbox.write("study.toml", STUDY);
    // The study grows until it is still running at its first checkpoint.
    for replications in (0..).map(|doublings| 100_000 << doublings) {
        let command = |out: &str| {
            format!("simulate study.toml --replications {replications} --out {out}{replications}")
        };
        let folder = format!("broken{replications}");
        let mut child =
            sandbox.command(&command("broken")).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        while !sandbox.path(&folder).join("run.json").exists() && child.try_wait().unwrap().is_none() {
            std::thread::sleep(std::time::Duration::from_millis(5));
        }
        child.kill().unwrap();
        child.wait().unwrap();
        sandbox.write(&format!("{folder}/.collinear-x.tmp"), "half a checkpoint");
        let resumed = sandbox.run(&command("broken"));
        assert_eq!(resumed.status, Some(0), "{}", resumed.stderr);
        let words: Vec<&str> = resumed.stderr.split(' ').collect();
        assert_eq!(words[0], "Resuming:");
        if words[1] != words[3] {
            sandbox.succeed(&command("whole"));
            for file in ["results.csv", "comparisons.csv", "manifest.json", "report.html"] {
                assert!(
                    sandbox.read(&format!("{folder}/{file}"))
                        == sandbox.read(&format!("whole{replications}/{file}"))
                );
            }
            return assert!(!sandbox.path(&folder).join(".collinear-x.tmp").exists());
        }
    }
}

#[test]
fn another_studys_folder_is_replaced_only_when_asked() {
    let sandbox = sandbox!();
    sandbox.write("study.toml", STUDY).succeed("simulate study.toml --out out --replications 20");
    let first = sandbox.read("out/results.csv");
    sandbox.write("out/figures/mine.png", "").write("small.toml", STUDY.replace("\"r2\", ", ""));
    assert_contains(
        &sandbox.fail(1, "simulate study.toml --out out --replications 20 --seed 2"),
        "another seed",
    );
    fs::write(sandbox.path("out/run.json"), "{\"version\": 1, \"stu").unwrap();
    assert_contains(&sandbox.fail(1, "simulate study.toml --out out --replications 20"), "damaged");
    fs::remove_file(sandbox.path("out/run.json")).unwrap();
    assert_contains(&sandbox.fail(1, "simulate small.toml --out out"), "add --force");
    sandbox.write("endless.toml", STUDY.replace("replications = 700", "precision = 1e-9"));
    assert_contains(&sandbox.fail(1, "simulate endless.toml --out out --force"), "coarser");
    assert_eq!(sandbox.read("out/results.csv"), first);

    sandbox.succeed("simulate small.toml --out out --force");
    assert!(!sandbox.path("out/figures/r2.png").exists() && sandbox.path("out/figures/mine.png").exists());
}

#[test]
fn shards_merge_to_the_unsharded_bytes() {
    let sandbox = sandbox!();
    sandbox.write("study.toml", STUDY).succeed("simulate study.toml --out whole");
    for index in 1..=3 {
        sandbox.succeed(&format!("simulate study.toml --shard {index}/3 --out s{index}"));
    }
    sandbox.succeed("simulate study.toml --shard 2/3 --seed 5 --out odd");
    for (folders, expected) in [
        ("s1 s3", "shard 2/3 is missing"),
        ("s1 s2 s3 s2", "shard 2/3 is given twice"),
        ("s1 odd s3", "odd has another seed than s1"),
        ("s1 nowhere", "nowhere holds no shard"),
    ] {
        assert_contains(&sandbox.fail(1, &format!("merge {folders} --out merged")), expected);
    }
    assert_contains(&sandbox.fail(1, "merge s1 s2 s3 --out s1"), "is the work of a shard");
    sandbox.succeed("merge s3 s1 s2 --out merged");
    assert_eq!(sandbox.read("merged/results.csv"), sandbox.read("whole/results.csv"));
}

/// Shard 1 is finished and shard 2 is not. Both were stored in format version 1.
#[test]
fn stored_runs_of_version_1_resume_and_merge() {
    let (sandbox, stored) = (sandbox!(), repository("tests/tests/studies/stored-v1"));
    for shard in ["1", "2"] {
        fs::create_dir(sandbox.path(shard)).unwrap();
        fs::copy(stored.join(format!("shard{shard}.json")), sandbox.path(shard).join("run.json")).unwrap();
    }
    sandbox.copy("tests/tests/studies/stored-v1/study.toml");
    assert_contains(&sandbox.run("simulate study.toml --shard 2/2 --out 2").stderr, "Resuming: 32 of 64");
    sandbox.succeed("merge 1 2 --out merged");
    let (found, expected) = (
        rows(&sandbox.read("merged/results.csv")),
        rows(&fs::read_to_string(stored.join("results.csv")).unwrap()),
    );
    assert_eq!(found.len(), expected.len());
    for (found, expected) in found.iter().zip(expected) {
        for (column, text) in expected {
            // Last bits may differ between platforms.
            let close = text
                .parse()
                .ok()
                .zip(found[&column].parse().ok())
                .is_some_and(|(a, b): (f64, f64)| (a / b - 1.0).abs() < 1e-6);
            assert!(close || found[&column] == text, "{column} of {found:?}");
        }
    }
}
