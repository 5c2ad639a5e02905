use collinear_tests::repository;

/// Runs each `$ collinear` in the tutorial, and compares its output as far as a line `[…]`.
/// A `$ cat` supplies the file that it shows.
#[test]
fn the_tutorial_shows_what_the_program_prints() {
    let (sandbox, mut commands) = (crate::classics(), 0);
    for file in ["calibration", "calibration-test", "demand", "demand-later"] {
        sandbox.copy(&format!("data/{file}.csv"));
    }
    let tutorial = std::fs::read_to_string(repository("docs/tutorial.md")).unwrap().replace('\r', "");
    let blocks = tutorial.split("```console").skip(1).map(|rest| rest.split("```").next().unwrap());
    for step in blocks.flat_map(|block| block.split("\n$ ").skip(1)) {
        let (command, shown) = step.split_once('\n').unwrap_or((step, ""));
        if let Some(file) = command.strip_prefix("cat ") {
            sandbox.write(file, shown);
            continue;
        }
        let outcome = sandbox.run(command.strip_prefix("collinear ").unwrap());
        let printed = outcome.stderr + &outcome.stdout;
        let mut printed = words(&printed);
        for word in words(shown).chain(["(the end)"]).take_while(|&word| word != "[…]") {
            let found = printed.next().unwrap_or("(the end)");
            // The last digits of a number in full may differ between processors.
            let close = word
                .parse::<f64>()
                .is_ok_and(|a| found.parse().is_ok_and(|b: f64| (a - b).abs() < 1e-7 * a.abs()));
            assert!(word == found || close, "`{command}` prints {found} where the tutorial has {word}");
        }
        commands += 1;
    }
    assert!(commands >= 5);
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split([' ', '\n', ',']).filter(|word| !word.is_empty())
}
