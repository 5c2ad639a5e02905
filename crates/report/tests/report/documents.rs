use collinear_report::{Cell, Document, Markup, Table};

fn table(name: &str, rows: usize) -> Table {
    let mut table = Table::new("Errors", ["Rule", "MSE"]);
    for _ in 0..rows {
        table.row([name.into(), Cell::number(-1.0 / 3.0, 2).strong(true).mark("†")]);
    }
    table.row(["ols".into(), Cell::number(f64::NAN, 2)]).note("† Best.");
    table
}

#[test]
fn one_table_in_each_markup() {
    let lines = |markup| table("hkb", 1).render(markup).lines().map(String::from).collect::<Vec<_>>();
    let text = [
        "Errors",
        " Rule        MSE",
        "──────────────────",
        " hkb       -0.33†",
        " ols   undefined",
        " † Best.",
    ];
    assert_eq!(lines(Markup::Text), text);
    assert_eq!(lines(Markup::Csv), ["Rule,MSE", "hkb,-0.3333333333333333", "ols,"]);
    assert_eq!(lines(Markup::Markdown)[3..5], ["|------|-----------:|", "| hkb  | **-0.33†** |"]);
    assert!(lines(Markup::Latex).concat().contains(r"\textbf{\boldmath $-$0.33}"));
    assert!(lines(Markup::Html).concat().contains("<td><b>−0.33</b><sup>†</sup></td>"));
}

#[test]
fn text_stays_text() {
    for (markup, name, expected) in [
        (Markup::Html, "<i>&\"", "&lt;i&gt;&amp;&quot;"),
        (Markup::Markdown, "a|*b*\n<c>", r"a\|\*b\* \<c\>"),
        (Markup::Latex, r"\x{5%}_&", r"$\backslash$x\{5\%\}\_\&"),
        (Markup::Latex, "[λ₁² ≤ é日]", r"{[}$\lambda$$_{1}$$^{2}$ $\leq$ é日{]}"),
        (Markup::Csv, "=A1,B1", "\"'=A1,B1\""),
        (Markup::Text, "a\u{1b}[1m", "a [1m"),
    ] {
        let mut document = Document::new(name);
        document
            .heading(name)
            .subheading(name)
            .verdict(name)
            .paragraph(name)
            .bullets([name])
            .table(table(name, 1));
        let rendered = document.render(markup);
        assert!(rendered.contains(expected), "{rendered}");
        assert!(markup == Markup::Csv || !rendered.contains(name), "{rendered}");
    }
}

#[test]
fn a_long_table_breaks_across_pages() {
    assert!(table("hkb", 5).render(Markup::Latex).contains(r"\begin{tabular}{lr}"));
    assert!(table("hkb", 100).render(Markup::Latex).contains(r"\begin{longtable}{lr}"));
}

#[test]
fn latex_keeps_other_scripts_and_asks_for_their_fonts() {
    let rendered = |name| Document::new("").table(table(name, 1)).render(Markup::Latex);
    let (plain, hindi) = (rendered("λ ≤ é"), rendered("कीमत"));
    assert!(!plain.contains("lualatex") && hindi.starts_with("% !TeX program = lualatex"));
    for part in ["कीमत", "{Noto Sans Devanagari}", r"\DeclareUnicodeCharacter{0915}"] {
        assert!(hindi.contains(part), "{hindi}");
    }
}

#[test]
fn a_fragment_styles_only_itself() {
    let fragment = Document::new("A fit").heading("Errors").table(table("hkb", 1)).html_fragment();
    let style = fragment.split_once("<style>").unwrap().1.split_once("</style>").unwrap().0;
    let style = style.replace("@media print {", "");
    let selectors =
        style.split('}').filter_map(|rule| rule.split_once('{')).flat_map(|(it, _)| it.split(','));
    let outermost: Vec<&str> = selectors.map(|it| it.split_whitespace().next().unwrap()).collect();
    assert!(outermost.len() > 20 && outermost.iter().all(|it| it.ends_with(".collinear")), "{outermost:?}");
    assert!(fragment.starts_with("<div class=\"collinear\">") && !fragment.contains(" id="));
}
