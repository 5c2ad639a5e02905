//! No command destroys a file that it was not asked to replace.

use std::fs::{self, File};

use collinear_tests::{Sandbox, sandbox};

use crate::*;

const SMALL: &str = "replications = 20\ndesign = { n = [8, 9], p = 2, correlation = 0.5 }\nestimator = [{ method = 'ols' }]\n";

/// After `setup`, `script` must fail with these words and leave `file` as it was.
#[track_caller]
fn assert_kept(sandbox: &Sandbox, setup: &str, script: &str, file: &str, words: &str) {
    let prepared = sandbox.shell(setup);
    assert_eq!(prepared.status, Some(0), "{setup}: {}", prepared.stderr);
    let (before, outcome) = (fs::read(sandbox.path(file)).unwrap(), sandbox.shell(script));
    assert_eq!(outcome.status, Some(1), "{script}: {}", outcome.stderr);
    assert_contains(&outcome.stderr, words);
    assert!(fs::read(sandbox.path(file)).unwrap() == before, "{script}");
}

#[test]
fn an_output_is_never_an_input_or_another_output() {
    let sandbox = sandbox!();
    sandbox.copy("data/hald.csv").succeed("fit hald.csv -y y --save fit.json --plots first");
    let figure = fs::read_dir(sandbox.path("first")).unwrap().next().unwrap().unwrap().file_name();
    let figure = format!("plots/{}", figure.display());
    for (setup, script, file, words) in [
        ("", "fit - -y y --save hald.csv < hald.csv", "hald.csv", "is the data file"),
        ("", "fit /dev/stdin -y y --report hald.csv < hald.csv", "hald.csv", "is the data file"),
        ("", "fit hald.csv -y y >> hald.csv", "hald.csv", "standard output would be written to it"),
        ("", "predict fit.json hald.csv >> fit.json", "fit.json", "is the saved fit"),
        ("", "fit hald.csv -y y --save fit.json --report ./fit.json", "fit.json", "both go to"),
        ("", "fit hald.csv -y y --save x --report first/../x", "hald.csv", "both go to"),
        ("echo old > log", "fit hald.csv -y y --save log >> log", "log", "standard output and --save"),
        ("chmod a-w log", "fit hald.csv -y y --save log", "log", "read-only"),
        (
            &format!("mkdir plots; ln -s ../hald.csv {figure}"),
            "fit hald.csv -y y --plots plots",
            "hald.csv",
            "is the data file, and a figure",
        ),
    ] {
        assert_kept(&sandbox, setup, &format!("collinear {script}"), file, words);
    }
    assert_eq!(
        (fs::read_dir(sandbox.path("plots")).unwrap().count(), sandbox.path("x").exists()),
        (1, false)
    );
}

#[test]
fn plots_replace_earlier_figures_and_no_other_pictures() {
    let (sandbox, command) = (sandbox!(), "diagnose hald.csv --plots plots");
    sandbox.copy("data/hald.csv").succeed(command);
    sandbox.succeed(command);
    for file in ["plots/scree.png", "plots/scree.pdf", "plots/scree.svg"] {
        let setup = format!("cp {file} ours; echo mine > {file}");
        assert_kept(
            &sandbox,
            &setup,
            &format!("collinear {command}"),
            file,
            "not one of this program's figures",
        );
        fs::rename(sandbox.path("ours"), sandbox.path(file)).unwrap();
    }
}

#[test]
fn a_file_named_by_its_descriptor_is_added_to() {
    let sandbox = sandbox!();
    let printed = sandbox.copy("data/hald.csv").succeed("fit hald.csv -y y --save fit.json");
    let saved = sandbox.read("fit.json");
    for (redirection, expected) in [
        ("/dev/stdout >> log", format!("old\n{saved}{printed}")),
        ("/dev/stdout > log", format!("{saved}{printed}")),
        ("/dev/fd/3 3>> log", format!("old\n{saved}")),
    ] {
        let outcome =
            sandbox.write("log", "old\n").shell(&format!("collinear fit hald.csv -y y --save {redirection}"));
        assert_eq!((outcome.status, sandbox.read("log")), (Some(0), expected), "{redirection}");
    }
}

