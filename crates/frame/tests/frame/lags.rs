//! `lag()` and `diff()`, in training and in new rows.

use collinear_frame::{Design, Error, Note, Recipe};

use crate::{assert_refused, design, design_with, read, rows};

fn in_time(text: &str, formula: &str, group: Option<&str>) -> Result<Design, Error> {
    design_with(text, formula, |it| (it.time, it.group) = (Some("t".into()), group.map(String::from)))
}

/// The first column for new rows, by a recipe that has been stored.
fn applied(design: &Design, text: &str) -> Vec<Option<f64>> {
    let recipe: Recipe = serde_json::from_str(&serde_json::to_string(&design.recipe).unwrap()).unwrap();
    rows(&recipe.apply(read(text).unwrap()).unwrap().x)
        .iter()
        .map(|row| (!row[0].is_nan()).then_some(row[0]))
        .collect()
}

#[test]
fn lags_follow_time_and_not_the_file() {
    let text = "t,y,x\n2020Q3,9,30\n2020Q1,1,10\n2021Q1,25,70\n2020Q2,4,15\n2020Q4,16,\n";
    let design = in_time(text, "diff(y) ~ lag(y) + diff(x, 2)", None).unwrap();
    assert_eq!(
        (rows(&design.x), design.y.unwrap()),
        (vec![vec![4.0, 20.0], vec![16.0, 40.0]], vec![5.0, 9.0])
    );
    assert_eq!((design.lines, design.rows_dropped), (vec![2, 4], 3));
    assert_eq!(design.notes[1], Note::RowsWithoutPast(2));
}

#[test]
fn a_lag_crosses_neither_a_series_nor_an_absent_period() {
    let panel = "firm,t,y\na,1,1\nb,1,10\na,2,2\nb,3,30\na,3,4\nb,4,45\na,4,8\n";
    let design = in_time(panel, "y ~ lag(y)", Some("firm")).unwrap();
    assert_eq!((rows(&design.x).concat(), design.lines), (vec![1.0, 2.0, 30.0, 4.0], vec![4, 6, 7, 8]));
    assert_refused(in_time(panel, "y ~ lag(y)", None), &["line 3", "same period", "--group"]);

    let years = "t,y\n2001,1\n2002,2\n2003,4\n2005,7\n2006,3\n";
    assert_eq!(in_time(years, "y ~ lag(y)", None).unwrap().lines, [3, 4, 6]);
    let trading = "t,y\n2024-01-03,1\n2024-01-04,2\n2024-01-05,4\n2024-01-08,7\n2024-01-09,3\n";
    assert_eq!(in_time(trading, "y ~ lag(y)", None).unwrap().lines, [3, 4, 5, 6]);
}

#[test]
fn new_rows_carry_on_from_the_training_rows() {
    let panel = "firm,t,y\na,1,1\na,2,2\na,3,4\na,4,8\nb,1,10\nb,2,20\nb,3,35\nb,4,45\n";
    let design = in_time(panel, "y ~ lag(y, 2)", Some("firm")).unwrap();
    let next = "firm,t,y\nb,6,\na,5,9\nb,5,50\nb,7,\nb,8,\nc,5,1\n";
    assert_eq!(applied(&design, next), [Some(45.0), Some(4.0), Some(35.0), Some(50.0), None, None]);
    assert_eq!(applied(&design, "firm,t,y\na,9,1\na,10,2\na,11,3\n"), [None, None, Some(1.0)]);
    let again: Vec<_> = applied(&design, panel).into_iter().flatten().collect();
    assert_eq!(again, rows(&design.x).concat());
}

#[test]
fn a_lag_crosses_the_new_year_however_periods_are_coded() {
    let lagged = |times: &str| {
        let rows: String =
            times.split(' ').enumerate().map(|(row, time)| format!("{time},{row}\n")).collect();
        self::rows(&in_time(&format!("t,y\n{rows}"), "y ~ lag(y)", None).unwrap().x).concat()
    };
    for times in [
        "20202 20203 20204 20211 20212",
        "2020.2 2020.3 2020.4 2021.1 2021.2",
        "202010 202011 202012 202101 202102",
        "2020.10 2020.11 2020.12 2021.01 2021.02",
        "202006 202009 202012 202103 202106",
        "202051 202052 202053 202101 202102",
        "202150 202151 202152 202201 202202",
        "20200227 20200228 20200229 20200301 20200302",
        "20201001 20201101 20201201 20210101 20210201",
        "2020.25 2020.5 2020.75 2021 2021.25",
        "20208 20209 20210 20211 20212",
    ] {
        assert_eq!(lagged(times), [0.0, 1.0, 2.0, 3.0], "{times}");
    }
    for times in ["202009 202010 202011 202101 202102", "20202 20203 20204 20212 20213"] {
        assert_eq!(lagged(times), [0.0, 1.0, 3.0], "{times}");
    }
}

#[test]
fn time_may_stand_in_several_columns() {
    let joined =
        |text: &str, time: &str| design_with(text, "y ~ lag(y) + .", |it| it.time = Some(time.into()));
    let quarters = "year,quarter,y\n2021,1,8\n2020,3,2\n2020,4,4\n2021,2,9\n2021,4,7\n2020,2,1\n";
    let design = joined(quarters, "Year, quarter").unwrap();
    assert_eq!((rows(&design.x).concat(), &design.lines), (vec![4.0, 1.0, 2.0, 8.0], &vec![2, 3, 4, 5]));
    assert!(design.side_column("Year, quarter").is_some());
    assert_eq!(applied(&design, "y,quarter,year\n,Q2,2022\n3,Q1,2022\n"), [Some(3.0), Some(7.0)]);

    let days = "y,yr,mon,day\n1,2020,Dec,30\n2,2020,December,31\n4,2021,jan.,1\n3,2021,Jan,2\n5,2021,,3\n";
    assert_eq!(rows(&joined(days, "yr,mon,day").unwrap().x).concat(), [1.0, 2.0, 4.0]);

    assert_refused(joined(quarters, "year"), &["same period", "--time year,quarter"]);
    assert_refused(joined(quarters, "quarter,year"), &["line 2, column `quarter`", "the year first"]);
    assert_refused(joined(&days.replace("Dec,", "Feb,"), "yr,mon,day"), &["line 2, column `day`", "`30`"]);
}

#[test]
fn mistakes_name_their_remedy() {
    let text = "t,y\n1,1\n2,5\n3,2\n";
    assert_refused(design(text, "y ~ lag(y)"), &["`lag(y)`", "--time"]);
    assert_refused(in_time(text, "y ~ lag(y, 3)", None), &["go back fewer"]);
    for formula in ["y ~ lag(y, -1)", "y ~ lag(y, 0.5)", "y ~ diff(y, 0)", "y ~ lag(lag(y, 600), 600)"] {
        assert_refused(in_time(text, formula, None), &["periods", "1000"]);
    }
}
