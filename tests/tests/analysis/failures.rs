use std::process::Stdio;

use crate::{assert_mentions, classics, simulated};

#[test]
fn bad_usage_exits_with_2() {
    let sandbox = classics();
    for (arguments, phrase) in [
        ("fit hald.csv", "--formula"),
        ("fit hald.csv -y y --formula y~x1", "cannot be used with"),
        ("fit hald.csv -y y --k 1", "--method ridge"),
        ("fit hald.csv -y y --method ridge --components 2", "--method pcr"),
        ("fit hald.csv -y y --method ridge --k hbk", "did you mean `hkb`?"),
        ("fit hald.csv -y y --method ridge --k -1", "zero or more"),
        ("fit hald.csv -y y --method pls --components kaiser", "not ordered by variance"),
        ("predict fit.json hald.csv --level 95", "0.95 or 95%"),
    ] {
        assert_mentions(&sandbox.fail(2, arguments), &[phrase]);
    }
}

#[test]
fn bad_input_exits_with_1_and_one_line() {
    let sandbox = classics();
    let hald = sandbox.read("hald.csv");
    let noise: Vec<u8> = (0..9000_u32).map(|i| (i.wrapping_mul(2_654_435_761) >> 13) as u8).collect();
    sandbox
        .write("empty", "")
        .write("noise", noise)
        .write("cut", &hald[..30])
        .write("typo", hald.replace("74.3", "74.e"));
    for command in ["diagnose", "fit", "compare"] {
        for (arguments, phrase) in [
            ("absent -y y", "absent: cannot be read"),
            ("empty -y y", "no rows"),
            ("noise -y y", "not a text file"),
            ("cut -y y", "cut, line"),
            ("typo -y y", "line 3, column `y`"),
            ("longley.csv -y Employd", "did you mean `Employed`?"),
            ("hald.csv --formula 'y ~ x1 +'", "in the formula"),
        ] {
            let message = sandbox.fail(1, &format!("{command} {arguments}"));
            assert_mentions(&message, &[phrase]);
            assert_eq!(message.lines().count(), 1);
        }
    }
}

#[test]
fn an_output_never_replaces_the_data() {
    let sandbox = classics();
    let before = sandbox.read("hald.csv");
    assert_mentions(&sandbox.fail(1, "fit hald.csv -y y --save ./hald.csv"), &["is the data file"]);
    assert_mentions(&sandbox.fail(1, "diagnose hald.csv --report hald.csv"), &["is the data file"]);
    assert_mentions(&sandbox.fail(1, "fit hald.csv -y y --save no/fit.json"), &["does not exist"]);
    assert_eq!(sandbox.read("hald.csv"), before);
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let sandbox = classics();
    sandbox.write("data.csv", simulated(20_000, 2, 1.0, 1.0)).succeed("fit data.csv -y y --save fit.json");
    let mut command = sandbox.command("predict fit.json data.csv");
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    drop(child.stdout.take());
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
}

#[cfg(target_os = "linux")]
mod under_limits {
    use std::os::unix::fs::PermissionsExt;
    use std::process::Command;

    use collinear_tests::Sandbox;

    use super::*;

    /// The standard error of a shell script that must fail, in which `$0` is the program.
    fn failing(sandbox: &Sandbox, script: &str) -> String {
        let mut shell = Command::new("sh");
        shell.args(["-c", script]).arg(sandbox.command("").get_program()).env("RAYON_NUM_THREADS", "2");
        let output = shell.current_dir(sandbox.path("")).output().unwrap();
        assert_eq!(output.status.code(), Some(1), "{output:?}");
        String::from_utf8(output.stderr).unwrap()
    }

    #[test]
    fn a_failed_write_keeps_the_earlier_file() {
        let sandbox = classics();
        sandbox.succeed("fit hald.csv -y y --save fit.json");
        let mode = |name| sandbox.path(name).metadata().unwrap().permissions().mode();
        assert_eq!(mode("fit.json"), mode("hald.csv"));

        let before = sandbox.read("fit.json");
        let message =
            failing(&sandbox, r#"trap '' XFSZ; ulimit -f 1; "$0" fit longley.csv -y GNP --save fit.json"#);
        assert_mentions(&message, &["cannot write fit.json"]);
        assert_eq!(sandbox.read("fit.json"), before);
        assert_eq!(sandbox.path("").read_dir().unwrap().count(), 3);
        assert_mentions(&failing(&sandbox, r#""$0" rules > /dev/full"#), &["the disk is full"]);
    }

    #[test]
    fn running_out_of_memory_is_an_ordinary_error() {
        let script = r#"ulimit -v 300000; (echo a,b,y; yes 1,2,3) 2> /dev/null | "$0" fit - -y y"#;
        assert_mentions(&failing(&classics(), script), &["not enough memory"]);
        for command in ["rules", "reproduce", "merge a --out b"] {
            let script = format!(r#"ulimit -v 300000; RUST_MIN_STACK=1000000000 "$0" {command}"#);
            assert_mentions(&failing(&classics(), &script), &["cannot start threads"]);
        }
    }
}
