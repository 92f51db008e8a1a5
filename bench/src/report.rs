//! Markdown tables, printed a row at a time so that a long run shows its progress.

pub fn table(title: &str, columns: &[&str]) {
    println!("\n## {title}\n\n| {} |\n|{}", columns.join(" | "), "---|".repeat(columns.len()));
}

pub fn row(cells: &[String]) {
    println!("| {} |", cells.join(" | "));
}

/// The median of one measure over several runs, with its range.
pub fn figure<T>(runs: &[T], measure: impl Fn(&T) -> f64) -> String {
    let values = sorted(runs, measure);
    let (middle, lowest, highest) = (values[values.len() / 2], values[0], values[values.len() - 1]);
    let decimals = [10.0, 1.0, 0.1].into_iter().filter(|bound| middle.abs() < *bound).count();
    format!("{middle:.decimals$} ({lowest:.decimals$}-{highest:.decimals$})")
}

pub fn milliseconds(time: &std::time::Duration) -> f64 {
    time.as_secs_f64() * 1e3
}

pub fn median<T>(runs: &[T], measure: impl Fn(&T) -> f64) -> f64 {
    sorted(runs, measure)[runs.len() / 2]
}

fn sorted<T>(runs: &[T], measure: impl Fn(&T) -> f64) -> Vec<f64> {
    let mut values: Vec<f64> = runs.iter().map(measure).collect();
    values.sort_by(f64::total_cmp);
    values
}
