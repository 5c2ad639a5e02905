use collinear_report::number::{compact, count, exact, fixed, percent, significant, with_error};

#[test]
fn rounding_may_carry_into_another_power_of_ten() {
    let cases = [
        (9.996, "10.0"),
        (0.099_96, "0.100"),
        (-1234.6, "-1235"),
        (9_999_999.0, "1.00e7"),
        (1.234e-5, "1.23e-5"),
    ];
    for (value, text) in cases {
        assert_eq!(significant(value, 3), text);
    }
    assert_eq!([compact(2.5, 4), compact(100.0, 2), compact(1e-10, 3)], ["2.5", "100", "1e-10"]);
    assert_eq!([fixed(-0.004, 2), percent(0.9534, 1), count(1_002_003)], ["0.00", "95.3%", "1,002,003"]);
}

#[test]
fn an_estimate_is_rounded_by_its_error() {
    assert_eq!(with_error(1.234_56, 0.056_1), "1.235 (0.056)");
    assert_eq!(with_error(1234.56, 99.7), "1235 (100)");
    assert_eq!(with_error(1.234_56e-9, 5.6e-12), "1.2346e-9 (5.6e-12)");
    assert_eq!([with_error(f64::NAN, 1.0), with_error(2.0, f64::NAN)], ["undefined", "2.000"]);
}

#[test]
fn exact_text_reads_back() {
    for exponent in -300..300 {
        let value = -std::f64::consts::PI * 10f64.powi(exponent);
        assert_eq!(exact(value).parse(), Ok(value));
    }
}
