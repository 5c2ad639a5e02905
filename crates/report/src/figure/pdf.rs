//! Makes equal figures give equal PDF files.
//!
//! svg2pdf writes its fonts and resources in the order of a hash map, which changes from run to run.
//! It has no option for this, and a library that reads any PDF would be slow to build.

/// svg2pdf's file with its resources sorted, and its objects numbered in the order that they are reached.
pub fn canonical(file: &[u8]) -> Option<Vec<u8>> {
    let table_at = file.windows(6).rposition(|it| it == b"\nxref\n")? + 1;
    let (table, trailer) = str::from_utf8(&file[table_at..]).ok()?.split_once("trailer\n")?;
    // After two lines of heading, the table has each object's offset, from a free object 0.
    let offsets: Vec<usize> =
        table.lines().skip(2).map(|line| line.get(..10)?.parse().ok()).collect::<Option<_>>()?;
    let mut starts = offsets.clone();
    starts.sort_unstable();

    let mut order = Vec::new();
    let trailer = renumbered(trailer.split_once("startxref")?.0, &mut order)?;
    let (mut pdf, mut table, mut written) =
        (file[..*starts.iter().find(|&&it| it > 0)?].to_vec(), String::new(), 0);
    while let Some(&old) = order.get(written) {
        let start = *offsets.get(old)?;
        let object =
            &file[start..starts.get(starts.partition_point(|&it| it <= start)).copied().unwrap_or(table_at)];
        let (head, stream) =
            object.split_at(object.windows(8).position(|it| it == b"\nstream\n").unwrap_or(object.len()));
        let head = renumbered(&sorted(str::from_utf8(head).ok()?.split_once('\n')?.1), &mut order)?;
        written += 1;
        table += &format!("{:010} 00000 n\r\n", pdf.len());
        pdf.extend([format!("{written} 0 obj\n{head}").as_bytes(), stream].concat());
    }
    let (size, at) = (written + 1, pdf.len());
    let trailer = trailer.replace(&format!("/Size {}\n", offsets.len()), &format!("/Size {size}\n"));
    pdf.extend(
        format!("xref\n0 {size}\n0000000000 65535 f\r\n{table}trailer\n{trailer}startxref\n{at}\n%%EOF\n")
            .bytes(),
    );
    Some(pdf)
}

/// Sorts the neighbouring entries of a dictionary that refer to other objects. Each is on its own line.
fn sorted(text: &str) -> String {
    let refers = |line: &str| line.trim_start().starts_with('/') && line.ends_with(" 0 R");
    let mut lines: Vec<&str> = text.split('\n').collect();
    lines.chunk_by_mut(|a, b| refers(a) && refers(b)).for_each(<[_]>::sort_unstable);
    lines.join("\n")
}

/// Rewrites each reference, such as `7 0 R`, to its object's place in `order`, and adds new objects to that.
fn renumbered(text: &str, order: &mut Vec<usize>) -> Option<String> {
    let piece = |piece: &str| {
        let Some(numbered) = piece.strip_suffix(" 0 R") else { return Some(piece.to_owned()) };
        let before = numbered.trim_end_matches(|c: char| c.is_ascii_digit());
        let old = numbered[before.len()..].parse().ok()?;
        let place = order.iter().position(|&it| it == old).unwrap_or_else(|| {
            order.push(old);
            order.len() - 1
        });
        Some(format!("{before}{} 0 R", place + 1))
    };
    text.split_inclusive(" 0 R").map(piece).collect()
}
