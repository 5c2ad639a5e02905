use crate::{assert_mentions, classics, simulated};

#[test]
fn each_command_draws_its_figures() {
    let sandbox = classics();
    sandbox.write("wide.csv", simulated(15, 60, 0.1, 5.0));
    for (arguments, figures) in [
        ("diagnose hald.csv", &["correlations", "scree", "vifs"][..]),
        ("diagnose wide.csv", &["correlations", "scree"]),
        ("fit hald.csv", &["coefficients", "predicted", "residuals"]),
        (
            "fit wide.csv --method ridge",
            &["coefficients", "predicted", "residuals", "ridge-trace", "validation"],
        ),
        ("compare hald.csv", &["coefficients", "errors", "ridge-trace", "validation"]),
    ] {
        sandbox.succeed(&format!("{arguments} -y y --report page.html --plots plots"));
        let page = sandbox.read("page.html");
        assert_eq!(page.matches("<svg").count(), figures.len(), "{arguments}");
        assert!(!page.replace("http://www.w3.org/2000/svg", "").contains("://") && !page.contains("<script"));
        for figure in figures {
            assert!(page.contains(&sandbox.read(&format!("plots/{figure}.svg"))), "{figure}");
            assert!(
                std::fs::read(sandbox.path(&format!("plots/{figure}.png"))).unwrap().starts_with(b"\x89PNG")
            );
        }
    }
}

#[test]
fn degenerate_data_still_give_a_page() {
    let sandbox = classics();
    sandbox.write("two.csv", "y,x\n1,2\n3,5\n").write("flat.csv", "y,x\n1,2\n3,2\n4,2\n1,2\n5,2\n7,2\n");
    for case in ["constant_y", "constant_column", "dummy_trap", "zero_df", "timestamp", "two", "flat"] {
        if !sandbox.path(&format!("{case}.csv")).exists() {
            sandbox.copy(&format!("tests/cases/{case}.csv"));
        }
        for command in ["diagnose", "fit", "fit --method ridge --k 0.1", "fit --method pls --components 0"] {
            let save = if command == "diagnose" { "" } else { "--save fit.json" };
            let text = sandbox.succeed(&format!("{command} {case}.csv -y y --report page.html {save}"));
            assert!(
                !text.contains("NaN") && !sandbox.read("page.html").contains("NaN"),
                "{command} on {case}"
            );
            if !save.is_empty() {
                sandbox.succeed(&format!("predict fit.json {case}.csv"));
            }
        }
    }
}

#[test]
fn a_column_name_stays_text_in_every_format() {
    let sandbox = classics();
    sandbox.write("odd.csv", sandbox.read("hald.csv").replacen("x1", "=<b>_1|%", 1));
    for command in ["diagnose", "fit"] {
        let output =
            |format| sandbox.succeed(&format!("{command} odd.csv -y y --format {format} --report page.html"));
        assert_mentions(&output("csv"), &["'=<b>_1|%"]);
        assert_mentions(&output("markdown"), &[r"=\<b\>\_1\|%"]);
        assert_mentions(&output("latex"), &[r"=${<}$b${>}$\_1$\vert$\%"]);
        assert!(!sandbox.read("page.html").contains("<b>_1"));
    }
}

#[test]
fn completions_know_the_options() {
    for shell in ["bash", "zsh", "fish", "powershell"] {
        assert_mentions(&classics().succeed(&format!("completions {shell}")), &["diagnose", "components"]);
    }
}