#[test]
fn a_folder_loses_only_what_the_command_wrote_there() {
    let sandbox = sandbox!();
    let own_data =
        "replications = 9\ndesign.predictors = { file = 'a/results.csv' }\nestimator = [{ method = 'ols' }]";
    sandbox.write("study.toml", SMALL).write("own.toml", own_data).copy("data/hald.csv");
    let (foreign, edited) = ("this command did not write it", "has been changed since");
    let slurm = |out: &str| format!("slurm study.toml --shards 2 --out {out}");
    for (setup, script, file, words) in [
        ("mkdir a; cp hald.csv a/results.csv", "reproduce --out a", "a/results.csv", foreign),
        ("", "simulate own.toml --out a --force", "a/results.csv", "is the study's data file"),
        (
            "cp study.toml a/tables.md",
            "simulate a/tables.md --out a --force",
            "a/tables.md",
            "is the study file",
        ),
        ("echo mine > a/submit.sh", &slurm("a"), "a/submit.sh", foreign),
        (
            &format!("collinear {}; echo x >> b/array.sbatch", slurm("b")),
            &slurm("b"),
            "b/array.sbatch",
            edited,
        ),
        (
            "mkdir -p c/figures; echo mine > c/figures/r2.png",
            "simulate study.toml --out c",
            "c/figures/r2.png",
            foreign,
        ),
        (
            "collinear simulate study.toml --out d; echo % >> d/tables.tex",
            "simulate study.toml --out d",
            "d/tables.tex",
            edited,
        ),
        (
            "for i in 1 2; do collinear simulate study.toml --shard $i/2 --out s$i; done",
            "merge s1 s2 --out s1 --force",
            "s1/run.json",
            "is the work of a shard",
        ),
    ] {
        assert_kept(&sandbox, setup, &format!("collinear {script}"), file, words);
    }
    sandbox.succeed(&format!("{} --force", slurm("b")));
    sandbox.succeed(&format!("{} --threads 2", slurm("b")));
    assert_contains(&sandbox.read("b/array.sbatch"), "--cpus-per-task=2");
}

#[test]
fn folders_from_before_the_ledger_are_still_recognised() {
    let sandbox = sandbox!();
    sandbox.write("study.toml", SMALL);
    for command in ["simulate study.toml --out out", "slurm study.toml --shards 2 --out out"] {
        sandbox.succeed(command);
        assert_eq!(sandbox.shell("rm out/.collinear-*.json; rm -f out/figures/*.pdf").status, Some(0));
        sandbox.succeed(command);
    }
}

#[test]
fn every_command_respects_the_folders_lock() {
    let sandbox = sandbox!();
    sandbox.write("study.toml", SMALL).succeed("simulate study.toml --out done");
    let lock = File::create(sandbox.path(".collinear.lock")).unwrap();
    lock.lock().unwrap();
    for command in ["reproduce", "simulate study.toml", "merge done", "slurm study.toml --shards 2"] {
        assert_contains(&sandbox.fail(1, &format!("{command} --out .")), "another collinear process");
    }
}

#[test]
fn suggested_commands_run_as_printed() {
    for name in ["my study.toml", "it's $(touch x) *.toml", "-s.toml"] {
        let sandbox = sandbox!();
        let advice =
            String::from_utf8(sandbox.command("init --").arg(name).output().unwrap().stderr).unwrap();
        let outcome = sandbox.write(name, SMALL).shell(advice.split_once("Run it with: ").unwrap().1);
        assert!(outcome.status == Some(0) && sandbox.path("results/results.csv").exists(), "{outcome:?}");
    }
    let sandbox = sandbox!();
    sandbox.write("study.toml", SMALL.replace("p = 2", "p = 2, errors = [{ t = 5 }, 'normal']"));
    let advice = sandbox.fail(1, "replay study.toml --cell n=8");
    let command = format!("collinear replay study.toml {}", advice.split_once("such as ").unwrap().1);
    assert_eq!(sandbox.shell(&command).status, Some(0), "{command}");
}
